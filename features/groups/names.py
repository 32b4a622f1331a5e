"""Proper names, which are recognised by their capitals."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from assin_sts.features.base import FeatureGroup
from assin_sts.features.records import lexicon
from assin_sts.text.normalisation import fold, is_content, lemmatise, rarity, split_words
from assin_sts.text.pairs import Pairs
from assin_sts.text.quantities import CACHED_TEXTS

_RARE = 0.8
_SENTENCE_END = re.compile(r"[.!?:] ")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ]\w*(?:(?: d[aeo]s?)?[ -][A-ZÀ-Þ]\w*)*")


@lru_cache(maxsize=1 << 16)
def _as_name(word: str, opens_sentence: bool) -> str | None:
    """A word that starts with a capital, folded, if it is a name."""
    # Every sentence starts with a capital, so its first word must give another sign.
    sure = not opens_sentence or word[1:2].isupper() or rarity(word.lower()) > _RARE
    return fold(word) if sure and word[1:].isalpha() and is_content(word.lower()) else None


def _as_shown_name(word: str, opens_sentence: bool) -> str | None:
    """For explanations, since saved models depend on `_as_name`.

    `Maria` is frequent, and `Cancelaram` is rare.
    """
    if opens_sentence and fold(word) in lexicon.GIVEN_NAMES:
        return fold(word)
    is_inflected = opens_sentence and word[1:].islower() and lemmatise(word.lower()) != word.lower()
    return None if is_inflected else _as_name(word, opens_sentence)


@lru_cache(maxsize=CACHED_TEXTS)
def _names(text: str, as_name: Callable[[str, bool], str | None] = _as_name) -> dict[str, str]:
    """Each name of a text in its folded form, with the form in which it is written."""
    if text.isupper():
        return {}
    return {
        name: word
        for sentence in _SENTENCE_END.split(text)
        for place, word in enumerate(split_words(sentence))
        if word[0].isupper() and (name := as_name(word, place == 0))
    }


def _unmatched_names(
    text: str, other: str, *as_name: Callable[[str, bool], str | None]
) -> list[str]:
    theirs = _names(other, *as_name)
    unmatched = {
        name: written for name, written in _names(text, *as_name).items() if name not in theirs
    }
    folded = fold(other) if unmatched else ""
    return [
        written
        for name, written in unmatched.items()
        if name not in folded or name not in split_words(folded)
    ]


def _whole_names(text: str, other: str) -> str:
    """Each run of capitalised words that has an unmatched name: `São Paulo`, `Rio de Janeiro`."""
    unmatched, found = set(_unmatched_names(text, other, _as_shown_name)), []
    for sentence in _SENTENCE_END.split(text):
        for run in _CAPITALISED.finditer(sentence):
            name = run[0]
            first, *rest = name.split()
            # Any first word has a capital. Of the stop words, only `São` starts names.
            is_plain = not is_content(first.lower()) or lemmatise(first.lower()) != first.lower()
            is_plain |= bool(rest) and fold(rest[0]) in lexicon.GIVEN_NAMES
            if not run.start() and is_plain and first not in (*unmatched, "São"):
                name = re.sub(r"^\S+(?: d[aeo]s?\b)? ?", "", name)
            if unmatched.intersection(split_words(name)):
                found.append(name)
    return ", ".join(dict.fromkeys(found))


class Names(FeatureGroup):
    name = "names"
    columns = ("name_overlap", "name_shared", "name_missing", "name_conflict")
    description = "proper names in both texts, or in one alone"

    def transform(self, pairs: Pairs) -> np.ndarray:
        rows = np.zeros((len(pairs), len(self.columns)))
        for row, (a, b) in enumerate(pairs):
            if total := len(_names(a)) + len(_names(b)):
                unmatched = len(_unmatched_names(a, b)), len(_unmatched_names(b, a))
                shared = total - sum(unmatched)
                rows[row] = (
                    shared / total,
                    min(shared, 8) / 8,
                    min(sum(unmatched), 8) / 8,
                    min(*unmatched, 3) / 3,
                )
        return rows

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        unmatched = _whole_names(text_a, text_b), _whole_names(text_b, text_a)
        return [("name", *unmatched)] if any(unmatched) else []

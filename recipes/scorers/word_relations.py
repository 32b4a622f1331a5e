"""Pairs that teach the difference between a synonym and an opposite, which an encoder finds in the
same contexts.

The relations are the wordnet's. The labels are set by rule, from 1 to 5.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from rapidfuzz.distance import Prefix

from assin_sts.features.groups.negation import COUPLES
from assin_sts.features.wordnet_index import antonym_couples, read_lemmas
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain
from assin_sts.text.normalisation import common_words, is_content, lemmatise, respell
from assin_sts.text.pairs import Pairs

SYNONYMS, OPPOSITES, UNRELATED = 4.4, 2.0, 1.1  # of two words alone
SYNONYM_SWAPPED, OPPOSITE_SWAPPED = 4.6, 2.7  # of two sentences that differ in that word
_FREQUENT = 40_000
_SHARED_SENSES = 0.3  # of all their senses; two words that share fewer are seldom exchangeable
_MOST_SENSES = 8  # a word with more senses is an opposite in few of its uses
_DEV_EVERY = 8
Couple = tuple[str, str]


def _relations() -> tuple[set[Couple], set[Couple]]:
    """The synonyms and the opposites among frequent lemmas."""
    paths, frequent = (
        obtain(entry_named("wordnet")),
        set(filter(is_content, common_words(_FREQUENT))),
    )
    senses = {
        word: own
        for word, own in read_lemmas(paths[8], False).items()
        if word in frequent and len(word) > 2
    }
    members = defaultdict(list)
    for word in sorted(senses):
        for synset in senses[word]:
            members[synset].append(word)
    related = {couple for words in members.values() for couple in combinations(words, 2)}
    synonyms = {
        (a, b)
        for a, b in related
        if len(senses[a] & senses[b]) >= _SHARED_SENSES * len(senses[a] | senses[b])
    }
    opposites = {
        couple
        for couple in antonym_couples()
        if all(0 < len(senses.get(word, ())) <= _MOST_SENSES for word in couple)
    }
    listed = {
        (a, b) for a, b in (map(respell, couple) for couple in COUPLES) if {a, b} <= senses.keys()
    }
    return synonyms, opposites | listed


def _ending(form: str, lemma: str) -> str:
    """What marks a form's tense or number.

    A verb loses the vowel of its conjugation: `-ado` and `-ido` are alike.
    """
    if lemma.endswith(("ar", "er", "ir")):
        return (
            f"verb {form[Prefix.similarity(form, lemma[:-2]) :].lstrip('aeio') or form[-1] == 'o'}"
        )
    return form[Prefix.similarity(form, lemma) :]


def _swapped(
    texts: Sequence[str], couples: list[Couple], size: int, random: np.random.Generator
) -> list[Couple]:
    """Short texts, each beside a copy in which one word is replaced by its partner, in the same
    form.
    """
    forms = {
        (lemma := lemmatise(word), _ending(word, lemma)): word
        for word in reversed(common_words(3 * _FREQUENT))
    }
    uses: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for tokens in (text.lower().rstrip(".").split() for text in texts):
        for place, token in enumerate(tokens):
            start = max(place - 6, 0)
            uses[lemmatise(token)].append((tokens[start : place + 7], place - start))
    usable = [(a, b) for couple in couples for a, b in (couple, couple[::-1]) if uses[a]]
    made = []
    for old, new in (usable[row] for row in random.integers(len(usable), size=size * bool(usable))):
        tokens, place = uses[old][random.integers(len(uses[old]))]
        if form := forms.get((new, _ending(tokens[place], old))):
            made.append((" ".join(tokens), " ".join([*tokens[:place], form, *tokens[place + 1 :]])))
    return made


def relation_pairs(texts: Sequence[str], split: str, swaps: int, seed: int) -> Pairs:
    """The split's couples of words, and about `swaps` pairs of texts.

    No couple is in both `train` and `dev`.
    """
    random, rows = np.random.default_rng(seed), []
    synonyms, opposites = (
        sorted(
            one
            for one in couples
            if (zlib.crc32(" ".join(sorted(one)).encode()) % _DEV_EVERY == 0) == (split == "dev")
        )
        for couples in _relations()
    )
    strangers = [
        (a, synonyms[row][1])
        for (a, _), row in zip(opposites, random.permutation(len(synonyms)), strict=False)
    ]
    for couples, label in (
        (synonyms, SYNONYMS),
        (opposites, OPPOSITES),
        (strangers, UNRELATED),
        (_swapped(texts, synonyms, swaps // 2, random), SYNONYM_SWAPPED),
        (_swapped(texts, opposites, swaps // 2, random), OPPOSITE_SWAPPED),
    ):
        rows += [(*couple, label) for couple in dict.fromkeys(couples)]
    return Pairs.of(*zip(*rows, strict=True))

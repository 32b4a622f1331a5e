"""Normalise, tokenise and lemmatise: the one place that does.

Saved models record `VERSION`. A change to what these functions return needs a new version, with
the old behaviour kept for the models that name the old one.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, islice
from threading import Lock
from types import SimpleNamespace
from typing import Any

from assin_sts.resources.dictionaries import KeptDictionary
from assin_sts.text.quantities import CACHED_TEXTS, unify_measures

VERSION = 1
MAX_CHARACTERS = 20_000
_LEMMATISER = Lock()

# Zero-width marks, soft hyphens, control characters and lone surrogates: none shows on a screen.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200c-\u200f\u2060\ufeff\ud800-\udfff]"
)
# This one stays inside a text: ASSIN 2 has a few, and the paper's graph counts the tokens that they
# start.
ZERO_WIDTH_SPACE = "\u200b"
_ACCENTS = re.compile(f"[\u0300-\u036f{ZERO_WIDTH_SPACE}]")


def normalise(text: str) -> str:
    """Composed accents, single spaces and no invisible characters. Capitals stay."""
    if text.isprintable() and "  " not in text:  # a large table then holds its clean texts once
        return unicodedata.normalize("NFC", text).strip(" ")
    visible = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).split()).strip(" " + ZERO_WIDTH_SPACE)


def _fold(text: str) -> str:
    return unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    )


_LATIN_FOLDS = bytes(
    ord(_fold(chr(code))) if chr(code) not in "µß" else code for code in range(256)
)


def fold(text: str) -> str:
    """Lower case, without accents."""
    try:  # most Portuguese fits Latin-1, where a table does the same ten times faster
        latin = text.encode("latin-1")
    except UnicodeEncodeError:
        return _fold(text)
    return (
        _fold(text)
        if "µ" in text or "ß" in text
        else latin.translate(_LATIN_FOLDS).decode("latin-1")
    )


@cache
def _tokeniser() -> Any:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer()


@lru_cache(maxsize=1 << 16)
def tokenise(text: str) -> tuple[str, ...]:
    """The tokens of de Souza et al.: lower case, with punctuation.

    They give that paper's graph sizes.
    """
    return tuple(_tokeniser().tokenize(text.lower()))


@cache
def _lemmatiser() -> Any:
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy

    lemmas = KeptDictionary(
        f"lemmas-{VERSION}", lambda: DefaultDictionaryFactory().get_dictionary("pt").items()
    )
    factory: Any = SimpleNamespace(get_dictionary=lambda language: lemmas)
    return Lemmatizer(
        cache_max_size=0, lemmatization_strategy=DefaultStrategy(dictionary_factory=factory)
    )


@lru_cache(maxsize=1 << 18)
def lemmatise(word: str) -> str:
    """The dictionary form of a lower-case word, or the word itself if it is unknown."""
    with _LEMMATISER:  # or every waiting thread would load its own copy of the dictionary
        return _lemmatiser().lemmatize(word, "pt").lower() if word else word


STOP_WORDS = frozenset(
    """
    o a os as um uma uns umas de do da dos das dum duma em no na nos nas num numa por pelo pela
    pelos pelas para pra ao aos à às com e ou mas que se como quando onde qual quais cujo cuja eu tu
    ele ela nós vós eles elas você vocês me te lhe lhes vos meu minha meus minhas teu tua seu sua
    seus suas nosso nossa nossos nossas este esta estes estas esse essa esses essas aquele aquela
    aqueles aquelas isto isso aquilo deste desta desse dessa neste nesta nesse nessa dele dela deles
    delas é são era eram foi foram ser sendo sido será serão está estão estava estavam estar estou
    tem têm tinha ter há já também ainda algum alguma alguns algumas
    """.split()
)


def is_content(word: str) -> bool:
    return word not in STOP_WORDS and any(character.isalnum() for character in word)


_LETTERS = re.compile(r"[^\W\d_]+")
_WORDS = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")


def _listed_words() -> dict[str, float]:
    """Portuguese words with their frequencies, the most frequent first."""
    import wordfreq

    return wordfreq.get_frequency_dict("pt", "large")


@cache
def _frequencies() -> KeptDictionary:
    return KeptDictionary(f"frequencies-{VERSION}", lambda: _listed_words().items())


@cache
def _accented() -> KeptDictionary:
    """From a folded word to its most frequent spelling, if that has an accent."""

    def entries() -> Iterable[tuple[str, str]]:
        listed = _listed_words()
        accented = (word for word in reversed(listed) if not word.isascii())
        return {
            plain: word for word in accented if listed[word] > listed.get(plain := fold(word), 0)
        }.items()

    return KeptDictionary(f"accents-{VERSION}", entries)


def common_words(number: int) -> list[str]:
    return list(islice(filter(str.isalpha, _listed_words()), number))


@lru_cache(maxsize=1 << 18)
def _respelled(piece: str) -> tuple[str, tuple[str, ...]]:
    """Take a piece of folded text that has no space.

    Give it with its usual accents, and give its words.
    """
    spellings = _accented()
    spelled = _LETTERS.sub(lambda word: spellings.get(word[0]) or word[0], piece)
    return spelled, tuple(split_words(spelled))


@lru_cache(maxsize=CACHED_TEXTS)
def _read(text: str) -> tuple[str, tuple[str, ...]]:
    spelled, parts = zip(*map(_respelled, unify_measures(fold(text)).split(" ")), strict=True)
    return " ".join(spelled), tuple(chain.from_iterable(parts))


def respell(text: str) -> str:
    """One spelling for all the ways to type a text: lower case, each word's usual accents, one
    unit.

    It starts from the folded text, so capitals and missing accents cannot change the result.
    """
    return _read(text)[0]


def split_words(text: str) -> list[str]:
    """Words and numbers as written, without punctuation."""
    return _WORDS.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORDS.finditer(text)]


def words(text: str) -> tuple[str, ...]:
    """The words of the respelled text."""
    return _read(text)[1]


# In powers of ten of wordfreq's frequencies: `de` is near 10^-1.2, and words under 10^-6.5 count as
# very rare.
_COMMONEST, _RARITY_RANGE = 1.2, 5.3
_NUMBER_FREQUENCY = 1e-5  # every number counts as a fairly rare word


@lru_cache(maxsize=1 << 18)
def rarity(word: str) -> float:
    """How informative a respelled word is, by its frequency in Portuguese: near 0 for `de`, and 1
    if very rare.
    """
    frequency = _NUMBER_FREQUENCY if word[0].isdigit() else float(_frequencies().get(word) or 0)
    return min(1.0, (-math.log10(frequency) - _COMMONEST) / _RARITY_RANGE) if frequency else 1.0

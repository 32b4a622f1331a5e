"""What is known about each distinct token, as arrays, so that millions of tokens are compared in
bulk.
"""

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from assin_sts.features.records import lexicon
from assin_sts.features.records.numbers import as_number
from assin_sts.features.records.sounds import genderless, singulars, sound_keys
from assin_sts.features.records.tokens import CODE_SIGN
from assin_sts.runtime.arrays import numbered
from assin_sts.text.sequences import letter_sets


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1
    LETTER = 2
    CODE = 3
    STOP = 4  # this kind and the later ones say little about what a record is
    LEGAL_FORM = 5
    BANK = 6


NAME_FAMILY = 1 << 62  # given names and surnames
_KINDS = dict.fromkeys(lexicon.BANK, Kind.BANK) | dict.fromkeys(
    lexicon.LEGAL_FORMS, Kind.LEGAL_FORM
)
_KINDS |= dict.fromkeys(lexicon.STOP, Kind.STOP)
_GIVEN_NAME_SOUNDS = frozenset(sound_keys(sorted(lexicon.GIVEN_NAMES)))


def _kind(word: str) -> Kind:
    if word[0] == CODE_SIGN:
        return Kind.CODE
    return _KINDS.get(word, Kind.LETTER if len(word) == 1 else Kind.WORD)


class Vocabulary:
    """Each attribute but `index` has a value for each word.

    Arrays of keys are equal where the words are alike.
    """

    def __init__(
        self, words: list[str], synonyms: Collection[tuple[str, str]] = lexicon.SYNONYMS
    ) -> None:
        self.words = np.array(words, dtype=object)
        self.index = {word: place for place, word in enumerate(words)}
        numbers = list(map(as_number, words))
        sounds, singular = sound_keys(words), singulars(words)
        self.kind = np.array(
            [Kind.NUMBER if n else _kind(w) for w, n in zip(words, numbers, strict=True)], np.int8
        )
        self.is_content = self.kind < Kind.STOP
        self.length = np.array(list(map(len, words)), dtype=np.int16)
        self.is_spelled = np.array([word.isalpha() for word in words], dtype=bool)
        self.numbers, self.sound_texts = numbers, sounds
        self.key_texts = [
            number.key if number else word for word, number in zip(words, numbers, strict=True)
        ]
        self.key = numbered(self.key_texts)
        self.figure = numbered(number.figure if number else None for number in numbers)
        # 0 is none.
        self.dimension = numbered(
            ["", *(number.dimension if number else "" for number in numbers)]
        )[1:]
        self.sound = numbered(sounds)
        self.singular = numbered(singular)
        self.genderless = numbered(genderless(singular))
        self.may_add_a = np.array(
            [word.endswith(("r", "l", "n", "z", "s")) for word in words], dtype=bool
        )  # doutor, Daniel
        self.first_letter = np.array([ord(word[0]) for word in words], dtype=np.int32)
        self.letter_set = letter_sets(words)
        self.is_given_name = np.array([sound in _GIVEN_NAME_SOUNDS for sound in sounds], dtype=bool)
        self.families = np.array([lexicon.FAMILIES.get(word, 0) for word in words], dtype=np.int64)
        self.families[self.among(lexicon.GIVEN_NAMES | lexicon.SURNAMES)] |= NAME_FAMILY
        self.family_form = numbered(lexicon.FAMILY_FORMS.get(word, word) for word in words)
        self.synonyms = self._pair_codes(synonyms)
        self.has_synonym = np.isin(np.arange(len(words)), self.synonyms // max(len(words), 1))

    def __len__(self) -> int:
        return len(self.words)

    def among(self, words: Collection[str]) -> np.ndarray:
        """For each word, whether it is one of `words`."""
        found = np.zeros(len(self), dtype=bool)
        found[[self.index[word] for word in self.index.keys() & words]] = True
        return found

    def _pair_codes(self, pairs: Collection[tuple[str, str]]) -> np.ndarray:
        known = [
            (self.index[a], self.index[b]) for a, b in pairs if a in self.index and b in self.index
        ]
        return np.array(
            [code for a, b in known for code in (a * len(self) + b, b * len(self) + a)],
            dtype=np.int64,
        )

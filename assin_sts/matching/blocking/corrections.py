"""The words of an index that a mistyped word may stand for.

Two words are one edit apart only if they become equal when each loses one letter at most, as in SymSpell.
"""

import numpy as np

from assin_sts.features.records.sounds import sound_keys
from assin_sts.matching.hashes import hashes
from assin_sts.runtime.arrays import codes_of, ranges, rank_in_group

_LENGTHS = range(3, 21)  # of the words that are corrected
_CORRECTIONS = 3  # for each word


def _variants(words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word, whole and without each of its letters: the word's number, the hash, and whether it lost a letter."""
    chosen = [number for number, word in enumerate(words) if len(word) in _LENGTHS and word.isalpha()]
    spelled = [words[number] for number in chosen]
    owner = np.repeat(np.array(chosen, dtype=int), np.array([len(word) + 1 for word in spelled], dtype=int))
    keys = hashes(word[:place] + word[place + 1 :] for word in spelled for place in range(len(word), -1, -1))
    return owner, keys, rank_in_group(owner) > 0


class Corrections:
    def __init__(self, words: list[str]) -> None:
        owner, keys, is_cut = _variants(words)
        order = np.argsort(keys, kind="stable")
        self._owner, self._keys, self._is_cut = owner[order], keys[order], is_cut[order]
        self._words, self._hashes = words, hashes(words)

    def sounds(self, words: list[str]) -> np.ndarray:
        """A row for each choice, with the hash of each word's corrected sound, or 0."""
        typed, keys, is_cut = _variants(words)
        starts = np.searchsorted(self._keys, keys)
        counts = np.searchsorted(self._keys, keys, "right") - starts
        places, typed = ranges(starts, counts), np.repeat(typed, counts)
        meant, cuts = self._owner[places], np.repeat(is_cut, counts).astype(int) + self._is_cut[places]
        order = np.lexsort((self._hashes[meant], cuts, typed))  # the hash breaks ties whatever the order of the rows
        order = order[np.sort(np.unique(codes_of(typed[order], meant[order]), return_index=True)[1])]
        order = order[rank_in_group(typed[order]) < _CORRECTIONS]
        found = np.zeros((_CORRECTIONS, len(words)), np.int64)
        sounds = sound_keys([self._words[number] for number in meant[order].tolist()])
        found[rank_in_group(typed[order]), typed[order]] = hashes(sounds)
        return found

"""The words of an index that a mistyped word may stand for.

Two words are one edit apart only if they become equal when each loses one letter at most, as in
SymSpell.
"""

import numpy as np

from assin_sts.features.records.sounds import sound_keys
from assin_sts.matching.hashes import hashes
from assin_sts.runtime.arrays import codes_of, ranges, rank_in_group

_LENGTHS = range(3, 21)  # of the words that are corrected
_CORRECTIONS = 3  # for each word
_FACTORS = hashes(map(str, range(_LENGTHS.stop + 1)))


def _variants(words: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word, whole and without each of its letters: the word's number, the hash, and whether it
    lost a letter.
    """
    chosen = [
        number for number, word in enumerate(words) if len(word) in _LENGTHS and word.isalpha()
    ]
    spelled = np.array([words[number] for number in chosen], dtype=f"U{_LENGTHS.stop}")
    letters = spelled.view(np.uint32).reshape(len(chosen), _LENGTHS.stop).astype(np.int64)
    # A hash is the sum of each letter times the factor of its place. After the lost letter, each
    # moves up one place.
    in_place, moved = letters * _FACTORS[1:], letters * _FACTORS[:-1]
    keys = (
        in_place.cumsum(axis=1) - in_place + moved.sum(axis=1, keepdims=True) - moved.cumsum(axis=1)
    )
    lengths = np.strings.str_len(spelled)
    row, lost = np.nonzero(np.arange(_LENGTHS.stop) <= lengths[:, None])
    return np.array(chosen, dtype=int)[row], keys[row, lost], lost < lengths[row]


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
        meant, cuts = (
            self._owner[places],
            np.repeat(is_cut, counts).astype(int) + self._is_cut[places],
        )
        # The hash breaks ties whatever the order of the rows.
        order = np.lexsort((self._hashes[meant], cuts, typed))
        order = order[
            np.sort(np.unique(codes_of(typed[order], meant[order]), return_index=True)[1])
        ]
        order = order[rank_in_group(typed[order]) < _CORRECTIONS]
        found = np.zeros((_CORRECTIONS, len(words)), np.int64)
        sounds = sound_keys([self._words[number] for number in meant[order].tolist()])
        found[rank_in_group(typed[order]), typed[order]] = hashes(sounds)
        return found

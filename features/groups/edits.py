"""Small edits that change a meaning while the words stay: swapped roles, another order, one term or
one unit.
"""

from typing import NamedTuple

import numpy as np

from assin_sts.features.base import FeatureGroup, ratios
from assin_sts.features.grids import Side, bigram_dice, equal_keys, grids
from assin_sts.runtime.arrays import numbered
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import PLAIN_STOP_WORDS, as_figure, plain_sequences
from assin_sts.text.sequences import Sequences, letter_sets

# A word's role is the preposition before it. The first has the agent of a passive verb.
_PREPOSITIONS = (
    "por pelo pela pelos pelas",
    "de do da dos das",
    "para pra ao aos ate",
    "em no na nos nas",
    "com",
    "que",
)
_ROLES = {word: role for role, words in enumerate(_PREPOSITIONS, start=1) for word in words.split()}
_AGENT = 1
_ARTICLES = frozenset("o a os as um uma uns umas seu sua seus suas".split())


class _Tokens(NamedTuple):
    """Each array has a value for each token."""

    word: np.ndarray
    key: np.ndarray  # shared by the words that differ in their ending alone
    letters: np.ndarray  # a bit for each letter that the word has
    is_content: np.ndarray
    is_number: np.ndarray
    role: np.ndarray


def _without_ending(word: str) -> str:
    """The word without its plural and its gender."""
    word = as_figure(word)
    return word.removesuffix("s").removesuffix("m").rstrip("aeo") if len(word) > 3 else word


def _tokens(read: Sequences) -> _Tokens:
    words = read.vocabulary
    roles = np.array([_ROLES.get(word, 0) for word in words], dtype=np.int8)[read.ids]
    is_article = np.array([word in _ARTICLES for word in words])[read.ids]
    before = np.append(
        0, np.maximum.accumulate(np.where(is_article, 0, np.arange(len(roles))))[:-1]
    )
    # The last token before it that is no article, in its text.
    before = np.maximum(before, read.starts[read.owners])
    return _Tokens(
        read.ids,
        numbered(map(_without_ending, words))[read.ids],
        letter_sets(words)[read.ids],
        np.array([word not in PLAIN_STOP_WORDS for word in words])[read.ids],
        np.array([as_figure(word)[0].isdigit() for word in words])[read.ids],
        roles[before],
    )


class Edits(FeatureGroup):
    name = "edits"
    columns = (
        "edit_roles_swapped",
        "edit_mirrored",
        "edit_reordered",
        "edit_passive",
        "edit_one_term",
        "edit_typo",
        "edit_unit",
        "edit_small_words",
    )
    description = (
        "swapped roles, another order, or one changed term or unit, in "
        "texts that are otherwise alike"
    )

    def transform(self, pairs: Pairs) -> np.ndarray:
        values = np.zeros((len(pairs), len(self.columns)))
        if len(pairs):
            tokens = _tokens(read := plain_sequences(pairs.texts))
            for rows, a, b in grids(read, pairs):
                values[rows] = _measure(tokens, a, b)
        return values


def _measure(tokens: _Tokens, a: Side, b: Side) -> np.ndarray:
    equal = equal_keys(tokens.key, a, b)
    content = [tokens.is_content[places] & real for places, real in (a, b)]
    unmatched = content[0] & ~equal.any(axis=2), content[1] & ~equal.any(axis=1)
    fewer, more = np.sort([side.sum(axis=1) for side in unmatched], axis=0)
    # These edits matter in a near copy. Between two free rewordings, they happen by chance.
    likeness = (1 - ratios(fewer + more, content[0].sum(axis=1) + content[1].sum(axis=1))) ** 2
    in_place = bigram_dice(equal, a, b)
    letters = [
        np.bitwise_or.reduce(tokens.letters[side[0]] * own, axis=1)
        for side, own in zip((a, b), unmatched, strict=True)
    ]
    # `12` and `21` have the same characters too, but they are two numbers.
    other_number = (unmatched[0] & tokens.is_number[a[0]]).any(axis=1) & (
        unmatched[1] & tokens.is_number[b[0]]
    ).any(axis=1)
    is_typo = (
        (fewer == 1)
        & (more == 1)
        & (np.bitwise_count(letters[0] ^ letters[1]) <= 1)
        & ~other_number
    )
    number = (equal & tokens.is_number[a[0]][:, :, None])[:, :-1, :-1]
    other_unit = (number & unmatched[0][:, 1:, None] & unmatched[1][:, None, 1:]).any(axis=(1, 2))
    one_term = ((fewer >= 1) & (more <= 2) & ~is_typo) * np.sqrt(in_place) / np.maximum(fewer, 1)
    roles = likeness * _roles(tokens, equal & content[0][:, :, None], a, b)
    return np.column_stack([*roles, one_term, is_typo, likeness * other_unit, more == 0])


def _partners(
    tokens: _Tokens, equal: np.ndarray, a: Side, b: Side
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's place in the other text, and whether that place is the only one that fits.

    The ending decides between several places, so that `menina` and `menino` can swap their roles.
    """
    pair, own, other = np.nonzero(equal)
    in_a, in_b = pair * equal.shape[1] + own, pair * equal.shape[2] + other

    def is_only(among: np.ndarray) -> np.ndarray:
        return np.asarray(
            among & (np.bincount(in_a, among)[in_a] == 1) & (np.bincount(in_b, among)[in_b] == 1)
        )

    same_word = tokens.word[a[0][pair, own]] == tokens.word[b[0][pair, other]]
    chosen = is_only(np.ones_like(same_word)) | is_only(same_word)
    partner = np.full(equal.shape[:2], -1)
    partner[pair[chosen], own[chosen]] = other[chosen]
    return np.maximum(partner, 0), partner >= 0


def _roles(tokens: _Tokens, equal: np.ndarray, a: Side, b: Side) -> np.ndarray:
    """The first four columns, from the content words that each text has once."""
    partner, once = _partners(tokens, equal, a, b)
    own, theirs = tokens.role[a[0]], np.take_along_axis(tokens.role[b[0]], partner, axis=1)
    changes, size = (
        np.zeros((len(own), len(_PREPOSITIONS) + 1, len(_PREPOSITIONS) + 1), dtype=bool),
        equal.shape[2],
    )
    moved = np.nonzero(once & (own != theirs))
    changes[moved[0], own[moved], theirs[moved]] = True
    swapped = (changes & changes.transpose(0, 2, 1)).any(axis=(1, 2))
    passive = (changes[:, _AGENT].any(axis=1) | changes[:, :, _AGENT].any(axis=1)) & ~swapped
    # A word is mirrored around if one word moves from its left to its right, and another the other
    # way.
    from_left = np.maximum.accumulate(np.where(once, partner, -1), axis=1) > partner
    from_right = (
        np.minimum.accumulate(np.where(once, partner, size)[:, ::-1], axis=1)[:, ::-1] < partner
    )
    mirrored = (once & from_left & from_right).any(axis=1) & ~passive
    reordered = ratios((once & (from_left | from_right)).sum(axis=1), once.sum(axis=1))
    return np.array([swapped, mirrored, reordered, passive])

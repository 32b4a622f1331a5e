"""The one word that makes two similar records different things."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from assin_sts.features.records import lexicon
from assin_sts.features.records.alignment import Alignment, Side
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.vocabulary import NAME_FAMILY, Kind
from assin_sts.runtime.arrays import codes_of, group_any, group_sum, ranges, rolled


class Contrast(IntEnum):
    CODE = 0  # two documents
    MEASURE = 1  # 1 kg, 5 kg
    LABELLED_NUMBER = 2  # lote 5, lote 12
    LETTER = 3  # bloco c, bloco d
    VARIANT = 4  # two sizes, flavours or other words of one family
    NAME = 5  # two given names or surnames
    NEGATION = 6  # sem gas, com gas
    RELATIVE = 7  # Neto in one name alone
    EDITION = 8  # Max in one name alone
    SURNAME_SA = 9  # Sá against S.A.
    ROLES = 10  # de X para Y, de Y para X
    STREET_TYPE = 11  # rua, avenida
    NUMBER = 12  # any two numbers that differ
    LEGAL_FORM = 13  # ltda, s.a


class Found(NamedTuple):
    """One kind of contrast: the pairs that have it, and the token that shows it on each side, or
    -1.
    """

    kind: Contrast
    pair: np.ndarray
    token_a: np.ndarray
    token_b: np.ndarray


def find_contrasts(alignment: Alignment) -> list[Found]:
    """A pair may be listed several times."""
    found = list(_between_unmatched_words(alignment))
    for side, other in alignment.directions():
        for kind, tokens, others in _from_one_side(alignment, side, other):
            both = (tokens, others) if side is alignment.a else (others, tokens)
            found.append(Found(kind, side.pair[tokens], *both))
    return sorted(found, key=lambda one: one.kind)


def contrast_table(found: list[Found], pairs: int) -> np.ndarray:
    """A row for each pair, and a column for each kind of contrast."""
    table = np.zeros((pairs, len(Contrast)), dtype=bool)
    for one in found:
        table[one.pair, one.kind] = True
    return table


def _between_unmatched_words(alignment: Alignment) -> Iterator[Found]:
    a, b, vocabulary = alignment.a, alignment.b, alignment.vocabulary
    # Only special words can contrast, and most unmatched words are plain.
    special = (vocabulary.kind != Kind.WORD) & (vocabulary.kind != Kind.STOP) | (
        vocabulary.length == 1
    )
    special |= (streets := vocabulary.among(lexicon.STREET_TYPES))
    alternatives, i, j = (
        alignment.unmatched_alternatives,
        alignment.unmatched_a,
        alignment.unmatched_b,
    )
    kept = np.flatnonzero(alternatives | (special[a.word][i] & special[b.word][j]))
    i, j, alternatives, one_slot = (
        i[kept],
        j[kept],
        alternatives[kept],
        alignment.unmatched_in_one_slot[kept],
    )
    word_a, word_b = a.word[i], b.word[j]

    def both(values: np.ndarray) -> np.ndarray:
        return np.asarray(values[word_a] & values[word_b])

    numbers = both(vocabulary.kind == Kind.NUMBER)
    one_dimension = vocabulary.dimension[word_a] == vocabulary.dimension[word_b]
    has_unit = vocabulary.dimension[word_a] > 0
    numerals = both(
        (vocabulary.kind == Kind.NUMBER) & (vocabulary.dimension == 0) | vocabulary.among("ivx")
    )
    letters = both((vocabulary.length == 1) & vocabulary.is_spelled) & (
        _is_tag(a)[i] | _is_tag(b)[j]
    )
    names = vocabulary.families[word_a] & vocabulary.families[word_b] == NAME_FAMILY
    # Two letters contrast only in one slot.
    sizes = vocabulary.length[word_a] + vocabulary.length[word_b] > 2
    tests = {
        Contrast.CODE: both(vocabulary.kind == Kind.CODE)
        & _codes_differ(alignment, word_a, word_b),
        Contrast.MEASURE: numbers & one_dimension & has_unit,
        Contrast.LABELLED_NUMBER: numerals & one_slot,
        Contrast.LETTER: letters & one_slot,
        Contrast.VARIANT: alternatives & ~names & sizes & (a.field[i] == b.field[j]),
        Contrast.NAME: alternatives & names & one_slot,
        Contrast.NUMBER: numbers,
        Contrast.LEGAL_FORM: both(vocabulary.among(["ltda", "s.a", "eireli"])),
        Contrast.STREET_TYPE: both(streets) & one_slot,
    }
    for kind, holds in tests.items():
        yield Found(kind, a.pair[i[holds]], i[holds], j[holds])


def _codes_differ(alignment: Alignment, word_a: np.ndarray, word_b: np.ndarray) -> np.ndarray:
    """Codes of very different lengths are different kinds of code, and a masked code may be the
    same one.
    """
    vocabulary = alignment.vocabulary
    comparable = np.abs(vocabulary.length[word_a] - vocabulary.length[word_b]) <= 1
    for row in np.flatnonzero(comparable & (vocabulary.kind[word_a] == Kind.CODE)).tolist():
        comparable[row] = "*" not in vocabulary.words[word_a[row]] + vocabulary.words[word_b[row]]
    return np.asarray(comparable)


def _is_tag(side: Side) -> np.ndarray:
    """For a token of one letter: whether it names something, as in `Rua A, 120`, and is no article
    or conjunction.
    """
    return np.asarray(
        (side.kind != Kind.STOP) | side.closes_segment | (rolled(side.kind, -1) == Kind.NUMBER)
    )


def _from_one_side(
    alignment: Alignment, side: Side, other: Side
) -> Iterator[tuple[Contrast, np.ndarray, np.ndarray]]:
    vocabulary, unmatched = alignment.vocabulary, side.is_unmatched
    if not len(side.word) or not len(other.word):
        return
    aligned = side.partner >= 0
    after_aligned = rolled(aligned, 1) & ~side.opens_segment
    before_aligned = rolled(aligned, -1) & ~side.closes_segment
    is_name = vocabulary.is_given_name | vocabulary.among(lexicon.SURNAMES)

    def among(words: frozenset[str] | list[str]) -> np.ndarray:
        return np.asarray(vocabulary.among(words)[side.word])

    # After a word that was cut off, the rest of the name is unknown, and not absent.
    cut_off = rolled((side.relation == Relation.PREFIX) & other.closes_segment[side.partner], 1)
    negated = other.total(vocabulary.among(lexicon.NEGATIONS)[other.word] & other.is_unmatched) > 0
    has_sa = other.total(vocabulary.among(["s.a"])[other.word]) > 0
    elsewhere = rolled(side.partner, 1) + 1 != side.partner
    # `uva e maçã` against `uva`: one more word of a family that both have.
    families = vocabulary.families[side.word] & ~NAME_FAMILY
    next_to = rolled(families * aligned, 2) * rolled(among(["e", "com"]), 1)
    alone = {
        Contrast.VARIANT: unmatched & (families & next_to != 0) & ~side.opens_segment,
        Contrast.NEGATION: unmatched
        & among(lexicon.NEGATIONS)
        & before_aligned
        & ~negated[side.pair],
        Contrast.RELATIVE: unmatched & among(lexicon.RELATIVES) & after_aligned & ~cut_off,
        Contrast.EDITION: unmatched & among(lexicon.EDITIONS) & after_aligned & ~cut_off,
        Contrast.SURNAME_SA: among(["sá"])
        & (side.relation != Relation.SAME)
        & has_sa[side.pair]
        & elsewhere,
        Contrast.ROLES: _pivots(alignment, side, other),
    }
    for kind, holds in alone.items():
        tokens = np.flatnonzero(holds)
        yield kind, tokens, np.full(len(tokens), -1)

    names = is_name[side.word]
    starts_name = (
        side.opens_segment
        & ~side.closes_segment
        & rolled(names | (~side.is_content & rolled(names, -1)), -1)
    )
    tokens = np.flatnonzero(
        (side.relation == Relation.GENDER) & starts_name & other.opens_segment[side.partner]
    )
    yield Contrast.NAME, tokens, side.partner[tokens]
    yield from _exchanged_tags(alignment, side, other)


def _exchanged_tags(
    alignment: Alignment, side: Side, other: Side
) -> Iterator[tuple[Contrast, np.ndarray, np.ndarray]]:
    """`Quadra 5 Lote 12` against `Quadra 12 Lote 5`: both records have the numbers, but after other
    labels.
    """
    vocabulary = alignment.vocabulary
    labels = np.flatnonzero(
        (side.partner >= 0) & side.is_content & ~side.closes_record & (side.kind != Kind.NUMBER)
    )
    labels = labels[~other.closes_record[side.partner[labels]]]
    bare = (vocabulary.kind == Kind.NUMBER) & (vocabulary.dimension == 0)
    letter = (vocabulary.length == 1) & vocabulary.is_spelled
    labels = labels[(bare | letter)[side.word[labels + 1]]]
    i, j = labels + 1, side.partner[labels] + 1
    differ = (vocabulary.figure[side.word[i]] != vocabulary.figure[other.word[j]]) & (
        side.partner[i] != j
    )
    moved = (side.partner[i] >= 0) & (other.partner[j] >= 0) & _occurs_once(side, labels)
    moved &= _occurs_once(other, side.partner[labels])
    numbers = moved & differ & bare[side.word[i]] & bare[other.word[j]]
    letters = (
        moved
        & letter[side.word[i]]
        & letter[other.word[j]]
        & (side.word[i] != other.word[j])
        & _is_tag(side)[i]
    )
    yield Contrast.LABELLED_NUMBER, i[numbers], j[numbers]
    yield Contrast.LETTER, i[letters], j[letters]


def _neighbours(side: Side, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every token of each given token's record, with the given token's place in `tokens`."""
    lengths = np.diff(side.starts)[side.pair[tokens]]
    return np.repeat(np.arange(len(tokens)), lengths), ranges(
        side.starts[side.pair[tokens]], lengths
    )


def _occurs_once(side: Side, tokens: np.ndarray) -> np.ndarray:
    in_use = group_any(side.pair[tokens], side.size)[side.pair]
    codes = np.sort(codes_of(side.pair[in_use], side.word[in_use]))
    wanted = codes_of(side.pair[tokens], side.word[tokens])
    return np.asarray(np.searchsorted(codes, wanted, "right") - np.searchsorted(codes, wanted) == 1)


def _pivots(alignment: Alignment, side: Side, other: Side) -> np.ndarray:
    """The words around which two other words change places: a preposition, or a verb before an
    article.
    """
    vocabulary = alignment.vocabulary
    before_article = (
        rolled(vocabulary.among(["o", "a", "os", "as", "ao"])[side.word], -1) & side.is_content
    )
    possible = (vocabulary.among(lexicon.ROLE_WORDS)[side.word] | before_article) & (
        side.relation == Relation.SAME
    )
    tokens = np.flatnonzero(possible & ~side.opens_segment & ~side.closes_segment)
    tokens = tokens[_occurs_once(side, tokens) & _occurs_once(other, side.partner[tokens])]
    owner, near = _neighbours(side, tokens)
    pivot, partner = tokens[owner], side.partner[near]
    segment, other_segment = side.opens_segment.cumsum(), other.opens_segment.cumsum()
    usable = (
        side.is_content[near]
        & (side.relation[near] == Relation.SAME)
        & (segment[near] == segment[pivot])
    )
    usable &= other_segment[partner] == other_segment[side.partner[pivot]]
    # The word just after the pivot must be one that moved. Otherwise, a whole phrase only changed
    # its place.
    following = near - pivot == np.where(side.is_content[pivot + 1], 1, 2)
    forwards = (
        usable
        & (near < pivot)
        & (partner > side.partner[pivot])
        & (partner <= side.partner[pivot] + 2)
    )
    backwards = usable & following & (partner < side.partner[pivot])
    found = np.zeros(len(side.word), dtype=bool)
    found[tokens] = (group_sum(owner, forwards, len(tokens)) > 0) & (
        group_sum(owner, backwards, len(tokens)) > 0
    )
    return found

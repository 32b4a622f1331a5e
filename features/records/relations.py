"""How one word can stand for another: as an abbreviation, another spelling, or a typing error."""

from enum import IntEnum

import numpy as np
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cpdist

from assin_sts.features.records.lexicon import OPPOSITE_BEGINNINGS
from assin_sts.features.records.vocabulary import NAME_FAMILY, Kind, Vocabulary


class Relation(IntEnum):
    NONE = 0
    SAME = 1
    SYNONYM = 2  # r, rua
    GLUED = 3  # saojoao, sao joao
    SOUND = 4  # luiz, luis
    PLURAL = 5
    ACRONYM = 6  # ufrj, universidade federal do rio de janeiro
    PREFIX = 7  # transp, transportes
    FIGURE = 8  # 5, 5 kg
    TYPO = 9
    GENDER = 10  # enfermeiro, enfermeira
    CONTRACTION = 11  # pcte, pacote
    INITIAL = 12
    PART = 13  # pista, autopista
    STEM = 14  # contador, contabil
    OTHER_UNIT = 15  # 5 mg, 5 ml


# How much of a word a relation accounts for. Relations are tried in this order.
STRENGTH = np.array(
    [0, 1, 1, 1, 0.95, 0.95, 0.9, 0.9, 0.9, 0.8, 0.8, 0.7, 0.6, 0.6, 0.5, 0.3], dtype=np.float32
)
_TYPO_LENGTHS = (4, 8, 13)  # the shortest words that may have one, two and three typing errors
_OPPOSITES = {frozenset(beginnings) for beginnings in OPPOSITE_BEGINNINGS}
_SHORTEST_ROOT = 4  # of two opposites, and of a word inside another


def may_relate(vocabulary: Vocabulary, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A quick test that rules out most pairs of words."""
    letters_a, letters_b = vocabulary.letter_set[a], vocabulary.letter_set[b]
    only_a, only_b = (
        np.bitwise_count(letters_a & ~letters_b),
        np.bitwise_count(letters_b & ~letters_a),
    )
    long = np.minimum(vocabulary.length[a], vocabulary.length[b]) >= _SHORTEST_ROOT
    return (
        (vocabulary.first_letter[a] == vocabulary.first_letter[b])
        | (long & ((np.maximum(only_a, only_b) <= 1) | (np.minimum(only_a, only_b) == 0)))
        | (vocabulary.sound[a] == vocabulary.sound[b])
        | (vocabulary.has_synonym[a] & vocabulary.has_synonym[b])
    )


def are_alternatives(vocabulary: Vocabulary, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Which pairs are different words of one family, such as two sizes or two given names."""
    shared = vocabulary.families[a] & vocabulary.families[b]
    return (shared != 0) & (vocabulary.family_form[a] != vocabulary.family_form[b])


def are_opposites(a: str, b: str) -> bool:
    """`hipertensao` and `hipotensao`, or `ativo` and `inativo`."""
    return any(
        a[-root:] == b[-root:] and frozenset((a[:-root], b[:-root])) in _OPPOSITES
        for root in range(max(_SHORTEST_ROOT, len(a) - 5, len(b) - 5), min(len(a), len(b)) + 1)
    )


def relate(vocabulary: Vocabulary, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For pairs of different words: their relation, and whether they are opposites."""
    codes, places = np.unique(a.astype(np.int64) * len(vocabulary) + b, return_inverse=True)
    a, b = np.divmod(codes, len(vocabulary))
    spelled = np.flatnonzero(vocabulary.is_spelled[a] & vocabulary.is_spelled[b])
    relations, opposites = np.zeros(len(codes), dtype=np.int8), np.zeros(len(codes), dtype=bool)
    if len(spelled):
        relations[spelled], opposites[spelled] = _relate_spellings(
            vocabulary, a[spelled], b[spelled]
        )
    numbers = (vocabulary.kind[a] == Kind.NUMBER) & (vocabulary.kind[b] == Kind.NUMBER)
    one_figure = vocabulary.figure[a] == vocabulary.figure[b]
    one_is_bare = (vocabulary.dimension[a] == 0) | (vocabulary.dimension[b] == 0)
    other_dimension = vocabulary.dimension[a] != vocabulary.dimension[b]
    by_figure = np.select(
        [one_figure & one_is_bare, one_figure & other_dimension],
        [Relation.FIGURE, Relation.OTHER_UNIT],
    )
    relations[numbers] = by_figure[numbers]
    relations[np.isin(codes, vocabulary.synonyms)] = Relation.SYNONYM
    return relations[places], opposites[places]


def _relate_spellings(
    vocabulary: Vocabulary, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    words_a, words_b = vocabulary.words[a].tolist(), vocabulary.words[b].tolist()
    prefix, in_order, edits = (
        cpdist(words_a, words_b, scorer=scorer, dtype=np.int16)
        for scorer in (Prefix.similarity, LCSseq.similarity, OSA.distance)
    )
    short, long = np.sort([vocabulary.length[a], vocabulary.length[b]], axis=0)
    both_stop = (vocabulary.kind[a] == Kind.STOP) & (vocabulary.kind[b] == Kind.STOP)
    shorter = np.where(vocabulary.length[a] == short, a, b)
    shorter_is_stop = vocabulary.kind[shorter] == Kind.STOP

    inside, opposites = np.zeros(len(a), dtype=bool), np.zeros(len(a), dtype=bool)
    for row in np.flatnonzero(
        (in_order == short) & (short >= _SHORTEST_ROOT) & (prefix < short)
    ).tolist():
        inside[row] = words_a[row] in words_b[row] or words_b[row] in words_a[row]
    for row in np.flatnonzero(
        (in_order >= np.maximum(short - 4, _SHORTEST_ROOT)) & (prefix < 4) & (edits < 5)
    ).tolist():
        opposites[row] = are_opposites(words_a[row], words_b[row])

    def equal(keys: np.ndarray) -> np.ndarray:
        return np.asarray(keys[a] == keys[b])

    has_numeral = (vocabulary.kind[a] == Kind.NUMBER) | (vocabulary.kind[b] == Kind.NUMBER)
    sound_alike = equal(vocabulary.sound) & (short > 2)
    alternatives = are_alternatives(vocabulary, a, b)
    alternatives &= ~(
        sound_alike & (vocabulary.families[a] & vocabulary.families[b] == NAME_FAMILY)
    )
    tests = {
        Relation.NONE: opposites | alternatives | both_stop | (has_numeral & (short == 1)),
        Relation.SOUND: sound_alike,
        Relation.PLURAL: equal(vocabulary.singular),
        Relation.GENDER: equal(vocabulary.genderless)
        & ((short == long) | vocabulary.may_add_a[shorter]),
        # "de" can be a name that was cut off, but it is far more often the preposition.
        Relation.INITIAL: (prefix == short) & ((short == 1) | (shorter_is_stop & (short == 2))),
        Relation.PREFIX: prefix == short,
        Relation.TYPO: edits <= np.searchsorted(_TYPO_LENGTHS, long, side="right"),
        Relation.PART: inside,
        Relation.CONTRACTION: (in_order == short) & (prefix > 0) & ~shorter_is_stop,
        Relation.STEM: (prefix >= 4) & (2 * prefix >= short),
    }
    return np.select(list(tests.values()), list(tests)), opposites

"""Align the words of many pairs of records at once: equal words, then runs of words, then similar
words.
"""

from functools import cached_property

import numpy as np

from assin_sts.features.records.records import Records
from assin_sts.features.records.relations import (
    STRENGTH,
    Relation,
    are_alternatives,
    may_relate,
    relate,
)
from assin_sts.features.records.spans import Spans
from assin_sts.features.records.vocabulary import Kind, Vocabulary
from assin_sts.runtime.arrays import (
    cross,
    group_max,
    group_sum,
    look_up,
    opens_group,
    ranges,
    rank_in_group,
    rolled,
)

_MAX_LEFTOVERS = 40  # words of one record that are compared with each leftover word of the other


class Side:
    """The tokens of one side of all the pairs.

    Each array but `rows` and `starts` has a value for each token.
    """

    def __init__(self, vocabulary: Vocabulary, records: Records, rows: np.ndarray) -> None:
        self.rows, self.size = rows, len(rows)
        self.place = records.places(rows)  # among the table's tokens
        self.starts = np.append(0, records.lengths[rows].cumsum())
        self.pair = np.repeat(np.arange(len(rows)), records.lengths[rows])
        self.word = records.word[self.place].astype(np.intp)
        self.column, self.field = records.column[self.place], records.field[self.place]
        self.opens_segment = records.opens_segment[self.place]
        self.kind = vocabulary.kind[self.word]
        self.is_content = self.kind < Kind.STOP
        self.relation = np.zeros(len(self.word), dtype=np.int8)
        self.partner = np.full(len(self.word), -1)  # the aligned token of the other side
        # False if the other record has no text in this field.
        self.counts = np.ones(len(self.word), dtype=bool)

    @cached_property
    def strength(self) -> np.ndarray:
        return STRENGTH[self.relation]

    @cached_property
    def is_unmatched(self) -> np.ndarray:
        """Which tokens the other record lacks."""
        return (self.relation == Relation.NONE) & self.counts

    @cached_property
    def closes_segment(self) -> np.ndarray:
        return rolled(self.opens_segment, -1)

    @cached_property
    def opens_record(self) -> np.ndarray:
        return opens_group(self.pair)

    @cached_property
    def closes_record(self) -> np.ndarray:
        return rolled(self.opens_record, -1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the sum of its tokens' values."""
        return group_sum(self.pair, values, self.size)

    def greatest(self, values: np.ndarray) -> np.ndarray:
        return group_max(self.pair, values, self.size)

    def link(self, tokens: np.ndarray, partners: np.ndarray, relation: np.ndarray | int) -> None:
        self.partner[tokens], self.relation[tokens] = partners, relation

    def leftovers(self) -> np.ndarray:
        tokens = np.flatnonzero((self.relation == Relation.NONE) & self.counts)
        return tokens[rank_in_group(self.pair[tokens]) < _MAX_LEFTOVERS]


class Alignment:
    """`a` and `b` are the two sides.

    `unmatched_a[i]` and `unmatched_b[i]` are two unmatched tokens of one pair.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        records: tuple[Records, Records],
        spans: tuple[Spans, Spans],
        rows: tuple[np.ndarray, np.ndarray],
    ) -> None:
        self.vocabulary, self.size = vocabulary, len(rows[0])
        self.a, self.b = (
            Side(vocabulary, table, numbers) for table, numbers in zip(records, rows, strict=True)
        )
        for side, other in self.directions():
            self._link_equal(side, other)
            self._skip_missing_fields(side, other)
        self._link_spans(self.a, self.b, spans[0])
        self._link_spans(self.b, self.a, spans[1])
        self._link_similar()

    def directions(self) -> list[tuple[Side, Side]]:
        return [(self.a, self.b), (self.b, self.a)]

    def _find(
        self, side: Side, tokens: np.ndarray, pairs: np.ndarray, words: np.ndarray
    ) -> np.ndarray:
        """For each pair and word, the first of some tokens of `side` that is that word in that
        pair, or -1.
        """
        key, width = self.vocabulary.key, len(self.vocabulary)
        codes = side.pair[tokens] * width + key[side.word[tokens]]
        order = np.argsort(codes, kind="stable")
        return np.append(tokens[order], -1)[look_up(codes[order], pairs * width + key[words])]

    def _link_equal(self, side: Side, other: Side) -> None:
        side.partner = self._find(other, np.arange(len(other.word)), side.pair, side.word)
        side.relation[side.partner >= 0] = Relation.SAME

    def _skip_missing_fields(self, side: Side, other: Side) -> None:
        if fields := max(side.field.max(initial=0), other.field.max(initial=0)):
            filled = np.zeros((self.size, fields + 1), dtype=bool)
            filled[other.pair, other.field] = True
            side.counts = filled[side.pair, side.field] | (side.partner >= 0)

    def _link_spans(self, side: Side, other: Side, spans: Spans) -> None:
        counts = spans.starts[side.rows + 1] - spans.starts[side.rows]
        chosen, pairs = (
            ranges(spans.starts[side.rows], counts),
            np.repeat(np.arange(self.size), counts),
        )
        targets = self._find(
            other, np.flatnonzero(other.relation == Relation.NONE), pairs, spans.word[chosen]
        )
        chosen, pairs, targets = chosen[targets >= 0], pairs[targets >= 0], targets[targets >= 0]
        lengths = spans.last[chosen] - spans.first[chosen] + 1
        tokens = ranges(side.starts[pairs] + spans.first[chosen], lengths)
        span = np.repeat(np.arange(len(chosen)), lengths)
        # Two words that are aligned already have any two initials by chance.
        taken = group_sum(span, side.is_content[tokens] & (side.partner[tokens] >= 0), len(chosen))
        relations = spans.relation[chosen]
        sound = (
            (taken == 0)
            | (relations != Relation.ACRONYM)
            | (self.vocabulary.length[other.word[targets]] > 2)
        )
        other.link(
            targets[sound], (side.starts[pairs] + spans.first[chosen])[sound], relations[sound]
        )
        free = sound[span] & (side.partner[tokens] < 0)
        side.link(tokens[free], targets[span[free]], relations[span[free]])

    def _link_similar(self) -> None:
        a, b, vocabulary = self.a, self.b, self.vocabulary
        left_a, left_b = a.leftovers(), b.leftovers()
        i, j = cross(a.pair[left_a], b.pair[left_b], self.size)
        i, j = left_a[i], left_b[j]
        likely = np.flatnonzero(may_relate(vocabulary, a.word[i], b.word[j]))
        relations, opposites = np.zeros(len(i), dtype=np.int8), np.zeros(len(i), dtype=bool)
        relations[likely], opposites[likely] = relate(
            vocabulary, a.word[i[likely]], b.word[j[likely]]
        )
        edges = np.flatnonzero(relations)
        self._link_best(i[edges], j[edges], relations[edges])
        unmatched = (a.partner[i] < 0) & (b.partner[j] < 0)
        self.unmatched_a, self.unmatched_b, self._opposites = (
            i[unmatched],
            j[unmatched],
            opposites[unmatched],
        )

    def _link_best(self, i: np.ndarray, j: np.ndarray, relations: np.ndarray) -> None:
        """Each token takes its strongest free partner.

        Of equally strong ones, it takes the nearest in position.
        """
        a, b = self.a, self.b
        distance = np.abs((i - a.starts[a.pair[i]]) - (j - b.starts[b.pair[j]])).clip(max=99)
        # A stop word is the initial of another word only if nothing else is.
        weak = (relations == Relation.INITIAL) & (
            (a.kind[i] == Kind.STOP) | (b.kind[j] == Kind.STOP)
        )
        order = np.argsort((relations + 20 * weak).astype(np.int16) * 100 + distance, kind="stable")
        # A long word can hold several short ones, so these edges apply even after the long word has
        # a partner.
        parts = order[relations[order] == Relation.PART]
        for _ in range(3):
            order = order[(a.partner[i[order]] < 0) & (b.partner[j[order]] < 0)]
            best = order[np.sort(np.unique(i[order], return_index=True)[1])]
            best = best[np.unique(j[best], return_index=True)[1]]
            a.link(i[best], j[best], relations[best])
            b.link(j[best], i[best], relations[best])
        self._link_parts(a, b, i[parts], j[parts])
        self._link_parts(b, a, j[parts], i[parts])

    def _link_parts(self, side: Side, other: Side, tokens: np.ndarray, wholes: np.ndarray) -> None:
        length = self.vocabulary.length
        shorter = length[side.word[tokens]] < length[other.word[wholes]]
        free = shorter & (side.partner[tokens] < 0)
        side.link(tokens[free], wholes[free], Relation.PART)
        other.relation[wholes[free]] = Relation.PART

    @cached_property
    def unmatched_alternatives(self) -> np.ndarray:
        """Which of the unmatched pairs of tokens are opposites, or different words of
        one family.
        """
        return self._opposites | are_alternatives(
            self.vocabulary, self.a.word[self.unmatched_a], self.b.word[self.unmatched_b]
        )

    @cached_property
    def unmatched_in_one_slot(self) -> np.ndarray:
        """Which of the unmatched pairs of tokens stand in the same place: after aligned words, or
        before them.
        """
        a, b, i, j = self.a, self.b, self.unmatched_a, self.unmatched_b
        after = np.where(
            a.opens_record[i], b.opens_record[j], (a.partner[i - 1] == j - 1) & ~b.opens_record[j]
        )
        following = rolled(a.partner, -1)[i]
        before = np.where(
            a.closes_record[i], b.closes_record[j], (following == j + 1) & ~b.closes_record[j]
        )
        return np.asarray(after | before)

"""The matcher: a probability and a reason for each candidate, from all the columns that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.columns import Column, ValueChooser
from assin_sts.matching.comparisons import KINDS
from assin_sts.matching.comparisons.base import ColumnPair, ValueComparison
from assin_sts.matching.evidence import TextEvidence, weigh
from assin_sts.matching.linking import Linker, RowPairs
from assin_sts.matching.marked_texts import MarksAtHand
from assin_sts.matching.marks import Mark
from assin_sts.matching.reasons import UNMARKED, Reasons
from assin_sts.matching.rows import RowTexts, read_rows
from assin_sts.matching.sides import ABSENT, read_sides, text_columns
from assin_sts.matching.texts.differences import NO_CONFLICT
from assin_sts.matching.texts.stage import TextMatches, TextSettings, match_texts
from assin_sts.matching.texts.tables import joined_cells
from assin_sts.runtime.arrays import group_sum, look_up
from assin_sts.tables import Table

_SAME_TEXT = 0.995  # the probability that two rows of one table with one text are the same thing
_RELATED_PROBABILITY, _RELATED_COVERAGE = 0.02, 0.75  # under both, the texts are about different things
_MEANS_OF_PAYMENT = frozenset("agencia ag banco cc cheque conta corrente dinheiro especie identificado online".split())
_ANCHORS = 2000  # left rows whose matches choose the columns of values


@dataclass(frozen=True)
class Plan:
    """What to compare."""

    fields: list[ColumnPair]  # text
    values: list[ColumnPair] = field(default_factory=list)  # amounts, dates and identifiers that the user chose
    choose_from: tuple[list[Column], list[Column]] | None = None  # or the columns among which to look for them
    equal: list[tuple[int, int]] = field(default_factory=list)
    ignored: Sequence[str] = ()


@dataclass(frozen=True)
class Candidates:
    """Each array has a value for each pair of rows."""

    pairs: RowPairs
    probability: np.ndarray
    held: np.ndarray  # True if a conflict keeps the pair from being a match
    contradicted: np.ndarray  # True if that conflict is in an amount, a date or an identifier
    reasons: Reasons


class TableMatcher:
    def __init__(self, tables: Sequence[Table], plan: Plan, settings: TextSettings, marks: Sequence[Mark] = ()) -> None:
        """`tables` are the left and the right one, or one alone to deduplicate."""
        self._tables, self._settings, self._plan = (tables[0], tables[-1]), settings, plan
        self._is_one_table = len(tables) == 1
        columns = [[column for column, _, _ in text_columns(plan.fields, side)] for side in range(len(tables))]
        self.rows: list[RowTexts] = [
            read_rows(table, columns[side], [pair[side] for pair in plan.equal], plan.ignored)
            for side, table in enumerate(tables)
        ]
        self.sides = read_sides(self.rows, plan.fields)
        self.marks = MarksAtHand(marks, tables, self.rows, columns, plan.ignored)

    @cached_property
    def texts(self) -> TextMatches | None:
        # A "no" may be about the amount or the date, so it teaches about texts only if nothing else can be compared.
        plan = self._plan
        others = plan.values or any(c.kind in ("amount", "date", "id") for c in (plan.choose_from or [[]])[0])
        left, marked = self.marks.as_texts(self.sides, with_refusals=not others)
        return match_texts(left, None if self._is_one_table else self.sides[1].texts, self._settings, marked)

    @cached_property
    def values(self) -> list[ValueComparison]:
        if self._plan.choose_from:
            return ValueChooser(self._tables, self._anchors).choose(*self._plan.choose_from)
        chosen = [KINDS[pair.kind](pair, *self._tables) for pair in self._plan.values]
        return [comparison for comparison in chosen if isinstance(comparison, ValueComparison)]

    @property
    def compared(self) -> list[ColumnPair]:
        return [*self._plan.fields, *(comparison.columns for comparison in self.values)]

    def _anchors(self) -> tuple[np.ndarray, np.ndarray]:
        linker = Linker(self.sides, self.texts)
        left, record, chance = linker.text_candidates()
        sampled = self.sides[0].record[left] % (len(self.sides[0].texts.blocks) // _ANCHORS + 1) == 0
        kept = (chance > 0.5) & sampled & (linker.copies[record] <= 30)
        left, right = linker.rows_of(left[kept], record[kept], 30)
        others = (left != right) | (not self._is_one_table)
        return left[others], right[others]

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.sides, self.texts, self.values)

    def candidates(self) -> Candidates:
        decisive = [
            [
                *(pair[n] for pair in self._plan.equal),
                *(c for v in self.values for c in (v.columns.left, v.columns.right)[n]),
            ]
            for n in (0, 1)
        ]
        marked = self.marks.as_rows(decisive, rows_are_alike=not self.values)
        pairs = self.linker.pairs(self._settings.top, (marked.left, marked.right))
        records = self.sides[0].record[pairs.left], self.sides[-1].record[pairs.right]
        has_texts = (records[0] != ABSENT) & (records[1] != ABSENT)
        same_text = has_texts & (records[0] == records[1]) & self._is_one_table
        text, conflict, related = self._text_evidence(pairs, same_text, has_texts)
        lists = np.arange(len(pairs.left)) if self._is_one_table else pairs.left
        evidence = weigh(pairs, lists, text, self.values)
        doubted = conflict | (bool(self.values) & ~related & ~text.is_silent)
        held = (doubted & ~evidence.identified) | evidence.contradicted

        mark, width = np.full(len(lists), UNMARKED), len(self._tables[1].rows)
        places = look_up(pairs.left * width + pairs.right, marked.left * width + marked.right)
        mark[places[places >= 0]] = marked.same[places >= 0]
        reasons = Reasons(pairs, self.texts, self.values, same_text, has_texts, mark, np.zeros(len(lists), dtype=bool))
        return Candidates(pairs, evidence.probability, held & (mark != 1), evidence.contradicted & (mark != 1), reasons)

    def _text_evidence(
        self, pairs: RowPairs, same_text: np.ndarray, has_texts: np.ndarray
    ) -> tuple[TextEvidence, np.ndarray, np.ndarray]:
        """Also gives which pairs have a conflict in their texts, and which have texts that are about the same thing."""
        left, right, texts = self.sides[0], self.sides[-1], self.texts
        chance, conflict, related = _SAME_TEXT * same_text, np.zeros(len(same_text), dtype=bool), same_text.copy()
        claimed = np.zeros(len(left.texts.blocks) + 1)
        if texts:
            known = pairs.text_pair >= 0
            places = pairs.text_pair[known]
            chance[known] = texts.probability[places]
            conflict[known] = texts.pairs.differences.conflict[places] != NO_CONFLICT
            related[known] = (chance[known] > _RELATED_PROBABILITY) | (texts.pairs.coverage[places] > _RELATED_COVERAGE)
            claimed[:-1] = group_sum(texts.pairs.left, texts.probability, len(claimed))[: len(claimed) - 1]
        if self._is_one_table:
            no_partner = 1 - chance
        else:
            no_partner = 1 - claimed[left.record[pairs.left]]
            chance = chance / self.linker.copies[right.record[pairs.right]].clip(1)
        is_silent = ~has_texts | self._names_nothing()[left.record[pairs.left]]
        rivals = np.bincount(right.block + 1)[right.block[pairs.right] + 1]
        return TextEvidence(chance, no_partner.clip(1e-4), is_silent, rivals), conflict, related

    def _names_nothing(self) -> np.ndarray:
        """For each left record, and then for a row with none: whether its text is only a bank's wording and numbers."""
        wording = lexicon.BANK | lexicon.STOP | _MEANS_OF_PAYMENT
        texts = joined_cells(self.sides[0].texts.columns) if self.values else [""] * len(self.sides[0].texts.blocks)
        return np.array(
            [not any(t.isalpha() and len(t) > 1 and t not in wording for t in tokens_of(text)) for text in [*texts, ""]]
        )

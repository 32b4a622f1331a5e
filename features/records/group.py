"""What the record feature groups share: the alignment of each pair's words."""

from abc import abstractmethod
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from assin_sts.features.base import FeatureGroup, ratios
from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.contrasts import Contrast, contrast_table, find_contrasts
from assin_sts.features.records.records import TextColumn, read_records
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.spans import SpanFinder
from assin_sts.text.pairs import Pairs


@lru_cache(maxsize=1)  # the groups read the same pairs one after another
def align(firsts: tuple[str, ...], seconds: tuple[str, ...]) -> Alignment:
    vocabulary, (a, b) = read_records([TextColumn(firsts)], [TextColumn(seconds)])
    finder, rows = SpanFinder(vocabulary), np.arange(len(firsts))
    return Alignment(vocabulary, (a, b), (finder.find(a), finder.find(b)), (rows, rows))


class RecordGroup(FeatureGroup):
    def transform(self, pairs: Pairs) -> np.ndarray:
        # So that a row does not depend on which text comes first.
        ordered = [sorted(pair) for pair in pairs]
        alignment = align(tuple(a for a, _ in ordered), tuple(b for _, b in ordered))
        return np.column_stack(self.measure(alignment)).astype(float)

    @abstractmethod
    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        """An array for each name in `columns`."""


def share_with(alignment: Alignment, relations: Collection[Relation]) -> np.ndarray:
    """The share of both texts' content words that are aligned by one of the relations."""
    sides = alignment.a, alignment.b
    related = sum(
        side.total(np.isin(side.relation, list(relations)) & side.is_content) for side in sides
    )
    return ratios(
        np.asarray(related),
        alignment.a.total(alignment.a.is_content) + alignment.b.total(alignment.b.is_content),
    )


def lower_and_higher_coverage(alignment: Alignment, counted: np.ndarray) -> list[np.ndarray]:
    """For each text, the share of its words that the other accounts for.

    `counted` marks words of the vocabulary.
    """
    shares = [
        ratios(side.total(side.strength * counted[side.word]), side.total(counted[side.word]))
        for side in (alignment.a, alignment.b)
    ]
    return list(np.sort(shares, axis=0))


def has_contrasts(alignment: Alignment, kinds: Collection[Contrast]) -> list[np.ndarray]:
    return list(contrast_table(find_contrasts(alignment), alignment.size).T[list(kinds)])

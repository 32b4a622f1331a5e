"""Rate candidates with the network, once it is fitted to the tables at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from assin_sts.matching.texts.differences import Differences, differences_of
from assin_sts.matching.texts.network import ListNetwork, Rated
from assin_sts.matching.texts.pair_features import ComparedPairs, as_matrix, chunks_of
from assin_sts.matching.texts.search import Candidates
from assin_sts.matching.texts.shipped import Matcher
from assin_sts.matching.texts.table_fit import TableFit, fit_tables
from assin_sts.matching.texts.tables import TextTables
from assin_sts.runtime.cores import in_threads
from assin_sts.runtime.notices import progress
from assin_sts.runtime.workers import IN_PROCESS, Workers

_SAMPLE = 40_000  # pairs from which the tables' habits are learned


class RatedPairs(NamedTuple):
    """Each array has a value for each pair of records. The pairs are sorted by left record."""

    left: np.ndarray
    right: np.ndarray
    log_odds: np.ndarray  # of being the partner or, within one table, of being the same thing
    by_spelling: np.ndarray
    coverage: np.ndarray  # the higher of the two texts' coverages
    differences: Differences

    def take(self, rows: np.ndarray) -> "RatedPairs":
        *arrays, differences = self
        return RatedPairs(*(a[rows] for a in arrays), Differences(*(a[rows] for a in differences)))  # type: ignore[arg-type,call-overload,call-arg]

    @staticmethod
    def joined(parts: Sequence["RatedPairs"]) -> "RatedPairs":
        *arrays, differences = zip(*parts, strict=True)
        joined = Differences(*map(np.concatenate, zip(*differences, strict=True)))
        return RatedPairs(*map(np.concatenate, arrays), joined)  # type: ignore[arg-type,call-arg]


@dataclass(frozen=True)
class Adjustment:
    """What marks add to the network's log odds."""

    hidden: np.ndarray | None = None  # a weight for each unit of the last layer
    bias: float = 0.0
    by_right: np.ndarray = field(default_factory=lambda: np.zeros(0))  # a bias for each right record


@dataclass(frozen=True)
class Rater:
    tables: TextTables
    fit: TableFit
    network: ListNetwork
    adjustment: Adjustment = field(default_factory=Adjustment)

    def read(self, pairs: ComparedPairs) -> tuple[np.ndarray, Rated]:
        """The log odds, and the network's own output."""
        rated = self.network.rate(as_matrix(pairs.columns | self.fit.columns(pairs)), pairs.lists)
        log_odds, change = rated.same if self.tables.is_self_join else rated.partner, self.adjustment
        if change.hidden is not None:
            log_odds = log_odds + rated.hidden @ change.hidden + change.bias + change.by_right[pairs.candidates.right]
        return log_odds, rated

    def rate(self, pairs: ComparedPairs) -> RatedPairs:
        coverage = np.maximum(pairs.columns["left_coverage"], pairs.columns["right_coverage"]).astype(np.float32)
        left, right, by_spelling, _ = pairs.candidates
        return RatedPairs(left, right, self.read(pairs)[0], by_spelling, coverage, differences_of(pairs))

    def adjusted(self, adjustment: Adjustment) -> "Rater":
        return replace(self, adjustment=adjustment)


def _rate_chunk(rater: Rater, chunk: Candidates) -> RatedPairs:
    return rater.rate(ComparedPairs(rater.tables, chunk))


def compare_sample(tables: TextTables, candidates: Candidates) -> tuple[list[ComparedPairs], Candidates]:
    """Evenly spaced left records, compared with their candidates; and the candidates of the other records."""
    in_sample = candidates.left % (len(candidates.left) // _SAMPLE + 1) == 0
    in_sample |= candidates.left == candidates.left[0]

    def compare(chunk: Candidates) -> ComparedPairs:
        pairs = ComparedPairs(tables, chunk)
        _ = pairs.columns  # computed here, on this thread
        return pairs

    return list(in_threads(compare, chunks_of(candidates.take(in_sample)))), candidates.take(~in_sample)


def fitted_rater(sample: list[ComparedPairs], matcher: Matcher) -> Rater:
    return Rater(sample[0].tables, fit_tables(sample, matcher.first_pass), matcher.second_pass)


def rate_all(
    rater: Rater, compared: list[ComparedPairs], rest: Candidates, workers: Workers = IN_PROCESS
) -> RatedPairs:
    parts, chunks = list(in_threads(rater.rate, compared)), chunks_of(rest)
    if workers is IN_PROCESS:
        results = in_threads(lambda chunk: _rate_chunk(rater, chunk), chunks)
    else:
        results = workers.in_order(_rate_chunk, rater, chunks)
    parts += progress(results, "Comparing", total=len(chunks), unit=" chunks")
    rated = RatedPairs.joined(parts)
    return rated.take(np.argsort(rated.left, kind="stable"))

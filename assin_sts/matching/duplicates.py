"""Deduplicate one table with the matcher: its clusters, and the pairs of clusters that a person should review."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assin_sts.matching import decisions
from assin_sts.matching.clusters import Agglomeration, Edges
from assin_sts.matching.matcher import Candidates, TableMatcher
from assin_sts.matching.outcome import Outcome
from assin_sts.matching.ranking import MATCH, NONE, REVIEW, Cutoffs, Ranking
from assin_sts.matching.reasons import UNMARKED
from assin_sts.matching.sides import ABSENT
from assin_sts.runtime.arrays import group_max, group_sum, opens_group

_CONFLICT_FORBIDS = 0.5  # a conflict between rows that are this alike in other ways keeps their clusters apart
_LINKAGE = 0.5  # the mean probability at which two clusters join, with the default cut-off


@dataclass(frozen=True)
class Duplicates:
    cluster: np.ndarray  # for each row, from 1
    merged_ids: dict[int, int]  # ids that a mark merged into an older one
    # For each row that has one: its likeliest duplicate in another cluster if that needs a review, and else in its own.
    outcome: Outcome


def find_duplicates(
    matcher: TableMatcher, cutoffs: Cutoffs, min_precision: float | None, old_ids: Mapping[int, int], next_id: int = 1
) -> Duplicates:
    """`old_ids` has the cluster ids that some rows got in earlier runs. Those rows keep them."""
    candidates = matcher.candidates()
    pairs, mark = candidates.pairs, candidates.reasons.mark
    probability = np.where(mark == UNMARKED, decisions.held_back(candidates.probability, candidates.held), mark)
    node = _nodes(matcher, candidates, old_ids)
    clusters = Agglomeration(int(node.max()) + 1, _edges(node, candidates, probability))

    first_with_id: dict[int, int] = {}
    for row, old in old_ids.items():
        clusters.join(int(node[row]), first_with_id.setdefault(old, int(node[row])))
    clusters.label([(first, old) for old, first in first_with_id.items()])
    for a, b in zip(node[pairs.left[mark == 1]].tolist(), node[pairs.right[mark == 1]].tolist(), strict=True):
        clusters.join(a, b)
    if min_precision is not None:
        cutoffs = decisions.cutoffs_for(min_precision, probability[mark == UNMARKED], cutoffs)
    threshold = _linkage_threshold(decisions.as_probability(cutoffs.match))
    clusters.merge(max(threshold, 1e-9), frozen=clusters.torn(threshold) if old_ids else set())

    roots = clusters.roots()[node]
    ids = np.zeros(int(node.max()) + 1, dtype=int)
    for root in np.unique(roots).tolist():
        label = clusters.label_of(root)
        ids[root], next_id = (label, next_id) if label else (next_id, next_id + 1)
    merged = {old: int(ids[clusters.root(first)]) for old, first in first_with_id.items()}
    cluster = ids[roots]
    ranking, entries = _nearest(candidates, probability.round(4), cluster, cutoffs, matcher.linker.ranks[0])
    merged = {old: new for old, new in merged.items() if old != new}
    outcome = Outcome(ranking, mark[entries], cutoffs, probability[entries].round(4), candidates.reasons, entries)
    return Duplicates(cluster, merged, outcome)


def _linkage_threshold(cutoff: float) -> float:
    return float(np.interp(cutoff, (0, decisions.MATCH_PROBABILITY, 1), (0, _LINKAGE, 1)))


def _nodes(matcher: TableMatcher, candidates: Candidates, old_ids: Mapping[int, int]) -> np.ndarray:
    """Rows that are equal in all that is compared are one node, unless marks or earlier ids tell them apart."""
    side, pairs, mark = matcher.sides[0], candidates.pairs, candidates.reasons.mark
    rows = np.arange(len(side.record))
    alone = (side.record == ABSENT) | np.isin(rows, pairs.left[(mark == 0) & candidates.reasons.same_text])
    old = np.zeros(len(rows), dtype=int)
    old[list(old_ids)] = list(old_ids.values())
    values = [np.bincount(*comparison.sort_keys(0), len(rows)) for comparison in matcher.values]
    keys = np.array([np.where(alone, matcher.linker.ranks[0], -1), old, *values, side.record, side.record == ABSENT])
    order = np.lexsort(keys)
    node = np.empty(len(rows), dtype=int)
    node[order] = np.append(0, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0).cumsum())
    return node


def _edges(node: np.ndarray, candidates: Candidates, probability: np.ndarray) -> Edges:
    """The mean of each pair of nodes, over its rows and its two directions."""
    a, b = np.sort([node[candidates.pairs.left], node[candidates.pairs.right]], axis=0)
    apart, width = a != b, int(node.max()) + 1
    codes, edge = np.unique(a[apart] * width + b[apart], return_inverse=True)
    mean = group_sum(edge, probability[apart], len(codes)) / np.bincount(edge, minlength=len(codes))
    forbids = (
        (candidates.reasons.mark == 0)
        | candidates.contradicted
        | (candidates.held & (candidates.probability > _CONFLICT_FORBIDS))
    )
    forbidden = group_max(edge, forbids[apart], len(codes)) > 0
    # Nodes with no likely duplicate stay alone, so the clustering need not hold their pairs.
    likely = group_max(np.append(*np.divmod(codes, width)), np.tile(mean, 2), width) > 0.05
    first, second = np.divmod(codes, width)
    kept = (likely[first] & likely[second]) | forbidden
    return Edges(first[kept], second[kept], mean[kept].round(9), forbidden[kept])


def _nearest(
    candidates: Candidates, probability: np.ndarray, cluster: np.ndarray, cutoffs: Cutoffs, ranks: np.ndarray
) -> tuple[Ranking, np.ndarray]:
    left, right, mark = candidates.pairs.left, candidates.pairs.right, candidates.reasons.mark
    score, inside = decisions.as_score(probability), cluster[left] == cluster[right]
    codes = cluster[left] * (cluster.max() + 1) + cluster[right]
    doubtful = ~inside & (score >= cutoffs.review) & ~np.isin(codes, codes[mark == 0])
    decision = np.select([doubtful, inside], [REVIEW, MATCH], NONE)
    order = np.lexsort((ranks[right], -probability, np.select([doubtful, inside], [0, 1], 2), left))
    entries = order[opens_group(left[order]) | (mark[order] != UNMARKED)]
    return Ranking(left[entries], right[entries], score[entries], decision[entries]), entries

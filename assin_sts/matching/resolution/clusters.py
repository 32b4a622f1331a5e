"""Group one table's rows into clusters, and find the pairs of clusters that a person should review."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from assin_sts.matching.arrays import take
from assin_sts.matching.pairs import Pairs, TextState
from assin_sts.matching.resolution.cutoffs import (
    MATCH_PROBABILITY,
    Cutoffs,
    Policy,
    as_probability,
    as_score,
    with_vetoes,
)
from assin_sts.matching.resolution.linkage import Agglomeration, Edges
from assin_sts.matching.resolution.links import MATCH, NONE, REVIEW, Entries, Links
from assin_sts.matching.review.placing import UNLABELLED, Verdicts
from assin_sts.matching.rows import ABSENT
from assin_sts.runtime.arrays import codes_of, group_any, group_max, group_sum, opens_group, pairs_of

_LINKAGE = 0.5  # the mean probability at which two clusters join, with the default cut-off


class Members(NamedTuple):
    """Each array has a value for each row."""

    contents: list[np.ndarray]  # equal for rows that are equal in all that is compared
    record: np.ndarray
    ranks: np.ndarray  # an order that does not depend on the file's
    entity: np.ndarray  # a number from an example, or 0


class History(NamedTuple):
    """What a job knows. New rows never change an old id, and never merge two old clusters."""

    ids: np.ndarray  # for each row, or 0 for a new one
    is_open: np.ndarray  # True if a changed label or option may move the row
    next_id: int = 1


class Clusters(NamedTuple):
    ids: np.ndarray  # for each row, from 1
    links: Links  # each row's likeliest duplicate: in another cluster if that needs a review, and else in its own


def find_clusters(pairs: Pairs, verdicts: Verdicts, policy: Policy, members: Members, history: History) -> Clusters:
    """`history` is about the user's rows. The members may go on with the rows of examples, which get no id."""
    size, extra = len(history.ids), (0, len(members.record) - len(history.ids))
    pairs, known = verdicts.added_to(pairs), History(np.pad(history.ids, extra), np.pad(history.is_open, extra))
    left, right, entity, (label, is_example) = pairs.left, pairs.right, members.entity, verdicts.of_pairs(*pairs[:2])
    is_example |= (by_entity := (label == UNLABELLED) & (entity[left] > 0) & (entity[right] > 0))
    label = np.where(by_entity, entity[left] == entity[right], label)
    probability = np.where(label == UNLABELLED, with_vetoes(pairs.probability, pairs.vetoed), label)
    fixed = np.where(_contradicted(known, verdicts, entity), 0, known.ids)
    node = _nodes(members, fixed, verdicts.left[~verdicts.same])
    # A veto that only says "these texts are unlike" is no reason to keep two whole clusters apart.
    forbids = (label == 0) | (
        pairs.vetoed & (label != 1) & (pairs.text != TextState.UNLIKE) & (pairs.levels > 0).any(axis=1)
    )
    clusters = Agglomeration(int(node.max()) + 1, _edges(node[left], node[right], probability, forbids))
    for names, values in ((clusters.ids, fixed), (clusters.entities, entity)):
        clusters.gather(names, zip(node[values > 0].tolist(), values[values > 0].tolist(), strict=True))
    for a, b in zip(node[left[label == 1]].tolist(), node[right[label == 1]].tolist(), strict=True):
        clusters.join(a, b)

    pairs = pairs._replace(probability=probability.round(4))
    entries = Entries(
        pairs, as_score(pairs.probability), np.full(len(left), NONE), label, is_example, np.zeros(len(left), bool)
    )
    is_own = (left < size) & (right < size)
    best = np.lexsort((-probability, ~is_own, left))[opens_group(left)]
    best = best[(label[best] == UNLABELLED) & is_own[best]]
    cutoffs = policy.cutoffs_for(left[best], right[best], pairs.probability[best])
    threshold = float(np.interp(as_probability(cutoffs.match), (0, MATCH_PROBABILITY, 1), (1e-9, _LINKAGE, 1)))
    threshold = threshold if policy.min_precision is None else as_probability(cutoffs.match) - 1e-4
    clusters.merge(threshold, frozen=clusters.torn(threshold) if fixed.any() else set())
    ids = _numbered(clusters.roots()[node[:size]], clusters.ids, history)
    return Clusters(ids, _nearest(take(entries, is_own), ids, cutoffs, members.ranks))


def _contradicted(history: History, verdicts: Verdicts, entity: np.ndarray) -> np.ndarray:
    """The rows of the old clusters that are formed again: those that a label splits, or that hold an open row."""
    ids, named = history.ids, entity > 0
    apart = verdicts.left[~verdicts.same & (ids[verdicts.left] == ids[verdicts.right.clip(max=len(ids) - 1)])]
    with_entity = pairs_of(np.unique(codes_of(ids[named], entity[named])))[0]
    return np.isin(ids, np.concatenate([ids[apart], ids[history.is_open], with_entity[~opens_group(with_entity)]]))


def _nodes(members: Members, fixed: np.ndarray, refused: np.ndarray) -> np.ndarray:
    """Rows that are equal in all that is compared are one node, unless labels or earlier ids tell them apart."""
    no_text = members.record == ABSENT
    alone = no_text | group_any(refused, len(fixed))
    keys = np.array(
        [np.where(alone, members.ranks, -1), members.entity, fixed, *members.contents[:-2], members.record, no_text]
    )
    order, node = np.lexsort(keys), np.empty(len(fixed), dtype=int)
    node[order] = np.append(0, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0).cumsum())
    return node


def _edges(left: np.ndarray, right: np.ndarray, probability: np.ndarray, forbids: np.ndarray) -> Edges:
    """The mean of each pair of nodes, over its rows and its two directions."""
    apart = left != right
    codes, edge = np.unique(codes_of(*np.sort([left[apart], right[apart]], axis=0)), return_inverse=True)
    mean = group_sum(edge, probability[apart], len(codes)) / np.bincount(edge, minlength=len(codes))
    forbidden, (first, second) = group_any(edge[forbids[apart]], len(codes)), pairs_of(codes)
    # Nodes with no likely duplicate stay alone, so the clustering need not hold their pairs.
    likely = group_max(np.append(first, second), np.tile(mean, 2), int(second.max(initial=0)) + 1) > 0.05
    kept = (likely[first] & likely[second]) | forbidden
    return Edges(first[kept], second[kept], mean[kept].round(9), forbidden[kept])


def _numbered(roots: np.ndarray, fixed_ids: dict[int, int], history: History) -> np.ndarray:
    """Of a cluster that was split, the largest part keeps the id."""
    distinct, places = np.unique(roots, return_inverse=True)
    ids = {root: fixed_ids[root] for root in distinct.tolist() if root in fixed_ids}
    taken, next_id = set(fixed_ids.values()), history.next_id
    parts = Counter(zip(history.ids[history.ids > 0].tolist(), roots[history.ids > 0].tolist(), strict=True))
    for old, root in sorted(parts, key=lambda part: (-parts[part], part)):
        if root not in ids and old not in taken:
            ids[root] = old
            taken.add(old)
    for root in distinct.tolist():
        if root not in ids:
            ids[root], next_id = next_id, next_id + 1
    return np.array([ids[root] for root in distinct.tolist()])[places]


def _nearest(entries: Entries, ids: np.ndarray, cutoffs: Cutoffs, ranks: np.ndarray) -> Links:
    (left, right, probability), label = entries.pairs[:3], entries.label
    inside, codes = ids[left] == ids[right], codes_of(ids[left], ids[right])
    doubtful = ~inside & (entries.score >= cutoffs.review) & ~np.isin(codes, codes[label == 0])
    decision = np.select([doubtful, inside], [REVIEW, MATCH], NONE)
    order = np.lexsort((ranks[right], -probability, np.select([doubtful, inside], [0, 1], 2), left))
    is_shown = opens_group(left[order]) | ((label != UNLABELLED) & ~entries.is_example)[order]
    return Links.of(entries._replace(decision=decision), order[is_shown], cutoffs)

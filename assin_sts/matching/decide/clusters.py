"""Group one table's rows into clusters, and find the pairs of clusters that a person
should review.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.linkage import REFUSED, VETOED, Agglomeration, Edges
from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links, with_probabilities
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.model.scale import Cutoffs
from assin_sts.matching.pairs import Pairs, list_sum
from assin_sts.matching.schema.rows import ABSENT
from assin_sts.runtime.arrays import (
    codes_of,
    group_any,
    group_max,
    group_sum,
    opens_group,
    pairs_of,
)

_UNLIKELY = 0.01  # a node with no likelier duplicate stays alone, so its pairs need not be held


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
    # Each row's likeliest duplicate: in another cluster if that needs a review, and else in its
    # own.
    links: Links


def find_clusters(
    pairs: Pairs, verdicts: Verdicts, policy: Policy, members: Members, history: History
) -> Clusters:
    """`history` is about the user's rows.

    The members may go on with the rows of examples, which get no id.
    """
    size, extra = len(history.ids), (0, len(members.record) - len(history.ids))
    known = History(np.pad(history.ids, extra), np.pad(history.is_open, extra))
    pairs = with_probabilities(
        _with_entities(verdicts.added_to(pairs), members.entity), policy.scale
    )
    fixed = np.where(_contradicted(known, verdicts, members.entity), 0, known.ids)
    node = _nodes(members, fixed, verdicts.left[~verdicts.same])
    clusters = Agglomeration(int(node.max()) + 1, _edges(pairs, node))
    for names, values in ((clusters.ids, fixed), (clusters.entities, members.entity)):
        clusters.gather(
            names, zip(node[values > 0].tolist(), values[values > 0].tolist(), strict=True)
        )
    confirmed = pairs["label"] == 1
    for a, b in zip(
        node[pairs.left[confirmed]].tolist(), node[pairs.right[confirmed]].tolist(), strict=True
    ):
        clusters.join(a, b, is_known=True)

    if extra[1]:
        pairs = pairs.take((pairs.left < size) & (pairs.right < size))
    firsts = pairs.take(np.lexsort((-pairs["probability"], pairs.left))[opens_group(pairs.left)])
    firsts = firsts.take(firsts["label"] == UNLABELLED)
    cutoffs = policy.cutoffs_for(firsts, may_match=~firsts["is_vetoed"])
    threshold = max(cutoffs.match, 1e-9)
    clusters.merge(threshold, frozen=clusters.torn(threshold) if fixed.any() else set())
    ids = _numbered(clusters.roots()[node[:size]], clusters.ids, history)
    return Clusters(ids, Links(_nearest(pairs, ids, cutoffs, members.ranks), cutoffs, policy.scale))


def _with_entities(pairs: Pairs, entity: np.ndarray) -> Pairs:
    """Two rows that the examples give entities are labelled by those."""
    a, b = entity[pairs.left], entity[pairs.right]
    by_entity = (pairs["label"] == UNLABELLED) & (a > 0) & (b > 0)
    label = np.where(by_entity, a == b, pairs["label"])
    return pairs.with_columns({"label": label, "is_example": pairs["is_example"] | by_entity})


def _contradicted(history: History, verdicts: Verdicts, entity: np.ndarray) -> np.ndarray:
    """The rows of the old clusters that are formed again: those that a label splits, or that hold
    an open row.
    """
    ids, named = history.ids, entity > 0
    apart = verdicts.left[
        ~verdicts.same & (ids[verdicts.left] == ids[verdicts.right.clip(max=len(ids) - 1)])
    ]
    with_entity = pairs_of(np.unique(codes_of(ids[named], entity[named])))[0]
    return np.isin(
        ids,
        np.concatenate([ids[apart], ids[history.is_open], with_entity[~opens_group(with_entity)]]),
    )


def _nodes(members: Members, fixed: np.ndarray, refused: np.ndarray) -> np.ndarray:
    """Rows that are equal in all that is compared are one node, unless labels or earlier ids tell
    them apart.
    """
    no_text = members.record == ABSENT
    alone = no_text | group_any(refused, len(fixed))
    keys = np.array(
        [
            np.where(alone, members.ranks, -1),
            members.entity,
            fixed,
            *members.contents[:-2],
            members.record,
            no_text,
        ]
    )
    order, node = np.lexsort(keys), np.empty(len(fixed), dtype=int)
    node[order] = np.append(0, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0).cumsum())
    return node


def _edges(pairs: Pairs, node: np.ndarray) -> Edges:
    """The mean of each pair of nodes, over its rows and its two directions."""
    label, ends = pairs["label"], np.sort([node[pairs.left], node[pairs.right]], axis=0)
    forbids = np.select([label == 0, pairs["is_contradicted"] & (label != 1)], [REFUSED, VETOED], 0)
    apart = ends[0] != ends[1]
    codes, edge = np.unique(codes_of(*ends[:, apart]), return_inverse=True)
    mean = group_sum(edge, pairs["merit"][apart], len(codes)) / np.bincount(
        edge, minlength=len(codes)
    )
    forbidden = group_max(edge, forbids[apart], len(codes)).astype(int)
    first, second = pairs_of(codes)
    likely = group_max(np.append(first, second), np.tile(mean, 2), len(node)) > _UNLIKELY
    kept = (likely[first] & likely[second]) | (forbidden > 0)
    return Edges(first[kept], second[kept], mean[kept].round(9), forbidden[kept])


def _numbered(roots: np.ndarray, fixed_ids: dict[int, int], history: History) -> np.ndarray:
    """Of a cluster that was split, the largest part keeps the id."""
    distinct, places = np.unique(roots, return_inverse=True)
    ids = {root: fixed_ids[root] for root in distinct.tolist() if root in fixed_ids}
    taken, next_id = set(fixed_ids.values()), history.next_id
    parts = Counter(
        zip(history.ids[history.ids > 0].tolist(), roots[history.ids > 0].tolist(), strict=True)
    )
    for old, root in sorted(parts, key=lambda part: (-parts[part], part)):
        if root not in ids and old not in taken:
            ids[root] = old
            taken.add(old)
    for root in distinct.tolist():
        if root not in ids:
            ids[root], next_id = next_id, next_id + 1
    return np.array([ids[root] for root in distinct.tolist()])[places]


def _nearest(pairs: Pairs, ids: np.ndarray, cutoffs: Cutoffs, ranks: np.ndarray) -> Pairs:
    """The column "support" has a row's mean probability with the other rows of its cluster."""
    left, right, label = pairs.left, pairs.right, pairs["label"]
    inside, codes = ids[left] == ids[right], codes_of(ids[left], ids[right])
    doubtful = ~inside & (pairs["merit"] >= cutoffs.review) & ~np.isin(codes, codes[label == 0])
    # Two clusters make one question, which is about their likeliest pair of rows.
    asked = np.flatnonzero(doubtful)
    question, pair = (
        codes_of(*np.sort([of[left[asked]], of[right[asked]]], axis=0)) for of in (ids, ranks)
    )
    order = np.lexsort((pair, -pairs["probability"][asked], question))
    doubtful[asked] = np.isin(pair, pair[order][opens_group(question[order])])
    decision = np.select([doubtful, inside], [REVIEW, MATCH], NONE)
    priority = np.select([doubtful, inside], [0, 1], 2)
    order = np.lexsort((ranks[right], -pairs["probability"], priority, left))
    is_reviewed = (label != UNLABELLED) & ~pairs["is_example"]
    is_shown = opens_group(left[order]) | is_reviewed[order]
    compared = list_sum(left, inside)
    support = list_sum(left, pairs["probability"] * inside) / compared.clip(1)
    columns = {"decision": decision, "is_clustered": compared > 0, "support": support}
    return pairs.with_columns(columns).take(order[is_shown])

"""The order in which to ask a person about rows, so that each answer teaches most."""

import numpy as np

from assin_sts.matching.decide.links import REVIEW, Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.hashes import combined
from assin_sts.runtime.arrays import distinct, group_sum, opens_group, rank_in_group

EXPLORING = 40  # answers from all strata of probabilities, which show where the cut-off belongs
_STRATA = (0.01, 0.03, 0.1, 0.3, 0.5, 0.65, 0.8, 0.9, 0.97)  # their edges
# Rows; in a smaller table, it is quicker to check the doubtful ones than to find the cut-off.
_SMALL = 100


def review_queue(links: Links, cluster: np.ndarray | None = None) -> np.ndarray:
    """Entries of the links, one for each row.

    In one table, a pair comes once, and not in both orders.
    """
    left, label, is_one_table = links.left, links.label, cluster is not None
    firsts = np.flatnonzero(label == UNLABELLED)
    firsts = firsts[opens_group(left[firsts])]
    if is_one_table:
        pairs = np.sort([left[firsts], links.right[firsts]], axis=0)
        firsts = firsts[np.sort(np.unique(pairs, axis=1, return_index=True)[1])]
    doubtful = firsts[links.decision[firsts] == REVIEW]
    answered = distinct(left[label != UNLABELLED])
    wanted = (
        (EXPLORING * (1 + is_one_table) - len(answered)) // (1 + is_one_table)
        if len(firsts) >= _SMALL
        else 0
    )
    sample = _across_strata(links, firsts[~np.isin(left[firsts], answered)])[: max(wanted, 0)]
    rest = doubtful[~np.isin(doubtful, sample)]
    if cluster is not None:
        return np.append(sample, cluster_questions(links, rest, cluster))
    return np.append(sample, _by_doubt(links, rest))


def _across_strata(links: Links, entries: np.ndarray) -> np.ndarray:
    """Each stratum gets answers by the square root of its size, so the confident matches are
    checked too.
    """
    strata = np.searchsorted(_STRATA, links.probability[entries], "right")
    order = np.lexsort((combined(links.right[entries], links.left[entries]), strata))
    turn = (rank_in_group(strata[order]) + 0.5) / np.sqrt(np.bincount(strata)[strata[order]])
    return np.asarray(entries[order[np.argsort(turn, kind="stable")]])


def _by_doubt(links: Links, entries: np.ndarray) -> np.ndarray:
    """An answer also settles part of the doubt of other rows with the same candidate, so one of
    those comes first.
    """
    probability, right = links.probability[entries], links.right[entries]
    doubt = probability * (1 - probability)
    order, turn = np.lexsort((-doubt, right)), np.empty(len(entries))
    turn[order] = rank_in_group(right[order])
    shared = group_sum(right, doubt, int(right.max(initial=0)) + 1)[right]
    return np.asarray(
        entries[np.argsort(-(doubt + (shared - doubt) / 2) / (1 + turn) ** 2, kind="stable")]
    )


def cluster_questions(links: Links, doubts: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """One of the `doubts` for each pair of clusters, by the pairs of rows that it may join."""
    ends = np.sort([cluster[links.left[doubts]], cluster[links.right[doubts]]], axis=0)
    stake = links.probability[doubts] * np.bincount(cluster)[ends].prod(axis=0)
    order = np.argsort(-stake, kind="stable")
    first = np.unique(ends[:, order], axis=1, return_index=True)[1]
    return np.asarray(doubts[order[np.sort(first)]])

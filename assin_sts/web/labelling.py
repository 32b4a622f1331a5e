"""From what a person does on the page to labels."""

from itertools import combinations, pairwise, product

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import MATCH, NONE
from assin_sts.matching.decide.verdicts import NO_PARTNER
from assin_sts.matching.labels.job_folder import Verdict
from assin_sts.matching.labels.labels import LabelledRow
from assin_sts.matching.output.outcome import Outcome
from assin_sts.web.schemas import PageAction

MOST_LABELS = 1000  # from one action
Said = dict[tuple[int, int], bool]


def verdicts_of(action: PageAction, outcome: Outcome) -> list[Verdict]:
    """The earlier labels that the action contradicts are taken back first."""
    (left, right), row, others = outcome.tables, action.row, action.others
    if not 0 <= row < len(left.rows) or not all(0 <= other < len(right.rows) for other in others):
        raise AssinError("page_is_stale")
    is_one_table, verdicts = outcome.cluster is not None, outcome.verdicts
    said = _about_group(action, outcome.cluster) if outcome.cluster is not None else {}
    if action.action in ("same", "different"):
        said = {
            (row, other): action.action == "same"
            for other in others
            if other != row or not is_one_table
        }
    ids = (
        edited_clusters(action, outcome.cluster, new_id=-1) if outcome.cluster is not None else None
    )
    shown = outcome.links.pairs.take(outcome.links.left == row)
    if action.action == "settle":  # exactly these bills, and none of the others that were proposed
        said = {(row, bill): False for bill in shown.right[shown["decision"] != NONE].tolist()}
        said |= {(row, bill): True for bill in others}
    booked = shown.right[shown["decision"] == MATCH].tolist()
    if action.action == "same" and outcome.settlement and set(others) <= set(booked):
        said = {(row, bill): True for bill in booked}  # the whole settlement that is shown
    if action.action == "no_partner" and not is_one_table:
        said = {(row, NO_PARTNER): False}
    pairs = list(zip(verdicts.left.tolist(), verdicts.right.tolist(), strict=True))
    is_replaced = np.array(
        [pair in said or (is_one_table and pair[::-1] in said) for pair in pairs], dtype=bool
    )
    is_own = verdicts.left == row
    if action.action in ("clear", "no_partner"):
        is_replaced |= is_own & (np.isin(verdicts.right, others) | (not others))
    elif ids is not None:  # the labels that the new groups contradict
        a, b = np.append(ids, 0)[np.array(verdicts[:2]).clip(max=len(ids))]
        is_named = (
            np.isin(a, ids[[row, *others]])
            | np.isin(b, ids[[row, *others]])
            | (np.minimum(a, b) < 0)
        )
        is_replaced |= is_named & (a * b != 0) & (verdicts.same != (a == b))
    elif action.action in ("same", "settle"):  # a payment may settle several bills
        is_replaced |= is_own & (
            (verdicts.right == NO_PARTNER) | (verdicts.same & (outcome.settlement is None))
        )
    # A label that another row with this text gave to it stays with that row, unless the action is
    # to clear it.
    sources = [verdicts.sources[n] for n in np.flatnonzero(is_replaced & ~verdicts.is_example)]
    own = LabelledRow.of(left, row)
    taken = {
        id(one): one
        for one in sources
        if is_one_table or action.action == "clear" or one.left == own
    }
    new = [
        (LabelledRow.of(left, i), None if j == NO_PARTNER else LabelledRow.of(right, j), same)
        for (i, j), same in said.items()
    ]
    return [*((one.left, one.right, None) for one in taken.values()), *new]


def edited_clusters(action: PageAction, cluster: np.ndarray, new_id: int) -> np.ndarray | None:
    """Each row's id after an edit of groups. It changes only the groups that it names.

    Joined groups take the oldest id, and the largest part of a group keeps its id. New ids count
    from `new_id`, away from 0.
    """
    ids, row = cluster.copy(), action.row
    members = np.flatnonzero(cluster == cluster[row])
    if action.action == "same":
        joined = cluster[[row, *action.others]]
        ids[np.isin(cluster, joined)] = joined.min()
    elif action.action == "dissolve":
        ids[members[1:]] = new_id + np.sign(new_id) * np.arange(len(members) - 1)
    elif action.action in ("take_out", "different"):
        chosen = np.isin(members, action.others)
        if action.action == "different" and chosen.any():
            chosen = members == row
        ids[members[chosen if 2 * chosen.sum() <= len(members) else ~chosen]] = new_id
    else:
        return None
    return ids


def _about_group(action: PageAction, cluster: np.ndarray) -> Said:
    """Rows that are taken out together stay together."""
    members = np.flatnonzero(cluster == cluster[action.row]).tolist()
    chosen = sorted(set(action.others) & set(members))
    size = {
        "take_out": len(chosen) * (len(members) - len(chosen)),
        "dissolve": len(members) * (len(members) - 1) // 2,
    }
    if size.get(action.action, 0) > MOST_LABELS:
        raise AssinError("page_group_too_large", limit=MOST_LABELS)
    if action.action == "take_out":
        return dict.fromkeys(
            product(chosen, sorted(set(members) - set(chosen))), False
        ) | dict.fromkeys(pairwise(chosen), True)
    return dict.fromkeys(combinations(members, 2), False) if action.action == "dissolve" else {}

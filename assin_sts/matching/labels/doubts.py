"""Labels that a person should look at again: those that cannot all hold, and those that the
evidence denies.
"""

import numpy as np
from scipy.sparse import csr_array

from assin_sts.matching.decide.links import Links
from assin_sts.matching.decide.verdicts import NO_PARTNER, UNLABELLED, Verdicts
from assin_sts.matching.pairs import OTHER_ROWS, PAST_ANSWERS, list_max

_DISBELIEVED = 5  # log odds against a label: about 150 to 1
_MOST_CHAINS = 100


def chains(verdicts: Verdicts, rows: int) -> list[list[int]]:
    """In one table: rows that labels join, from one row to another that a label keeps apart from
    it.
    """
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    left, right, same = verdicts[:3]
    is_own = (right != NO_PARTNER) & (np.maximum(left, right) < rows)
    joined, apart = is_own & same, is_own & ~same & (left < right)
    graph = csr_array((np.ones(joined.sum()), (left[joined], right[joined])), shape=(rows, rows))
    part = connected_components(graph, directed=False)[1]
    ends = [
        (a, b)
        for a, b in zip(left[apart].tolist(), right[apart].tolist(), strict=True)
        if part[a] == part[b]
    ]
    found = []
    for first, last in ends[:_MOST_CHAINS]:
        before, chain = breadth_first_order(graph, last, directed=False)[1], [first]
        while chain[-1] != last:
            chain.append(int(before[chain[-1]]))
        found.append(chain)
    return found


def disbelieved(links: Links) -> list[int]:
    """Left rows, the most doubtful first.

    The rows' own cells decide, and not what labels have taught.

    A confirmed partner is doubted only if another candidate is likely. Otherwise the label tells
    what the cells could not.
    """
    label, contributions = links.label, links.pairs.contributions
    if (label == UNLABELLED).all():
        return []
    own = links.pairs.log_odds - sum(
        contributions.get(name, 0) for name in (PAST_ANSWERS, OTHER_ROWS)
    )
    rival = list_max(links.left, np.where(label == 1, 0, own))
    has_partner = list_max(links.left, label == 1) > 0
    against = np.select(
        [(label == 1) & (rival > 0), (label == 0) & ~has_partner], [rival - own, own], 0
    )
    places = np.flatnonzero(against > _DISBELIEVED)
    return list(
        dict.fromkeys(links.left[places[np.argsort(-against[places], kind="stable")]].tolist())
    )

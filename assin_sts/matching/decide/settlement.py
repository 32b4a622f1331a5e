"""Settle a statement against open bills. The matcher says who paid, and the ledger says which of that payer's bills."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from assin_sts.errors import AssinError
from assin_sts.matching.candidates.index import Index
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.ledger import Claim, Ledger
from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links, with_probabilities
from assin_sts.matching.decide.partners import ranked
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.pairs import LEDGER, Pairs
from assin_sts.matching.schema.kinds.amount import AmountComparison
from assin_sts.matching.schema.kinds.base import Role
from assin_sts.matching.schema.kinds.date import DateComparison
from assin_sts.matching.schema.rows import ABSENT, Rows
from assin_sts.runtime.arrays import codes_of, group_any, group_sum, numbered, rank_in_group
from assin_sts.text.normalisation import fold, split_words

MOST_BILLS = 500  # of one payer, that a payment is compared with


class Settlement(NamedTuple):
    links: Links
    ledger: Ledger
    amount_columns: tuple[int, ...]  # of the right table


def amount_field(index: Index) -> str:
    found = [n for n, one in index.schema.comparisons.items() if isinstance(one, AmountComparison)]
    if not found:
        raise AssinError("settle_needs_amounts")
    return found[0]


def settle(pairs: Pairs, verdicts: Verdicts, policy: Policy, rows: Rows, index: Index) -> Settlement:
    pairs, field = ranked(pairs, verdicts, policy.scale, index.blocker.ranks), amount_field(index)
    label, comparison = pairs["label"], index.schema.comparisons[field]
    assert isinstance(comparison, AmountComparison)
    paid, billed = (_cents(side, field) for side in (rows, index.rows))
    is_allowed = (label != 0) & ~_ruled_out(pairs, index, field)
    payers, left, right = _payers(index), pairs.left, pairs.right
    belief = _payer_probability(pairs, payers[right], is_allowed)
    signs = rows.values[field]["sign"][left] * index.rows.values[field]["sign"][right]
    direction = comparison.direction or _usual_sign(signs[belief > 0.5], left[belief > 0.5])
    is_allowed &= signs * direction >= 0
    bill_signs = set(index.rows.values[field]["sign"][billed > 0].tolist())
    paid[[direction != 0 and sign * direction not in bill_signs for sign in rows.values[field]["sign"].tolist()]] = 0
    ledger = Ledger(paid, billed, lambda cents: int(comparison.limits(np.array([cents / 100]))[0, 1] * 100))

    turn, age = _order(rows, index), _order(index.rows, index)
    confirmed = np.flatnonzero(label == 1)
    for payment, own in _by_payment(confirmed[np.lexsort((age[right[confirmed]], turn[left[confirmed]]))], left):
        ledger.pay([payment], right[own].tolist())
    is_free = ~group_any(left[confirmed], len(rows))[left] & (paid[left] > 0) & (billed[right] > 0)
    chosen = np.flatnonzero(
        is_free & is_allowed & (belief >= max(policy.cutoffs.match, policy.min_precision or 0, 0.5001))
    )
    named, claims = _names_the_bill(pairs, index), dict[int, list[Claim]]()
    for payment, own in _by_payment(chosen[np.lexsort((age[right[chosen]], turn[left[chosen]]))], left):
        claim = Claim(payment, right[own].tolist(), right[own[named[own]]].tolist())
        claims.setdefault(int(payers[claim.bills[0]]), []).append(claim)
    for own_claims in claims.values():
        ledger.settle(own_claims)

    keys = list(zip(left.tolist(), right.tolist(), strict=True))
    is_noted = np.array([key in ledger.notes for key in keys], dtype=bool)
    is_match = np.array([key in ledger.settled for key in keys], dtype=bool)
    is_open = is_free & ~group_any(left[is_noted], len(rows))[left] & (label == UNLABELLED) & (ledger.balance[right] > 0)
    is_open &= np.maximum(pairs["probability"], belief * is_allowed) >= policy.cutoffs.review
    decision = np.select([is_match, is_noted | is_open], [MATCH, REVIEW], NONE)
    # The ledger has shown which bill it is, so only the doubt about the payer is left.
    pairs = pairs.adding({LEDGER: (logit(belief.clip(1e-9, 0.9999)) - pairs.log_odds) * is_match})
    pairs = with_probabilities(pairs, policy.scale, is_out=pairs["probability"] + is_match == 0)
    order = np.lexsort((age[right] * is_noted, -decision, left))
    pairs = pairs.with_columns({"decision": decision, "tied": pairs["tied"] & is_open}).take(order)
    is_shown = (rank_in_group(left) < policy.top) | is_noted[order] | verdicts.refuses(pairs)
    notes = {n: ledger.notes[keys[place]] for n, place in enumerate(order[is_shown].tolist()) if is_noted[place]}
    links = Links(pairs.take(is_shown), policy.cutoffs, policy.scale, notes)
    return Settlement(links, ledger, comparison.field.right)


def _cents(rows: Rows, field: str) -> np.ndarray:
    return np.asarray(
        np.nan_to_num(rows.values[field]["value"] * 100).round().clip(max=1e15) * ~rows.is_summary, dtype=np.int64
    )


def _order(rows: Rows, index: Index) -> np.ndarray:
    """Each row's place by its date. Without a date, a row that stands earlier in its file is the older one."""
    dates = [
        n for n, one in index.schema.comparisons.items() if isinstance(one, DateComparison) and not one.is_birth
    ]
    return np.argsort(np.argsort(rows.values[dates[0]]["value"], kind="stable")) if dates else np.arange(len(rows))


def _payers(index: Index) -> np.ndarray:
    """A number for each bill's payer: its name, and its document if that is compared."""
    rows = index.rows
    names = [" ".join(cells) for cells in zip(*(c.cells for c in rows.records.columns if c.field == 0), strict=True)]
    names = [" ".join(split_words(fold(name))) for name in names]
    documents = [
        one.content(rows.values[name], len(rows)).tolist()
        for name, one in index.schema.comparisons.items()
        if one.field.settings.get("family") == "document"
    ]
    keys = [
        (names[record] if record != ABSENT else "", *own)
        for record, *own in zip(rows.record.tolist(), *documents, strict=True)
    ]
    return numbered((key, rows.block[row]) if any(key) else row for row, key in enumerate(keys))


def _payer_probability(pairs: Pairs, payer: np.ndarray, is_allowed: np.ndarray) -> np.ndarray:
    """For each pair, the probability that its bill's payer made the payment: by the name, or by an amount that fits."""
    group = np.unique(codes_of(pairs.left, payer), return_inverse=True)[1]
    by_name, by_all = (
        group_sum(group, p * is_allowed, len(group))[group] for p in (pairs["identity"], pairs["probability"] * ~pairs["is_vetoed"])
    )
    claimed = group_sum(pairs.left, pairs["probability"] * ~pairs["is_vetoed"] * is_allowed, int(pairs.left.max(initial=0)) + 1)
    return np.asarray(by_all + (1 - claimed[pairs.left]).clip(0) * by_name)


def _ruled_out(pairs: Pairs, index: Index, amount: str) -> np.ndarray:
    """By a document that differs, or by a tolerance that the user gave for another column."""
    found = np.zeros(len(pairs.left), dtype=bool)
    for field, comparison in index.schema.comparisons.items():
        found |= np.array([*(level.vetoes and field != amount for level in comparison.levels), False])[
            pairs[f"{field}.level"]
        ]
    return found


def _names_the_bill(pairs: Pairs, index: Index) -> np.ndarray:
    """A code that is equal, such as an invoice's number. A document names the payer, and not the bill."""
    codes = [
        field
        for field, one in index.schema.comparisons.items()
        if one.role is Role.IDENTITY and not one.tells_namesakes_apart
    ]
    return np.asarray(np.any([np.zeros(len(pairs)), *(pairs[f"{name}.level"] == 0 for name in codes)], axis=0))


def _usual_sign(signs: np.ndarray, left: np.ndarray) -> int:
    """For tables with too few equal amounts to show it: the sign that most payments of known payers have."""
    return int(np.sign(signs[np.unique(left, return_index=True)[1]].sum()))


def _by_payment(places: np.ndarray, left: np.ndarray) -> list[tuple[int, np.ndarray]]:
    bounds = [*np.flatnonzero(np.diff(left[places], prepend=-1)).tolist(), len(places)]
    return [(int(left[places[start]]), places[start:end]) for start, end in pairwise(bounds)]

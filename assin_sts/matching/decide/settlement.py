"""Settle a statement against open bills.

The matcher says who paid, and the ledger says which bills.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.compare.rows import value_columns
from assin_sts.matching.decide.books import Books
from assin_sts.matching.decide.cutoffs import Policy
from assin_sts.matching.decide.ledger import Ledger
from assin_sts.matching.decide.links import MATCH, NONE, REVIEW, Links, with_probabilities
from assin_sts.matching.decide.partners import by_rank, ranked
from assin_sts.matching.decide.payers import claims_of, payer_probability, take_back_returns
from assin_sts.matching.decide.verdicts import UNLABELLED, Verdicts
from assin_sts.matching.pairs import AMOUNT, DATES, OTHER_WAYS, PAYER, REFERENCE, Pairs, list_sum
from assin_sts.matching.schema.rows import Rows
from assin_sts.messages import Message
from assin_sts.runtime.arrays import look_up, opens_group, rank_in_group
from assin_sts.runtime.notices import progress

_UNEXPLAINED = -3  # log odds of a bill whose amount fits the payment in no way


class Settlement(NamedTuple):
    links: Links
    ledger: Ledger
    books: Books


def settle(
    pairs: Pairs, verdicts: Verdicts, policy: Policy, books: Books, rows: Rows, index: Index
) -> Settlement:
    pairs = ranked(pairs, verdicts, policy.scale, index.blocker.ranks)
    pairs = pairs.with_columns({"payer": payer_probability(pairs, books, index)})
    may_be_shown = [
        pairs["rank"] < policy.top,
        pairs["payer"] >= policy.cutoffs.review,
        pairs["label"] != UNLABELLED,
        pairs[f"{books.amount}.level"] == 0,
    ]
    pairs = by_rank(pairs, np.any(may_be_shown, axis=0))
    known = _with_known_payers(pairs, policy)
    ledger = _open_ledger(books, known)
    claims = claims_of(known, verdicts, books, rows, index)
    take_back_returns(ledger, claims, rows.texts)
    with progress(None, "Settling", total=len(known), unit=" payments") as bar:
        for own in claims.values():
            ledger.settle(own, bar.update)
    noted = _noted_pairs(known, ledger, verdicts, rows, index)
    pairs = Pairs.joined([pairs.take(look_up(noted.codes, pairs.codes) < 0), noted])
    pairs = _decided(pairs, ledger, books, policy)
    is_shown = (rank_in_group(pairs.left) < policy.top) | pairs["is_noted"]
    pairs = pairs.take(is_shown | (pairs["label"] == 1) | verdicts.refuses(pairs))
    links = Links(pairs, policy.cutoffs, policy.scale, _notes(pairs, ledger, books))
    return Settlement(links, ledger, books)


def _with_known_payers(pairs: Pairs, policy: Policy) -> Pairs:
    """A pair of each such payment with one of its payer's bills."""
    is_confirmed = pairs["label"] == 1
    payer = np.where(list_sum(pairs.left, is_confirmed) > 0, is_confirmed, pairs["payer"])
    least = max(policy.cutoffs.match, policy.min_precision or 0)
    known = pairs.with_columns({"payer": payer}).take((payer >= least) & (payer > 0.5))
    return known.take(opens_group(known.left))


def _open_ledger(books: Books, known: Pairs) -> Ledger:
    """Most bills count as positive, and so do most payments of known payers."""
    paid, billed = books.payments.cents, books.bills.cents
    if np.sign(billed).sum() < 0:
        billed = -billed
    if np.sign(paid[known.left]) @ np.sign(billed[known.right]) < 0:
        paid = -paid
    return Ledger(paid.copy(), billed, (books.payments.day, books.bills.day), books.tolerance)


def _noted_pairs(
    known: Pairs, ledger: Ledger, verdicts: Verdicts, rows: Rows, index: Index
) -> Pairs:
    """The pairs that the ledger speaks of, with its evidence in place of the matcher's."""
    keys = sorted(ledger.entries)
    left, right = np.array(keys, dtype=int).reshape(-1, 2).T
    pairs = replace(known.take(np.asarray(np.searchsorted(known.left, left))), right=right)
    label, is_example = verdicts.of_pairs(left, right)
    columns = {
        "label": label,
        "is_example": is_example,
        "tied": np.zeros(len(keys), dtype=bool),
        "is_noted": np.ones(len(keys), dtype=bool),
        "is_booked": np.array([key in ledger.settled for key in keys], dtype=bool),
    }
    evidence = [ledger.entries[key].evidence or {AMOUNT: _UNEXPLAINED} for key in keys]
    terms = {
        name: np.array([one.get(name, 0) for one in evidence], dtype=float)
        for name in (AMOUNT, DATES, REFERENCE, OTHER_WAYS)
    }
    of_bills = np.sum(list(terms.values()), axis=0)
    both_are_right = pairs["payer"] * expit(of_bills)
    terms[PAYER] = logit(both_are_right.clip(1e-9, 1 - 1e-9)) - of_bills
    pairs = pairs.with_columns(value_columns(index, rows, pairs) | columns)
    return replace(pairs, contributions=terms)


def _decided(pairs: Pairs, ledger: Ledger, books: Books, policy: Policy) -> Pairs:
    left, right, is_noted = pairs.left, pairs.right, pairs["is_noted"]
    is_match = pairs["is_booked"] | (pairs["label"] == 1)
    is_done = list_sum(left, is_match) > 0
    pairs = with_probabilities(pairs, policy.scale, is_out=is_done & ~is_match)
    merit = np.maximum(pairs["probability"], pairs["payer"] * (list_sum(left, is_noted) == 0))
    # If no name says who paid, an equal amount is worth a question.
    is_nameless = pairs["text.is_silent"] | (list_sum(left, pairs.get("memory.decides")) > 0)
    is_likely = (merit >= policy.cutoffs.review) | (
        is_nameless & (pairs[f"{books.amount}.level"] == 0)
    )
    is_money = (ledger.paid[left] > 0) | books.payments.is_unread[left]
    is_owed = (ledger.balance[right] > 0) | books.bills.is_unread[right]
    is_open = is_likely & is_money & is_owed & ~is_done & (pairs["label"] == UNLABELLED)
    decision = np.select([is_match, is_noted | is_open], [MATCH, REVIEW], NONE)
    rank = np.where(is_match, books.bills.order[right], -pairs["probability"])
    pairs = pairs.with_columns({"decision": decision, "tied": pairs["tied"] & is_open})
    return pairs.take(np.lexsort((rank, ~is_noted, -decision, left)))


def _notes(pairs: Pairs, ledger: Ledger, books: Books) -> dict[int, Message]:
    notes = {}
    for place, key in enumerate(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)):
        payment, bill = key
        if key in ledger.entries:
            notes[place] = ledger.entries[key].note
        elif payment in ledger.returned:
            notes[place] = ledger.returned[payment]
        elif books.payments.is_excluded[payment]:
            notes[place] = Message("no_transaction")
        elif books.payments.is_unread[payment] or books.bills.is_unread[bill]:
            notes[place] = Message("amount_is_missing")
        elif books.bills.is_excluded[bill]:
            notes[place] = Message("bill_is_closed")
    return notes

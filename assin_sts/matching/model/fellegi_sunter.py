"""The contribution of each column but the main text, by Fellegi and Sunter's model.

A level of agreement adds log(m / u): its probability in true pairs, over that in other pairs. `u`
comes from how frequent the value is in the right table, and `m` from expectation maximisation, as
in Splink.
"""

from dataclasses import dataclass, replace

import numpy as np

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.compare.rows import TextState
from assin_sts.matching.model.prior import estimate_prior
from assin_sts.matching.pairs import (
    IMPOSSIBLE,
    MISSING,
    PRIOR,
    SURE,
    TEXT,
    Pairs,
    list_sum,
    lists_of,
    softmax,
)
from assin_sts.matching.schema.kinds import TEXT_KINDS
from assin_sts.matching.schema.kinds.base import Comparison, Role
from assin_sts.runtime.arrays import group_sum, opens_group

_ROUNDS = 8
_PRIOR_PAIRS = 8  # a prior counts as much as this many pairs
# The odds that a row with the right name is a namesake's, before the tables are seen. With no
# column that could show it, equal names are taken for one thing.
_NAMESAKE = 0.1
_UNSEEN_NAMESAKE = 0.005
# Of those, the share that agree in an attribute, before the tables are seen.
_AGREEING_NAMESAKES = 0.3
# The probability that the right payer is found, and yet this is another transaction.
_OTHER_TRANSACTION = 0.1
_OTHER_IN_ONE_LEDGER = 0.5
# The probability of a partner that the texts do not point to.
_MISLEADING_TEXT = 0.03
_NO_TEXT = 0.5
_RARELY_DIFFERS = 0.2  # a column whose values differ in fewer true pairs than this can veto a match
# An identifier names its row if so few other rows are expected to have it, even in a small table.
_UNIQUE, _FEW_ROWS = 0.05, 5
# Under both, two texts are about different things, and equal amounts and dates make no match.
_RELATED_PROBABILITY = 0.02
_RELATED_COVERAGE = 0.75
# Two values are synonyms if so many matches have them, and this share of the rows with such a
# candidate.
_SYNONYM_SEEDS, _SYNONYM_SHARE = 4, 0.15


@dataclass(frozen=True, eq=False)
class ColumnWeights:
    """For each comparison, an array with a number for each level."""

    m_probabilities: dict[str, np.ndarray]
    u_probabilities: dict[str, np.ndarray]  # among the other candidates, whose names are similar
    namesake: float  # the odds that a row with exactly the right name is a namesake's
    # The hashes of two values that stand for each other, as a brand and its maker do.
    synonyms: dict[str, np.ndarray]
    shift: float = 0.0  # of the prior, once the columns have shown how many rows have a partner

    @classmethod
    def fit(cls, index: Index, pairs: Pairs, prior: float) -> "ColumnWeights":
        """`prior` has the log odds that a left row has a partner."""
        comparisons, is_one_table = index.schema.comparisons, index.schema.is_one_table
        usual = cls(
            m_probabilities={
                name: np.array([one.m_probability for one in c.levels])
                for name, c in comparisons.items()
            },
            u_probabilities={
                name: _usual_u(comparison) for name, comparison in comparisons.items()
            },
            namesake=_namesake_odds(index, prior),
            synonyms={} if is_one_table else _synonyms(index, pairs),
        )
        pairs = usual._with_synonyms(pairs)
        lists = lists_of(pairs, is_one_table)
        has_same_cells = pairs["text.state"] == TextState.SAME_CELLS
        weights = usual
        for _ in range(_ROUNDS if comparisons and len(pairs) else 0):
            weighed = weights.weigh(index, pairs)
            probability = softmax(weighed.log_odds, lists)
            rival = np.sqrt(weighed["text.probability"]) * (1 - probability)
            # A catalogue repeats a name exactly, and its other columns then tell the rows apart. So
            # only a name that is typed in two ways shows how the columns of true duplicates differ.
            shown = probability * (~has_same_cells | weighed["is_identified"])
            m, u = {}, {}
            for name, comparison in comparisons.items():
                level = pairs[f"{name}.level"]
                true = shown if comparison.role is Role.ATTRIBUTE else probability
                m[name] = _shares(level, true, usual.m_probabilities[name])
                u[name] = _shares(level, rival, usual.u_probabilities[name])
            unshifted = weighed.log_odds - prior - weights.shift
            shift = (
                0 if is_one_table else estimate_prior(unshifted, pairs.left, is_one_table) - prior
            )
            weights = replace(weights, m_probabilities=m, u_probabilities=u, shift=shift)
            if is_one_table and usual.namesake > _UNSEEN_NAMESAKE:
                same = weighed["identity"][has_same_cells]
                namesake = ((1 - same).sum() + _PRIOR_PAIRS * _NAMESAKE) / (
                    same.sum() + _PRIOR_PAIRS
                )
                weights = replace(weights, namesake=float(namesake))
        return weights

    def weigh(self, index: Index, pairs: Pairs) -> Pairs:
        """The name and the identifiers say whom a row is about. Amounts and dates then say which of
        that person's rows it is.

        It also adds the columns "identity", the probability of the first step, and "is_vetoed".
        """
        comparisons = index.schema.comparisons
        lists = lists_of(pairs, index.schema.is_one_table)
        rows = index.blocker.block_sizes[pairs.right]
        pairs = self._with_namesakes(index, self._with_synonyms(pairs), lists).adding(
            {PRIOR: np.full(len(pairs), self.shift)}
        )
        by_text = pairs.log_odds
        elsewhere = np.full(len(pairs), -SURE)
        if comparisons:
            elsewhere = np.log(
                np.where(pairs["text.is_silent"], _NO_TEXT / (1 - _NO_TEXT), _MISLEADING_TEXT)
                / rows
            )
        pairs = pairs.adding({TEXT: np.logaddexp(by_text, elsewhere) - by_text})
        ratios = {name: self._log_ratio(index, pairs, name) for name, one in comparisons.items()}
        roles = {
            role: [name for name, one in comparisons.items() if one.role is role] for role in Role
        }
        ratios |= self._strongest_contact(pairs, roles[Role.CONTACT], by_text - elsewhere, rows)
        details = {name: ratios.pop(name) for name in roles[Role.DETAIL]}
        pairs = pairs.adding(ratios)
        is_identified = np.zeros(len(pairs), dtype=bool)
        for name in roles[Role.IDENTITY]:
            is_identified |= (ratios[name] > 0) & (
                pairs[f"{name}.u"] * rows.clip(_FEW_ROWS) < _UNIQUE
            )
        pairs = pairs.with_columns(
            {
                "text.probability": softmax(by_text, lists),
                "identity": softmax(pairs.log_odds, lists),
                "is_identified": is_identified,
            }
        )
        if details:
            pairs = pairs.adding(_same_transaction(index, pairs, list(details), lists)).adding(
                details
            )
        is_contradicted = self._contradictions(index, pairs)
        is_vetoed = is_contradicted | (~_are_related(pairs) if comparisons else False)
        return pairs.with_columns({"is_contradicted": is_contradicted, "is_vetoed": is_vetoed})

    def _with_synonyms(self, pairs: Pairs) -> Pairs:
        """They get the second level of agreement, and a gap of 1 for the reason to tell them by."""
        for name, known in self.synonyms.items():
            is_known = np.isin(pairs[f"{name}.values"], known)
            level = np.where(is_known, np.int8(1), pairs[f"{name}.level"])
            pairs = pairs.with_columns({f"{name}.level": level, f"{name}.gap": 1.0 * is_known})
        return pairs

    def _with_namesakes(self, index: Index, pairs: Pairs, lists: np.ndarray) -> Pairs:
        """However well a name agrees, it may be a namesake's.

        That bounds the odds that it gives.
        """
        state = pairs["text.state"]
        text = np.where(state == TextState.COMPARED, 0.0, IMPOSSIBLE)
        text = np.where(state >= TextState.SAME_WORDS, SURE - pairs.log_odds, text)
        namesake = np.full(len(pairs), self.namesake)
        if index.schema.is_one_table:
            namesake[state != TextState.SAME_CELLS] = min(self.namesake, _NAMESAKE)
        pairs = pairs.adding({PRIOR: np.zeros(len(pairs)), TEXT: text})
        odds = list_sum(lists, np.exp(pairs.log_odds.clip(max=-IMPOSSIBLE)))
        return pairs.adding({TEXT: -np.log1p(namesake * odds)})

    def _log_ratio(self, index: Index, pairs: Pairs, name: str) -> np.ndarray:
        comparison = index.schema.comparisons[name]
        level, u = pairs[f"{name}.level"], pairs[f"{name}.u"]
        if comparison.role is Role.ATTRIBUTE:
            # Similar names often have one town, or one maker. But of the right rows that share a
            # name, only one has the left row's.
            is_shared = ~comparison.differs(level) & (not index.schema.is_one_table)
            sharing = np.where(is_shared, index.blocker.copies[index.rows.record[pairs.right]], 1)
            u = np.maximum(u, self.u_probabilities[name][level] / sharing.clip(1))
        return np.where(level == MISSING, 0, np.log(self.m_probabilities[name][level] / u))

    def _strongest_contact(
        self, pairs: Pairs, names: list[str], text_lead: np.ndarray, rows: np.ndarray
    ) -> dict[str, np.ndarray]:
        """A household shares its telephone, e-mail and CEP at once, so only the strongest one
        counts.

        A relative has a similar name. So a shared value says less, the more the texts already
        agree.
        """
        ratios = []
        for name in names:
            level, related_u = pairs[f"{name}.level"], pairs[f"{name}.related_u"]
            stranger_u = np.minimum(pairs[f"{name}.u"] + related_u / rows, 1)
            mixed = np.logaddexp(text_lead - np.log(related_u), -np.log(stranger_u)) - np.logaddexp(
                text_lead, 0
            )
            ratios.append(
                np.where(
                    level == MISSING, -np.inf, np.log(self.m_probabilities[name][level]) + mixed
                )
            )
        strongest = np.argmax(ratios, axis=0) if names else 0
        return {
            name: np.where((strongest == place) & np.isfinite(ratios[place]), ratios[place], 0)
            for place, name in enumerate(names)
        }

    def _contradictions(self, index: Index, pairs: Pairs) -> np.ndarray:
        """The columns count as independent, so many weak agreements could outweigh a decisive
        difference.
        """
        comparisons = index.schema.comparisons
        vetoed = pairs.get("meaning.conflict") > 0
        contacts = [
            pairs.contributions[name]
            for name, one in comparisons.items()
            if one.role is Role.CONTACT
        ]
        shares_contact = sum(contacts, np.zeros(len(pairs))) > 0
        for name, comparison in comparisons.items():
            level = pairs[f"{name}.level"]
            vetoed |= comparison.vetoes(level)
            differing = comparison.differs(np.arange(len(comparison.levels)))
            if (
                comparison.can_veto
                and self.m_probabilities[name][differing].sum() < _RARELY_DIFFERS
            ):
                is_excused = pairs["is_identified"] & (comparison.role is Role.ATTRIBUTE)
                # One place is written in many ways. A father and a son share a telephone, though.
                is_excused |= shares_contact & (comparison.kind in TEXT_KINDS)
                vetoed |= comparison.differs(level) & (pairs.contributions[name] < 0) & ~is_excused
        return np.asarray(vetoed)


def _are_related(pairs: Pairs) -> np.ndarray:
    """Whether the texts allow a match. Equal amounts and dates do not make two names one."""
    may_agree = (pairs["text.probability"] > _RELATED_PROBABILITY) | (
        pairs.get("text.coverage") > _RELATED_COVERAGE
    )
    conflicts = pairs["text.conflict"] != MISSING if "text.conflict" in pairs.columns else False
    signs = [
        np.where(conflicts, pairs["text.probability"] > 0.5, may_agree),
        pairs["text.state"] > TextState.COMPARED,
        pairs.get("memory.is_recalled") > 0,
        pairs["text.is_silent"],
        pairs["is_identified"],
    ]
    return np.asarray(np.any(signs, axis=0))


def _same_transaction(
    index: Index, pairs: Pairs, details: list[str], lists: np.ndarray
) -> dict[str, np.ndarray]:
    """The payer's transaction may be none of the candidates.

    That bounds the odds that a name gives.

    One payer's transactions often have one amount, as rents do. That bounds what the amount adds.
    """
    is_ledger = index.schema.is_one_table and any(
        one.kind == "amount" for one in index.schema.values
    )
    is_known = {name: pairs[f"{name}.level"] != MISSING for name in details}
    other = (_OTHER_IN_ONE_LEDGER if is_ledger else _OTHER_TRANSACTION) * np.any(
        list(is_known.values()), axis=0
    )
    rival = np.exp(pairs.log_odds.clip(max=-IMPOSSIBLE)) * other
    bound = np.log1p(list_sum(lists, rival))
    changes = {TEXT: np.log1p(-other) - bound}
    for name in details:
        rival = rival * np.where(is_known[name], pairs[f"{name}.related_u"] / pairs[f"{name}.u"], 1)
        earlier, bound = bound, np.log1p(list_sum(lists, rival))
        changes[name] = earlier - bound
    return changes


def _synonyms(index: Index, pairs: Pairs) -> dict[str, np.ndarray]:
    """Two values that recur in the rows whose texts match, where that column mostly agrees."""
    found = {}
    by_text = np.where(pairs["text.state"] >= TextState.COMPARED, pairs.log_odds, IMPOSSIBLE)
    probability = softmax(by_text, pairs.left)
    for name, comparison in index.schema.comparisons.items():
        if f"{name}.values" in pairs.columns:
            differs = comparison.differs(pairs[f"{name}.level"])
            agreeing = list_sum(pairs.left, probability * ~differs)
            is_seed = differs & (probability > 0.5) & (agreeing < _RELATED_PROBABILITY)
            values, place = np.unique(pairs[f"{name}.values"], return_inverse=True)
            seeds = np.bincount(place[is_seed], minlength=len(values))
            rows = np.bincount(np.unique([place, pairs.left], axis=1)[0], minlength=len(values))
            if probability @ ~differs > probability @ differs:
                found[name] = values[(seeds >= _SYNONYM_SEEDS) & (seeds > _SYNONYM_SHARE * rows)]
    return found


def _usual_u(comparison: Comparison) -> np.ndarray:
    differs = np.array([level.differs for level in comparison.levels])
    return np.where(
        differs, (1 - _AGREEING_NAMESAKES) / differs.sum(), _AGREEING_NAMESAKES / (~differs).sum()
    )


def _namesake_odds(index: Index, prior: float) -> float:
    """Between two tables: a row's partner is missing, and the right table has another with its
    name.
    """
    comparisons, rows = index.schema.comparisons, index.rows
    if index.schema.is_one_table:
        return (
            _NAMESAKE
            if any(one.role is not Role.DETAIL for one in comparisons.values())
            else _UNSEEN_NAMESAKE
        )
    attributes = [
        one.content(rows.values[name], len(rows))
        for name, one in comparisons.items()
        if one.role is Role.ATTRIBUTE
    ]
    if not attributes:
        return 0.0
    things = np.unique([rows.record, *attributes], axis=1)[0]
    is_first = opens_group(things)
    repeated = (~is_first | ~np.roll(is_first, -1)).sum()
    share = (repeated + _PRIOR_PAIRS * _NAMESAKE) / (len(things) + _PRIOR_PAIRS)
    return float(share * np.exp(-prior))


def _shares(level: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    known = level != MISSING
    counts = group_sum(level[known], weights[known], len(prior)) + _PRIOR_PAIRS * prior
    return np.asarray(counts / counts.sum())

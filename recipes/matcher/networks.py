"""Train the matcher's two networks."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.matching.compare.term_statistics import TermStatistics
from assin_sts.matching.compare.texts import ComparedPairs
from assin_sts.matching.model.network import ListNetwork
from assin_sts.matching.model.prior import as_prior, seed_probabilities
from assin_sts.matching.pairs import Columns
from assin_sts.runtime.arrays import opens_group, rank_in_group
from assin_sts.runtime.notices import progress
from recipes.matcher.generated import generated_tables, retyped_table
from recipes.matcher.labelled import LabelledTables, compare
from recipes.matcher.listwise import DEPTH, Lists, fit_network
from recipes.matcher.real import TASKS, read_paraphrases, read_task, real_tables

# How often training draws from each source. Each other real task has 1.
_SOURCE_WEIGHTS = {
    "generated": 3.0,
    "twins": 2.5,
    "catalogues": 1.0,
    "statements": 0.25,
    "claims": 1.5,
    "forms": 0.5,
    "nomenclatures": 2.0,
    "companies": 1.5,
    "occupations": 2.0,
    "invoices": 1.5,
    "wikipedia": 2.5,
    "assin": 0.3,
    "careless": 0.4,
    "suppliers": 1.5,
}
_RETYPED_WEIGHT = 0.15  # of each task's right table against its own rows, rewritten by a program
# The first pass learns from these sources alone. So it has seen none of the real tasks on which the
# second pass learns to use it, just as it has not seen a user's tables.
_GENERAL = (
    "generated",
    "twins",
    "catalogues",
    "statements",
    "claims",
    "forms",
    "nomenclatures",
    "wikipedia",
)


class Size(NamedTuple):
    share_of_tables: float = 1.0
    first_steps: int = 6000
    second_steps: int = 12_000


class Examples(NamedTuple):
    """One table's lists of candidates. Each array has a row for each candidate."""

    source: str
    is_self_join: bool
    inputs: list[str]
    features: np.ndarray
    is_partner: np.ndarray
    left: np.ndarray

    def rated_by(self, network: ListNetwork) -> np.ndarray:
        columns = dict(zip(self.inputs, self.features.T, strict=True))
        return network.rate(columns, self.left)[:, int(self.is_self_join)]


def labelled_tables(folder: Path | None, seed: int, share: float) -> Iterator[LabelledTables]:
    """With no folder of real tasks, the generated tables alone."""
    yield from generated_tables(draw := random.Random(seed), share)
    if not folder:
        return
    yield from real_tables(folder, draw)
    for name in TASKS:
        task = read_task(folder, name)
        yield from (retyped_table(draw, task, size) for size in (300, 300, 300, 30, 30))
    sentences = read_paraphrases("assin1")
    phrases = [
        ((" ".join(cells[0].split()[: draw.randint(6, 14)]),), thing)
        for cells, thing in sentences.right or []
    ]
    for size in (700, 700, 300, 100):
        careless = retyped_table(draw, replace(sentences, right=list(phrases)), size, careless=True)
        yield replace(careless, source="careless")


def _examples(
    source: str,
    chunks: list[ComparedPairs],
    is_partner: np.ndarray,
    columns: list[Columns],
    merit: np.ndarray,
) -> Examples:
    """Each list keeps its partners, and the other candidates that have the highest `merit`."""
    left = np.concatenate([chunk.candidates.left for chunk in chunks])
    order = np.lexsort((-merit, ~is_partner, left))
    kept = np.sort(order[rank_in_group(left[order]) < DEPTH])
    features = np.vstack([np.array(list(one.values()), dtype=np.float32).T for one in columns])
    return Examples(
        source=source,
        is_self_join=chunks[0].tables.is_self_join,
        inputs=list(columns[0]),
        features=features[kept].astype(np.float16),
        is_partner=is_partner[kept],
        left=left[kept],
    )


def _first_pass_examples(
    source: str, chunks: list[ComparedPairs], is_partner: np.ndarray
) -> Examples:
    nearness = np.concatenate([chunk.candidates["nearness"] for chunk in chunks])
    return _examples(source, chunks, is_partner, [chunk.columns for chunk in chunks], nearness)


def _second_pass_examples(
    source: str, chunks: list[ComparedPairs], is_partner: np.ndarray, first_pass: ListNetwork
) -> Examples:
    is_self_join = chunks[0].tables.is_self_join
    left = np.concatenate([chunk.candidates.left for chunk in chunks])
    rated = np.vstack([first_pass.rate(chunk.columns, chunk.lists) for chunk in chunks])
    log_odds = rated[:, int(is_self_join)]
    statistics = TermStatistics.fit(chunks, seed_probabilities(log_odds, left, is_self_join))
    columns = [chunk.columns | statistics.columns(chunk) for chunk in chunks]
    return _examples(source, chunks, is_partner, columns, log_odds)


def prepare(folder: Path | None, size: Size, seed: int = 0) -> tuple[ListNetwork, list[Examples]]:
    """Train the first pass, and give what the second pass learns from."""
    tables = list(labelled_tables(folder, seed, size.share_of_tables))

    def compared(is_general: bool) -> Iterator[tuple[str, list[ComparedPairs], np.ndarray]]:
        chosen = [one for one in tables if (one.source in _GENERAL) == is_general]
        for one in progress(chosen, "Comparing", unit=" tables"):
            chunks, is_partner = compare(one)
            if len(is_partner):
                yield one.source, chunks, is_partner

    general = list(compared(is_general=True))
    first_pass = train([_first_pass_examples(*one) for one in general], size.first_steps)
    examples = [_second_pass_examples(*general.pop(), first_pass) for _ in range(len(general))]
    examples += [_second_pass_examples(*one, first_pass) for one in compared(is_general=False)]
    return first_pass, examples


def _interest(examples: Examples, starts: np.ndarray) -> np.ndarray:
    """Easy lists are drawn less often. That depends on the features alone, so it adds no bias."""
    identical, spelling = (
        np.maximum.reduceat(examples.features[:, examples.inputs.index(name)], starts)
        for name in ("identical", "by_spelling")
    )
    return np.select(
        [(identical > 0) & (not examples.is_self_join), spelling < 0.25], [0.2, 0.4], 1
    )


def table_weights(examples: Sequence[Examples]) -> list[float]:
    """The weight of each table's lists. A table counts as the square root of its size."""
    roots = [opens_group(one.left).sum() ** 0.5 for one in examples]
    totals: dict[str, float] = defaultdict(float)
    for one, root in zip(examples, roots, strict=True):
        totals[one.source] += root
    shares = {
        name: _RETYPED_WEIGHT if name.endswith("retyped") else _SOURCE_WEIGHTS.get(name, 1)
        for name in totals
    }
    return [
        shares[one.source] / totals[one.source] / root
        for one, root in zip(examples, roots, strict=True)
    ]


def train(
    examples: Sequence[Examples], steps: int, without: Collection[str] = (), seed: int = 0
) -> ListNetwork:
    """`without` names tasks to leave out."""
    kept = [one for one in examples if one.source.split()[0] not in without]
    weights, priors, competes = [], [], []
    for one, weight in zip(kept, table_weights(kept), strict=True):
        starts = np.flatnonzero(opens_group(one.left))
        has_partner = np.maximum.reduceat(one.is_partner, starts)
        weights.append(weight * _interest(one, starts))
        # The network is told each table's share of partners, so it learns what holds at any share.
        # A list's own answer is left out of that share.
        priors.append(as_prior(has_partner.sum() - has_partner, len(starts) - 1))
        competes.append(np.full(len(starts), not one.is_self_join))
    lists = Lists(
        features=np.vstack([one.features for one in kept]),
        is_partner=np.concatenate([one.is_partner for one in kept]),
        starts=np.flatnonzero(np.concatenate([*(opens_group(one.left) for one in kept), [True]])),
        sampling_weight=np.concatenate(weights) / np.concatenate(weights).sum(),
        competes=np.concatenate(competes),
        prior=np.concatenate(priors),
    )
    return ListNetwork(kept[0].inputs, fit_network(lists, steps, seed))

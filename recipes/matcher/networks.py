"""Train the matcher's two networks."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.matching.scoring.network import ListNetwork
from assin_sts.matching.scoring.pair_features import Columns
from assin_sts.matching.scoring.term_statistics import TermStatistics
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import progress
from recipes.matcher.generated import generated_tables, retyped_table
from recipes.matcher.labelled import ComparedTables, LabelledTables
from recipes.matcher.listwise import Lists, fit_network
from recipes.matcher.real import TASKS, read_paraphrases, read_task, real_tables

# How often training draws from each source. Each other real task has 1, and each rewritten one a tenth.
_SOURCE_WEIGHTS = {
    "generated": 3.5,
    "twins": 2.5,
    "catalogues": 0.8,
    "statements": 0.25,
    "claims": 2.0,
    "companies": 1.5,
    "occupations": 2.0,
    "invoices": 1.5,
    "wikipedia": 1.5,
    "assin": 0.3,
    "careless": 0.4,
    "suppliers": 1.5,
}
_RETYPED_WEIGHT = 0.1
# The first pass learns from these sources alone. So it has seen none of the real tasks on which the second pass learns
# to use it, just as it has not seen a user's tables.
_GENERAL = ("generated", "twins", "catalogues", "statements", "claims", "wikipedia")


class Size(NamedTuple):
    share_of_tables: float = 1.0
    first_steps: int = 4000
    second_steps: int = 16_000


class Examples(NamedTuple):
    source: str
    inputs: list[str]
    features: np.ndarray
    is_partner: np.ndarray
    left: np.ndarray
    is_self_join: bool


def labelled_tables(folder: Path | None, seed: int, share: float) -> Iterator[LabelledTables]:
    """With no folder of real tasks, the generated tables alone."""
    yield from generated_tables(draw := random.Random(seed), share)
    if not folder:
        return
    yield from real_tables(folder, draw)
    for name in TASKS:
        task = read_task(folder, name)
        yield from (retyped_table(draw, task, size) for size in (300, 300, 30))
    sentences = read_paraphrases("assin1")
    phrases = [((" ".join(cells[0].split()[: draw.randint(6, 14)]),), thing) for cells, thing in sentences.right or []]
    for size in (1000, 1000, 100):
        careless = retyped_table(draw, replace(sentences, right=list(phrases)), size, careless=True)
        yield replace(careless, source="careless")


def _examples(source: str, compared: ComparedTables, chunks: list[Columns]) -> Examples:
    features = np.vstack([np.array(list(columns.values()), dtype=np.float32).T for columns in chunks])
    left, right = compared.candidates[:2]
    is_partner = compared.are_partners(left, right)
    return Examples(source, list(chunks[0]), features.astype(np.float16), is_partner, left, compared.is_self_join)


def _second_pass_examples(source: str, compared: ComparedTables, first_pass: ListNetwork) -> Examples:
    statistics = TermStatistics.fit(compared.chunks, first_pass)
    return _examples(source, compared, [chunk.columns | statistics.columns(chunk) for chunk in compared.chunks])


def prepare(folder: Path | None, size: Size, seed: int = 0) -> tuple[ListNetwork, list[Examples]]:
    """Train the first pass, and give what the second pass learns from."""
    tables = list(labelled_tables(folder, seed, size.share_of_tables))
    wanted = progress([one for one in tables if one.source in _GENERAL], "Comparing", unit=" tables")
    general = [(one.source, found) for one in wanted if len((found := ComparedTables(one).light()).candidates.left)]
    first = [_examples(source, found, [chunk.columns for chunk in found.chunks]) for source, found in general]
    first_pass = train(first, size.first_steps)
    examples = [_second_pass_examples(*general.pop(), first_pass) for _ in range(len(general))]
    for one in progress([one for one in tables if one.source not in _GENERAL], "Comparing", unit=" tables"):
        examples.append(_second_pass_examples(one.source, ComparedTables(one), first_pass))
    return first_pass, examples


def _interest(examples: Examples, opens: np.ndarray) -> np.ndarray:
    """Easy lists are drawn less often. That depends on the features alone, so it does not bias the probabilities."""
    identical, spelling = (
        np.maximum.reduceat(examples.features[:, examples.inputs.index(name)], np.flatnonzero(opens))
        for name in ("identical", "by_spelling")
    )
    return np.where((identical > 0) & (not examples.is_self_join), 0.2, np.where(spelling < 0.25, 0.4, 1))


def train(examples: Sequence[Examples], steps: int, without: Collection[str] = (), seed: int = 0) -> ListNetwork:
    """`without` names tasks to leave out."""
    kept = [one for one in examples if one.source.split()[0] not in without]
    opens = [opens_group(one.left) for one in kept]
    # A table counts as the square root of its size, so that small tables are learned too.
    totals: dict[str, float] = defaultdict(float)
    for one, lists in zip(kept, opens, strict=True):
        totals[one.source] += lists.sum() ** 0.5
    sampling_weights, competes = [], []
    for one, lists in zip(kept, opens, strict=True):
        weight = _RETYPED_WEIGHT if one.source.endswith("retyped") else _SOURCE_WEIGHTS.get(one.source, 1)
        sampling_weights.append(_interest(one, lists) * weight / totals[one.source] / lists.sum() ** 0.5)
        competes.append(np.full(lists.sum(), not one.is_self_join))
    sampling_weight = np.concatenate(sampling_weights)
    lists_of_all = Lists(
        np.vstack([one.features for one in kept]),
        np.concatenate([one.is_partner for one in kept]),
        np.flatnonzero(np.concatenate([*opens, [True]])),
        sampling_weight / sampling_weight.sum(),
        np.concatenate(competes),
    )
    return ListNetwork(kept[0].inputs, fit_network(lists_of_all, steps, seed))

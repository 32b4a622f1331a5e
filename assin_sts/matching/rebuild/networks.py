"""Train the matcher's two networks."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assin_sts.matching.rebuild.generated import generated_tables, retyped_table
from assin_sts.matching.rebuild.labelled import ComparedTables, LabelledTables
from assin_sts.matching.rebuild.real import TASKS, read_paraphrases, read_task, real_tables
from assin_sts.matching.texts.network import ListNetwork
from assin_sts.matching.texts.pair_features import as_matrix
from assin_sts.matching.texts.shipped import WordTable
from assin_sts.matching.texts.table_fit import fit_tables
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import progress
from assin_sts.training.listwise import Lists, fit_network

# How often training draws from each source. Each real task has 1, and each rewritten one a tenth.
_SOURCE_WEIGHTS = {
    "generated": 3.5,
    "wikipedia": 1.5,
    "assin": 0.3,
    "careless": 0.4,
    "companies": 0.5,
    "suppliers": 1.5,
}
_RETYPED_WEIGHT = 0.1
# The first pass learns from these sources alone. So it has seen none of the real tasks on which the second pass learns
# to use it, just as it has not seen a user's tables.
_GENERAL = ("generated", "wikipedia")
_FIRST_STEPS, SECOND_STEPS = 2000, 5000


class Examples(NamedTuple):
    source: str
    features: np.ndarray
    is_partner: np.ndarray
    left: np.ndarray
    is_self_join: bool


def labelled_tables(folder: Path, seed: int) -> Iterator[LabelledTables]:
    draw = random.Random(seed)
    yield from real_tables(folder, draw)
    yield from generated_tables(draw)
    for name in TASKS:
        task = read_task(folder, name)
        yield from (retyped_table(draw, task, size) for size in (300, 300, 30))
    sentences = read_paraphrases("assin1")
    phrases = [((" ".join(cells[0].split()[: draw.randint(6, 14)]),), thing) for cells, thing in sentences.right or []]
    for size in (1000, 1000, 100):
        yield replace(
            retyped_table(draw, replace(sentences, right=list(phrases)), size, careless=True), source="careless"
        )


def _examples(source: str, compared: ComparedTables, features: np.ndarray) -> Examples:
    lists = compared.candidates.left
    return Examples(source, features.astype(np.float16), compared.is_partner, lists, compared.tables.is_self_join)


def second_pass_examples(source: str, compared: ComparedTables, first_pass: ListNetwork) -> Examples:
    fit = fit_tables(compared.chunks, first_pass)
    fitted = np.vstack([as_matrix(fit.columns(chunk)) for chunk in compared.chunks])
    return _examples(source, compared, np.hstack([compared.features, fitted]))


def prepare(folder: Path, words: WordTable, seed: int = 0) -> tuple[ListNetwork, list[Examples]]:
    """Train the first pass, and give what the second pass learns from."""
    tables = list(labelled_tables(folder, seed))
    general = [(one.source, ComparedTables(one, words)) for one in tables if one.source in _GENERAL]
    general = [(source, compared) for source, compared in general if compared.chunks]
    first_pass = train([_examples(source, compared, compared.features) for source, compared in general], _FIRST_STEPS)
    examples = [second_pass_examples(source, compared, first_pass) for source, compared in general]
    for one in progress([one for one in tables if one.source not in _GENERAL], "Comparing", unit=" tables"):
        examples.append(second_pass_examples(one.source, ComparedTables(one, words), first_pass))
    return first_pass, examples


def train(examples: Sequence[Examples], steps: int, without: Collection[str] = (), seed: int = 0) -> ListNetwork:
    """`without` names tasks to leave out."""
    kept = [one for one in examples if one.source.split()[0] not in without]
    opens = [opens_group(one.left) for one in kept]
    # A table counts as the square root of its size, so that small tables are learned too.
    totals: dict[str, float] = defaultdict(float)
    for one, lists in zip(kept, opens, strict=True):
        totals[one.source] += lists.sum() ** 0.5
    chances, competes = [], []
    for one, lists in zip(kept, opens, strict=True):
        weight = _RETYPED_WEIGHT if one.source.endswith("retyped") else _SOURCE_WEIGHTS.get(one.source, 1)
        chances.append(np.full(lists.sum(), weight / totals[one.source] / lists.sum() ** 0.5))
        competes.append(np.full(lists.sum(), not one.is_self_join))
    chance = np.concatenate(chances)
    lists_of_all = Lists(
        np.vstack([one.features for one in kept]),
        np.concatenate([one.is_partner for one in kept]),
        np.flatnonzero(np.concatenate([*opens, [True]])),
        chance / chance.sum(),
        np.concatenate(competes),
    )
    return ListNetwork(fit_network(lists_of_all, steps, seed))

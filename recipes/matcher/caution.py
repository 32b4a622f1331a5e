"""Fit the cautious figure, by a quantile regression on tables that training has not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import linprog
from sklearn.metrics.cluster import pair_confusion_matrix

from assin_sts.matching.decide.links import MATCH
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.model.caution import caution_inputs
from assin_sts.matching.model.shipped import Coefficients, mode_name
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.notices import held_back
from assin_sts.tables import Cell, Table
from assin_sts.workflows.dedupe import DedupeOptions, dedupe
from assin_sts.workflows.match import MatchOptions, match
from recipes.matcher.labelled import Entry, LabelledTables

_QUANTILE = 0.9  # the figure holds on nine tables in ten
# The shares of a table's matches, the surest first, that a higher cut-off would keep.
_KEPT = (1, 1, 0.75, 0.4)
_SCORES = (4.5, 4.5, 4.75, 4.9)  # the same for clusters, as cut-offs
_FULL_WEIGHT = 100  # matches; a table with fewer counts less
# Left rows: of any table, and of one that is also run with examples.
_FEWEST_ROWS, _WITH_EXAMPLES = 5, 700
Case = tuple[dict[str, float], float, float]  # the inputs, the share of wrong matches, and a weight


def _table(entries: list[Entry]) -> Table:
    header = [f"text {n}" for n in range(len(entries[0][0]))]
    return Table(header, [list(cells) for cells, _ in entries], lines=list(range(len(entries))))


def _examples(entries: list[Entry], right: list[Entry]) -> Table:
    """Each with the first right row of its thing, or with empty cells."""
    partners, width = {thing: cells for cells, thing in reversed(right)}, len(right[0][0])
    header = [f"left_text {n}" for n in range(len(entries[0][0]))] + [
        f"right_text {n}" for n in range(width)
    ]
    rows: list[list[Cell]] = [
        [*cells, *partners.get(thing, [""] * width)] for cells, thing in entries
    ]
    return Table(header, rows, lines=list(range(len(rows))))


def _cases_of_clusters(table: LabelledTables, networks: str) -> Iterator[Case]:
    """The precision is over pairs of rows."""
    run = dedupe([_table(table.left)], DedupeOptions(networks=networks)).run
    things = [thing for _, thing in table.left]
    for score in _SCORES:
        outcome = replace(run, options=replace(run.options, match_at=score)).resolve([])
        matches, others = outcome.links.free_firsts()
        if len(matches):
            (_, _), (wrong, right) = pair_confusion_matrix(outcome.cluster, things)
            own = {name: float(one[-1]) for name, one in caution_inputs(matches, others).items()}
            yield own, wrong / (wrong + right), min(len(matches) / _FULL_WEIGHT, 1) ** 0.5


def cases_of(table: LabelledTables, networks: str, with_examples: bool = False) -> Iterator[Case]:
    """`with_examples` gives the second half of the left rows as past answers."""
    half, examples = len(table.left) // 2, []
    if with_examples and table.right:
        examples, table = (
            [_examples(table.left[half:], table.right)],
            replace(table, left=table.left[:half]),
        )
    with held_back():
        if table.right:
            options = MatchOptions(networks=networks, examples=examples)
            links = match(_table(table.left), _table(table.right), options).outcome.links
        else:
            yield from _cases_of_clusters(table, networks)
            return
    things = [np.array([thing for _, thing in side]) for side in (table.left, table.right)]
    is_first, is_match = (
        opens_group(links.left) & (links.label == UNLABELLED),
        links.decision == MATCH,
    )
    matches = np.flatnonzero(is_first & is_match)
    matches = matches[np.argsort(-links.probability[matches], kind="stable")]
    is_wrong = things[0][links.left[matches]] != things[1][links.right[matches]]
    inputs = caution_inputs(links.probability[matches], links.probability[is_first & ~is_match])
    for count in filter(None, (round(share * len(matches)) for share in _KEPT)):
        own = {name: float(values[count - 1]) for name, values in inputs.items()}
        yield own, float(is_wrong[:count].mean()), min(count / _FULL_WEIGHT, 1) ** 0.5


def fit_caution(tables: Iterable[tuple[LabelledTables, str]]) -> dict[str, Coefficients]:
    """Each table comes with the folder of networks that have not seen it."""
    cases: dict[str, list[Case]] = {}
    for table, networks in tables:
        if len(table.left) >= _FEWEST_ROWS:
            cases.setdefault(mode_name("caution", table.right is None), []).extend(
                cases_of(table, networks)
            )
        if table.right and len(table.left) >= _WITH_EXAMPLES:
            cases.setdefault(mode_name("calibrated caution", False), []).extend(
                cases_of(table, networks, True)
            )
    return {name: quantile_regression(own) for name, own in cases.items() if own}


def quantile_regression(cases: list[Case]) -> Coefficients:
    """As a linear programme. The figure is never above the matches' mean probability."""
    inputs, wrong, weights = zip(*cases, strict=True)
    features, size = np.array([list(one.values()) for one in inputs]), len(cases)
    costs = [
        np.zeros(features.shape[1]),
        _QUANTILE * np.array(weights),
        (1 - _QUANTILE) * np.array(weights),
    ]
    bounds = [(float(name == "doubt"), None) for name in inputs[0]] + [(0, None)] * 2 * size
    errors = np.hstack([features, np.eye(size), -np.eye(size)])
    solved = linprog(np.concatenate(costs), A_eq=errors, b_eq=wrong, bounds=bounds)
    return dict(zip(inputs[0], solved.x.round(4).tolist(), strict=False))

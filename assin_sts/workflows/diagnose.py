"""Find where one or two systems go wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts import __version__
from assin_sts.corpora.datasets import DATASETS, SPLITS, Dataset
from assin_sts.corpora.pair_files import read_pairs, within_limit
from assin_sts.errors import AssinError
from assin_sts.evaluation.baselines import Baseline
from assin_sts.evaluation.predictions import Predictions
from assin_sts.features.given import IN_FILE, blamed_on, from_file
from assin_sts.messages import Option
from assin_sts.models.model import Model
from assin_sts.runtime.atomic import staged, write_json
from assin_sts.runtime.notices import notice
from assin_sts.studies.diagnosis import Diagnosis, diagnose_pairs, diagnose_triples
from assin_sts.studies.report import as_png, page
from assin_sts.studies.slices import Slices, by_value, usual_slices
from assin_sts.studies.study_cell import StudyCell
from assin_sts.tables import Table, check_output, read_table, write_output
from assin_sts.text.pairs import NO_PAIRS, Pairs
from assin_sts.workflows.compare import CompareOptions, System, predict, read_splits, task_of

# A column of the user's file, FILE.py:NAME, or a function of two texts.
OwnSlice = str | Callable[[str, str], Any]
_FORMATS = (".html", ".json")
_TRIPLE = ("anchor", "closer", "farther")


@dataclass(frozen=True)
class DiagnoseOptions(CompareOptions):
    dataset: str | Table | None = None
    triples: Path | Table | None = None
    slices: Sequence[OwnSlice] = ()


def diagnose(systems: Mapping[str, System], options: DiagnoseOptions) -> Diagnosis:
    if (options.dataset is None) == (options.triples is None) or (
        options.triples is not None and (options.slices or options.split)
    ):
        raise AssinError("dataset_or_triples")
    if not systems or (options.triples is None and len(systems) > 2):
        raise AssinError("one_or_two_systems")
    if out := options.out:
        if out.suffix.lower() not in _FORMATS:
            raise AssinError("diagnosis_format", path=out)
        given = [options.dataset, options.triples, options.files.dev, options.files.test, *systems]
        inputs = [Path(one) for one in given if isinstance(one, str | Path)]
        check_output(out, inputs, _FORMATS)
        check_output(_pairs_path(out), inputs)
    if options.dataset is not None:
        found = _on_dataset(options.dataset, systems, options)
    else:
        assert options.triples is not None
        found = _on_triples(options.triples, systems, options)
    if out:
        _write(found, out)
    return found


def _on_dataset(
    source: str | Table, systems: Mapping[str, System], options: DiagnoseOptions
) -> Diagnosis:
    ((dataset, split, pairs),) = read_splits(
        [source], list(systems.values()), task_of(systems, options.task), options
    )
    slices = usual_slices(dataset, pairs)
    for own in options.slices:
        slices |= _own_slices(own, source, pairs, options)
    predicted = {name: predict(one, dataset, pairs, options) for name, one in systems.items()}
    for name in (name for name, one in systems.items() if isinstance(one, Baseline)):
        notice("baseline_rescaled", name=name)
        line = np.linalg.lstsq(np.vander(predicted[name], 2), pairs.labels)[0]
        predicted[name] = np.polyval(line, predicted[name])
    # The columns that only the second system has come first: they may explain the difference.
    first, *second = (_features(one, pairs) for one in systems.values())
    features = {name: values for own in second for name, values in own.items() if name not in first}
    title = f"{dataset.name}, {split} split, {len(pairs):,} pairs"
    return diagnose_pairs(title, dataset, pairs, predicted, slices, features | first)


def _features(system: System, pairs: Pairs) -> dict[str, list[float]]:
    if isinstance(system, Model):
        values = system.features.transform(pairs).T.round(4).tolist()
        return dict(zip(system.features.columns, values, strict=True))
    return system.features() if isinstance(system, StudyCell) else {}


def _own_slices(
    own: OwnSlice, source: str | Table, pairs: Pairs, options: DiagnoseOptions
) -> Slices:
    if isinstance(own, str) and (found := IN_FILE.fullmatch(own)):
        own = from_file(Path(found[1]).expanduser(), found[2] or "")
    if not isinstance(own, str):
        with blamed_on(name := getattr(own, "__name__", "slice")):
            return by_value(name, [own(*pair) for pair in pairs])
    if isinstance(source, str) and source in DATASETS:
        raise AssinError("slice_needs_file", dataset=source)
    cells: dict[tuple[str, tuple[str, str]], str] = {}
    files = [
        source if isinstance(source, Table) else Path(source),
        options.files.dev,
        options.files.test,
    ]
    for file in (file for file in files if file is not None):
        table, read = read_pairs(file, options.files.layout)
        values = table.cells(table.require([own], Option("slice")))
        cells |= zip(zip(read.ids, read, strict=True), values, strict=True)
    return by_value(own, [cells[key] for key in zip(pairs.ids, pairs, strict=True)])


def _on_triples(
    source: Path | Table, systems: Mapping[str, System], options: DiagnoseOptions
) -> Diagnosis:
    table = (
        source
        if isinstance(source, Table)
        else read_table(source, options.files.layout.reading, _TRIPLE)
    )
    anchors, closer, farther = (
        within_limit(table, table.cells(table.require([name], Option("triples"))))
        for name in _TRIPLE
    )
    if not table.rows:
        raise AssinError("no_triples", path=table.path)
    pairs = Pairs.of(anchors * 2, closer + farther)
    if len(incomplete := np.flatnonzero(~pairs.whole()) % len(anchors)):
        raise AssinError("triple_incomplete", place=table.where(int(incomplete.min())))
    scores = {}
    for name, system in systems.items():
        if isinstance(system, Predictions):
            raise AssinError("triples_need_models", name=name)
        unlabelled = Dataset("triples", dict.fromkeys(SPLITS, NO_PAIRS), (0, 1), "")
        values = (
            system.score(pairs) if isinstance(system, Model) else system.scores(pairs, unlabelled)
        )
        scores[name] = values[: len(anchors)], values[len(anchors) :]
    column = table.find(["kind"])
    kinds = (
        [""] * len(anchors) if column is None else [kind.strip() for kind in table.cells(column)]
    )
    triples = Table(
        ["kind", *_TRIPLE], list(map(list, zip(kinds, anchors, closer, farther, strict=True)))
    )
    return diagnose_triples(
        f"{Path(table.path or 'table').name}, {len(anchors):,} triples", triples, scores
    )


def _pairs_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}-pairs.csv")


def _write(found: Diagnosis, out: Path) -> None:
    write_output([found.pairs], _pairs_path(out))
    if out.suffix.lower() == ".json":
        rows = [dict(zip(found.pairs.header, row, strict=True)) for row in found.pairs.rows]
        write_json(out, {"title": found.title, "slices": found.slices, "pairs": rows})
    else:
        text = page(
            title=f"Diagnosis: {found.title}",
            sheets=[replace(found.table(), title="Slices")],
            pictures={"The same, as a chart": as_png(found.chart())},
            listing=found.pairs,
            listing_file=_pairs_path(out).name,
            signed=f"assin-sts:{__version__}",
        )
        with staged(out) as draft:
            draft.write_text(text, encoding="utf-8")
    notice("diagnosis_written", path=out, pairs=_pairs_path(out))

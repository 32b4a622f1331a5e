"""Our figures beside the published ones."""

from pathlib import Path

import numpy as np

from assin_sts.evaluation import metrics
from assin_sts.studies import published
from assin_sts.studies.folder import Study
from assin_sts.studies.report import signature, write_report
from assin_sts.studies.reproduction import SICK, Experiment, Reproduction
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Cell, Table

_ABSENT = "not at hand"
_COLUMNS = ["table", "dataset", "setting", "measure", "ours", "published", "note"]
_SICK_MEASURES = {
    "validation_accuracy": "validation accuracy",
    "validation_loss": "validation loss",
    "test_accuracy": "test accuracy",
    "false_match_rate": "false-match rate",
    "clear_false_match_rate": "the same, rated under 2",
}
Lines = list[list[Cell]]  # of the CSV file


def _souza_table(reproduction: Reproduction, study: Study, lines: Lines) -> ResultTable:
    rows = []
    for vectors in reproduction.vectors:
        for dataset in (name for name in reproduction.datasets if name != SICK):
            rows.append([Path(vectors).name, dataset])
            for kind in ("basic", "features"):
                name = Experiment(dataset, vectors, kind == "features").name
                ours, theirs = None, published.RESULTS.get((dataset, vectors, kind == "features"))
                if name in study:
                    predicted, gold = (np.array(study[name][key]) for key in ("test", "gold"))
                    ours = metrics.pearson(predicted, gold) or 0.0, metrics.mse(predicted, gold)
                rows[-1] += [
                    f"{ours[0]:.3f} / {ours[1]:.3f}" if ours else _ABSENT,
                    f"{theirs[0]:.2f} / {theirs[1]:.2f}" if theirs else "",
                ]
                for i, measure in enumerate(("pearson", "mse")):
                    figures = [
                        ours[i] if ours else None,
                        theirs[i] if theirs else None,
                        "" if ours else _ABSENT,
                    ]
                    lines.append(
                        ["results", dataset, f"{Path(vectors).name} {kind}", measure, *figures]
                    )
    notes = [f"{name}: {reason}" for name, reason in reproduction.absent.items() if name != SICK]
    header = ["vectors", "data set", "basic", "published", "features", "published"]
    return ResultTable(
        "de Souza et al. on ASSIN, full mode: Pearson / MSE on the test split",
        header,
        rows,
        notes,
        "reproduction",
    )


def _graphs(reproduction: Reproduction, study: Study, lines: Lines) -> ResultTable:
    rows = []
    for dataset in (name for name in reproduction.datasets if f"{name}.graph" in study):
        for part, theirs in published.GRAPHS.get(dataset, {"both": (None, None)}).items():
            rows.append([dataset, part])
            for measure, figure in zip(("nodes", "edges"), theirs, strict=True):
                ours = study[f"{dataset}.graph"][part][measure]
                rows[-1] += [f"{ours:,}", f"{figure:,}" if figure else ""]
                lines.append(["graph", dataset, part, measure, ours, figure, ""])
    return ResultTable(
        "Token graphs (with ASSIN 2's dev split in train, and without ASSIN 1's)",
        ["data set", "part", "nodes", "published", "edges", "published"],
        rows,
    )


def _threshold_table(reproduction: Reproduction, study: Study, lines: Lines) -> ResultTable:
    ours = study[SICK]["distances"] if SICK in study else {}
    rows = [
        [name, *(f"{figures[key]:.3f}" if key in figures else "" for key in _SICK_MEASURES)]
        for name, figures in (ours | {"published, minkowski": published.SICK}).items()
    ]
    for distance, figures in (ours or {"minkowski": {}}).items():
        for key in _SICK_MEASURES:
            theirs = published.SICK.get(key) if distance == "minkowski" else None
            lines.append(
                [
                    "threshold",
                    SICK,
                    distance,
                    key,
                    figures.get(key),
                    theirs,
                    "" if ours else _ABSENT,
                ]
            )
    note = (
        "Our encoder is MiniLM, and the paper's the Universal Sentence Encoder. "
        "Our false-match rates are on test."
    )
    notes = [note if ours else f"Our cells stay empty. {reproduction.absent[SICK]}"]
    return ResultTable(
        "Cadamuro and Gruppo on SICK, with no features",
        ["distance", *_SICK_MEASURES.values()],
        rows,
        notes,
    )


def report(reproduction: Reproduction, study: Study) -> list[ResultTable]:
    lines: Lines = []
    parts = [_souza_table, _graphs, *([_threshold_table] if SICK in reproduction.datasets else [])]
    tables = [table for part in parts if (table := part(reproduction, study, lines)).rows]
    signed = signature(
        study, {}, [study[e.name] for e in reproduction.experiments() if e.name in study]
    )
    write_report(study.folder, "The two papers, reproduced", Table(_COLUMNS, lines), tables, signed)
    return tables

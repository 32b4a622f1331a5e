"""An ablation's tables and page."""

from collections.abc import Sequence

from assin_sts.embeddings.sources import open_provider
from assin_sts.evaluation.significance import LEVEL
from assin_sts.models.explanation import difference_groups
from assin_sts.runtime.notices import count
from assin_sts.studies import charts
from assin_sts.studies.ablation import Ablation, CellResult, best
from assin_sts.studies.folder import JsonObject, Study
from assin_sts.studies.report import signature, write_report
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Table

_MODE_NOTES = {
    "quick": "Quick mode: the network is not trained, and only its head learns (--full trains all of it).",
    "full": "Full mode, as in the paper: the whole network is trained for each cell.",
}


def _verdict(cell: CellResult) -> str:
    found = cell.estimate
    if found.gain is None or found.significant is None:
        return ""
    return "no" if not found.significant else "gain" if found.gain > 0 else "loss"


def _result_tables(ablation: Ablation, cells: Sequence[CellResult]) -> list[ResultTable]:
    rows = []
    for cell in cells:
        e = cell.estimate
        figures = [
            f"{e.pearson:.3f}",
            f"{e.low:.3f} to {e.high:.3f}",
            f"{cell.mse:.3f}",
            f"{cell.validation_pearson:.3f}",
        ]
        test = ["", ""] if e.p_holm is None else [f"{e.gain:+.3f}", "<0.001" if e.p_holm < 1e-3 else f"{e.p_holm:.3f}"]
        rows.append([cell.name, *figures, *test, _verdict(cell)])
    against = "basic, and for a group left out, over all" if ablation.leave_one_out else "basic"
    notes = [
        _MODE_NOTES[ablation.identity["way"]],
        f"Best on development data: {best(cells).name}.",
        f"A gain is over {against}. It is significant if p, with Holm's correction, is under {LEVEL}."
        if ablation.seeds > 1
        else f"A gain is over {against}. One seed cannot tell a gain from luck in training: give --seeds 3.",
    ]
    title = f"{ablation.dataset.name}, {ablation.settings.architecture}, test split, {count(ablation.seeds, 'seed')}"
    header = ["cell", "Pearson", "95% interval", "MSE", "dev Pearson", "gain", "p", "significant"]
    tables, groups = [ResultTable(title, header, rows, notes)], ablation.settings.features
    if len(groups) > 1 and not ablation.leave_one_out and not ablation.chosen:
        shown = {frozenset(cell.groups): f"{cell.estimate.pearson:.3f} / {cell.mse:.3f}" for cell in cells}
        grid = [
            [a, *(shown[frozenset((a, b))] if j <= i else "" for j, b in enumerate(groups))]
            for i, a in enumerate(groups)
        ]
        tables.insert(
            0, ResultTable("Pearson / MSE: each group alone on the diagonal, each pair below it", ["", *groups], grid)
        )
    return tables


def _table(ablation: Ablation, cells: Sequence[CellResult]) -> Table:
    records: list[JsonObject] = [
        {
            "cell": cell.name,
            "groups": "+".join(cell.groups),
            "pearson": cell.estimate.pearson,
            "pearson_low": cell.estimate.low,
            "pearson_high": cell.estimate.high,
            "pearson_seed_sd": cell.estimate.seed_deviation,
            "mse": cell.mse,
            "dev_pearson": cell.validation_pearson,
            "reference": cell.reference,
            "gain": cell.estimate.gain,
            "p": cell.estimate.p,
            "p_holm": cell.estimate.p_holm,
            "significant": _verdict(cell),
            "best": int(cell is best(cells)),
            "seeds": ablation.seeds,
            "way": ablation.identity["way"],
        }
        for cell in cells
    ]
    return Table(list(records[0]), [list(record.values()) for record in records])


def _errors(ablation: Ablation, run: JsonObject) -> list[JsonObject]:
    test, finders = ablation.dataset.splits["test"], difference_groups(open_provider(None))
    texts = list(test)
    return [
        error
        | {"texts": texts[row], "gold": test.labels[row], "predicted": run["test"][row]}
        | {"differences": [found for group in finders for found in group.differences(*texts[row])]}
        for error in run["worst"]
        for row in [error["row"]]
    ]


def report(ablation: Ablation, study: Study) -> list[ResultTable]:
    cells, dataset = ablation.results(study), ablation.dataset
    tables, leader = _result_tables(ablation, cells), best(cells)
    about = {"dataset": dataset.name, "seeds": ",".join(str(run["seed"]) for run in leader.runs)}
    figures = {
        "Heat map": charts.heat_map(cells, ablation.settings.features),
        "Predicted against gold": charts.against_gold(leader, dataset.splits["test"].labels, dataset.scale),
        "Learning curves": charts.learning_curves([cells[0], leader] if leader.groups else [leader]),
    }
    signed = signature(study, about, [run for cell in cells for run in cell.runs])
    title, errors = f"Which features help on {dataset.name}?", _errors(ablation, leader.runs[0])
    write_report(study, title, _table(ablation, cells), tables, signed, figures, errors)
    return tables

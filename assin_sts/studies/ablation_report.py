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
from assin_sts.studies.result_table import ResultTable, shown_p
from assin_sts.tables import Table

_MODE_NOTES = {
    "quick": (
        "Quick mode: the network is not trained, and only its head "
        "learns (--full trains all of it)."
    ),
    "full": "Full mode, as in the paper: the whole model is trained for each cell.",
}
_MODE_CAPTIONS = {"quick": ", of which only the head was trained", "full": ""}


def _against(ablation: Ablation) -> str:
    if ablation.reference is not None:
        return ablation.names()[ablation.reference]
    return "basic, and for a group left out, over all" if ablation.leave_one_out else "basic"


def _caption(setting: str, ablation: Ablation) -> str:
    return (
        f"{setting} The basic model has no features. Each gain is over {_against(ablation)}. The "
        "p-values come from a paired test, with Holm's correction. The row in bold is the best on "
        "the development pairs, so it need not be the best on the test split."
    )


def _verdict(cell: CellResult) -> str:
    if not cell.gain or cell.is_significant is None:
        return ""
    return "no" if not cell.is_significant else "gain" if cell.gain.gain > 0 else "loss"


def _second_figure(ablation: Ablation) -> str:
    return "accuracy" if ablation.dataset.classes else "MSE"


def _result_tables(ablation: Ablation, cells: Sequence[CellResult]) -> list[ResultTable]:
    rows, leader, first, second = [], best(cells), ablation.measure.title, _second_figure(ablation)
    for cell in cells:
        e = cell.estimate
        figures = [
            f"{e.value:.3f}",
            f"{e.low:.3f} to {e.high:.3f}",
            f"{cell.second:.3f}",
            f"{cell.on_validation:.3f}",
        ]
        test = [f"{cell.gain.gain:+.3f}", shown_p(cell.gain.p_holm)] if cell.gain else ["", ""]
        rows.append([cell.name, *figures, *test, _verdict(cell)])
    against, mode = _against(ablation), ablation.identity["way"]
    notes = [
        _MODE_NOTES[mode],
        f"Best on development data: {leader.name}.",
        f"A gain is over {against}. It is significant if p_holm, which has "
        f"Holm's correction, is under {LEVEL}."
        if ablation.seeds > 1
        else (
            f"A gain is over {against}. One seed cannot tell a gain from luck "
            "in training: give --seeds 3."
        ),
    ]
    task = " entailment" if ablation.dataset.classes else ""
    about = f"{ablation.dataset.name}{task}, {ablation.settings.architecture}, {mode} mode"
    header = [
        "cell",
        first,
        "95% interval",
        second,
        f"dev {first}",
        "gain",
        "p_holm",
        "significant",
    ]
    bold = [(list(cells).index(leader), column) for column in (0, 1)]
    title, groups = (
        f"{about}, test split, {count(ablation.seeds, 'seed')}",
        ablation.settings.features,
    )
    setting = (
        f"{first} on the test split of {ablation.dataset.name}{task}, as the mean "
        f"of {count(ablation.seeds, 'run')} "
        f"of the {ablation.settings.architecture} model{_MODE_CAPTIONS[mode]}."
    )
    tables = [
        ResultTable(
            title, header, rows, notes, f"ablation {about}", bold, _caption(setting, ablation)
        )
    ]
    if len(groups) > 1 and not (ablation.leave_one_out or ablation.chosen or ablation.by_column):
        shown = {
            frozenset(cell.groups): f"{cell.estimate.value:.3f} / {cell.second:.3f}"
            for cell in cells
        }
        grid = [
            [a, *(shown[frozenset((a, b))] if j <= i else "" for j, b in enumerate(groups))]
            for i, a in enumerate(groups)
        ]
        a, *b = map(
            groups.index, best([cell for cell in cells if len(cell.groups) in (1, 2)]).groups
        )
        title = f"{about}. {first} / {second}: each group alone on the diagonal, each pair below it"
        caption = (
            f"{setting} Each entry is {first} / {second}, for one feature group on "
            "the diagonal and for two below it. "
            "The entry in bold is the best on the development pairs."
        )
        bold = [(max([a, *b]), a + 1)]
        tables.insert(
            0, ResultTable(title, ["", *groups], grid, [], f"pairs {about}", bold, caption)
        )
    return tables


def _table(ablation: Ablation, cells: Sequence[CellResult]) -> Table:
    key = ablation.measure.key
    records: list[JsonObject] = [
        {
            "cell": str(cell.name),
            "groups": "+".join(map(str, cell.groups)),
            key: cell.estimate.value,
            f"{key}_low": cell.estimate.low,
            f"{key}_high": cell.estimate.high,
            f"{key}_seed_sd": cell.estimate.seed_deviation,
            _second_figure(ablation).lower(): cell.second,
            f"dev_{key}": cell.on_validation,
            "reference": cell.reference,
            **{name: getattr(cell.gain, name, None) for name in ("gain", "p", "p_holm")},
            "significant": _verdict(cell),
            "best": int(cell is best(cells)),
            "seeds": ablation.seeds,
            "way": ablation.identity["way"],
            **{f"gain_{end}": getattr(cell.gain, end, None) for end in ("low", "high")},
        }
        for cell in cells
    ]
    return Table(list(records[0]), [list(record.values()) for record in records])


def _errors(ablation: Ablation, run: JsonObject) -> list[JsonObject]:
    test, finders = ablation.dataset.splits["test"], difference_groups(open_provider(None))
    texts, classes = list(test), ablation.dataset.classes

    def shown(label: float) -> str:
        return classes[int(label)] if classes else f"{label:.2f}"

    return [
        error
        | {
            "texts": texts[row],
            "gold": shown(test.labels[row]),
            "predicted": shown(run["test"][row]),
        }
        | {"differences": [found for group in finders for found in group.differences(*texts[row])]}
        for error in run["worst"]
        for row in [error["row"]]
    ]


def report(ablation: Ablation, study: Study) -> tuple[Table, list[ResultTable]]:
    """Write the study's files. Give its figures, and its tables for people."""
    cells, dataset = ablation.results(study), ablation.dataset
    tables, leader = _result_tables(ablation, cells), best(cells)
    about = {"dataset": dataset.name, "seeds": ",".join(str(run["seed"]) for run in leader.runs)}
    figures = {
        "Gains": charts.gain_intervals(cells, ablation.measure.title),
        "Heat map": charts.heat_map(cells, ablation.settings.features, ablation.measure.title),
        "Predicted against gold": (charts.confusion if dataset.classes else charts.against_gold)(
            leader, dataset
        ),
        "Learning curves": charts.learning_curves(
            [cells[0], leader] if leader.groups else [leader], dataset
        ),
    }
    signed = signature(study, about, [run for cell in cells for run in cell.runs])
    title, errors = f"Which features help on {dataset.name}?", _errors(ablation, leader.runs[0])
    write_report(
        study.folder, title, table := _table(ablation, cells), tables, signed, figures, errors
    )
    return table, tables

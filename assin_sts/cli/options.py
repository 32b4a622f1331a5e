"""Options that several commands share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from assin_sts.messages import LANGUAGES
from assin_sts.models import architectures

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


def _separator(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    value = "\t" if value in ("tab", "\\t") else value
    if value is not None and (len(value) != 1 or value in '"\r\n'):
        raise click.BadParameter("give one character, such as ';', or the word tab.")
    return value


def _scale(_: click.Context, __: click.Parameter, value: str | None) -> tuple[float, float] | None:
    if value is None:
        return None
    try:
        low, high = map(float, value.split(","))
        if low < high and math.isfinite(high - low):
            return low, high
    except ValueError:
        pass
    raise click.BadParameter("give the lowest and the highest label, such as 0,10.")


def _bundle(name: str, build: Command, options: dict[str, Command]) -> Command:
    """A decorator that adds `options`, and hands the command `build(their values)` as `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in options})
            return command(**values, **{name: built})

        return functools.reduce(
            lambda inner, option: option(inner), reversed(options.values()), bundled
        )

    return decorate


def _reading(**values: Any) -> Any:
    from assin_sts.tables import ReadOptions

    return ReadOptions(**values)


def _layout(text_a: str | None, text_b: str | None, label: str | None = None, **values: Any) -> Any:
    from assin_sts.corpora.pair_files import Layout

    return Layout(text_a, text_b, label, _reading(**values))


def _files(dev: Path | None, test: Path | None, scale: Any, **values: Any) -> Any:
    from assin_sts.corpora.datasets import FileOptions

    return FileOptions(_layout(**values), dev, test, scale)


_READING = {
    "sheet": click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    "encoding": click.option(
        "--encoding", metavar="NAME", help="The file's encoding. [default: detected]"
    ),
    "separator": click.option(
        "--separator",
        metavar="C",
        callback=_separator,
        help="The character between cells. [default: detected]",
    ),
    "decimal": click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark. [default: detected]"
    ),
    "no_header": click.option(
        "--no-header/--header",
        default=None,
        help="Whether the first row is data. [default: detected]",
    ),
}
_LAYOUT = {
    "text_a": click.option(
        "--text-a", metavar="COLUMN", help="The first text's column. [default: text_a]"
    ),
    "text_b": click.option(
        "--text-b", metavar="COLUMN", help="The second text's column. [default: text_b]"
    ),
    **_READING,
}
_FILES = {
    "dev": click.option("--dev", type=PATH, help="Development pairs that go with your own file."),
    "test": click.option("--test", type=PATH, help="Test pairs that go with your own file."),
    "scale": click.option(
        "--scale",
        metavar="LOW,HIGH",
        callback=_scale,
        help="The ends of the label scale. [default: from the labels]",
    ),
    "label": click.option("--label", metavar="COLUMN", help="The label's column. [default: label]"),
    **_LAYOUT,
}
reading = _bundle("reading", _reading, _READING)
_DATE_ORDER = click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"]),
    help="How to read 03/04/2026. [default: day first]",
)
matching_reading = _bundle("reading", _reading, _READING | {"date_order": _DATE_ORDER})
layout = _bundle("layout", _layout, _LAYOUT)
files = _bundle("files", _files, _FILES)


def _one_dataset(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.BadParameter(
            "it is given more than once. Join the files into one, and give that."
        )
    return values[0] if values else None


_DATASETS = (
    "A name such as assin2, assin1, assin1+2, sick or sample (see `data "
    "list`), or your own labelled file."
)


def dataset(default: str | None = None, **settings: Any) -> Command:
    settings |= {"default": [default], "show_default": default} if default else {}
    return click.option(
        "--dataset", metavar="D", help=_DATASETS, multiple=True, callback=_one_dataset, **settings
    )


datasets = click.option(
    "--dataset",
    "datasets",
    metavar="D",
    help=f"{_DATASETS} Repeatable.",
    multiple=True,
    required=True,
)
embeddings = click.option(
    "--embeddings",
    metavar="E",
    help="assin, nlpl63, nilc, distilled, or a vector file. [default: by architecture]",
)
encoder = click.option(
    "--encoder",
    metavar="NAME",
    help="minilm, mpnet, mdeberta, small, owner/model on the hub, or a folder. [default: minilm]",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, metavar="N"
)
graph_includes_test = click.option(
    "--graph-includes-test",
    is_flag=True,
    help="Build the token graph from all splits. For reproduction only.",
)
model = click.option(
    "--model",
    type=PATH,
    metavar="DIR",
    help="A model folder, default, best, large or fast. [default: the default scorer]",
)
own_groups = click.option(
    "--features",
    metavar="FILE.py:NAME",
    help="Your own feature groups, if the model was trained with any.",
)
_TASKS = click.Choice(["similarity", "entailment"])
task = click.option("--task", type=_TASKS, default="similarity", show_default=True)
task_of_systems = click.option(
    "--task", type=_TASKS, help="[default: that of the model, or of the predictions]"
)
task_of_model = click.option(
    "--task", type=_TASKS, help="With no --model, it chooses the shipped model."
)
split = click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "all"]),
    help=(
        "The split to measure. [default: test; all for a file with no splits "
        "that the model did not train on]"
    ),
)
ARCHITECTURES = click.Choice(list(architectures.ARCHITECTURES))
epochs = click.option(
    "--epochs",
    type=click.IntRange(1),
    metavar="N",
    help="The maximum number of epochs. [default: by architecture]",
)
scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on Dask: a scheduler's address, or local (local:N) for processes here.",
)
out_study = click.option(
    "--out", type=PATH, metavar="DIR", help="The study folder. [default: one under runs/]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
source = click.option(
    "--source", metavar="ADDRESS", help="Another address, or a folder, to take the files from."
)
baselines = click.option(
    "--baselines", is_flag=True, help="Also measure TF-IDF and the untuned encoder."
)


def names(_: click.Context, __: click.Parameter, value: str | None) -> list[str]:
    return [name.strip() for name in (value or "").split(",") if name.strip()]


def columns(flag: str) -> Command:
    return click.option(
        flag, metavar="A,B", help="The text columns to compare. [default: chosen by their contents]"
    )


def _as_list(
    _: click.Context, __: click.Parameter, values: tuple[Any, ...]
) -> tuple[Any, ...] | None:
    return values or None


def repeatable(flag: str, metavar: str, help: str, **settings: Any) -> Command:
    return click.option(
        flag,
        multiple=True,
        metavar=metavar,
        callback=_as_list,
        help=f"{help} Repeatable.",
        **settings,
    )


def _target(**values: Any) -> Any:
    from assin_sts.models.threshold.selection import Target

    return Target(**values)


_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_TARGET = {
    "max_false_match_rate": click.option(
        "--max-false-match-rate",
        type=_SHARE,
        metavar="SHARE",
        help="Threshold mode: call at most this share of the dissimilar pairs similar.",
    ),
    "min_precision": click.option(
        "--min-precision",
        type=_SHARE,
        metavar="SHARE",
        help=(
            "At least this share of the matches must be right. For the "
            "matcher, or a threshold model."
        ),
    ),
}
target = _bundle("target", _target, _TARGET)
ignore_words = click.option(
    "--ignore-words", metavar="W,W", help="Words to leave out, such as ltda,sa."
)
match_at = click.option(
    "--match-at", type=float, metavar="SCORE", help="The lowest score of a match."
)
KINDS_HELP = "as a kind of column, such as name, amount or date. A tolerance reads 3%, 5,00 or 5d."
review_at = click.option(
    "--review-at", type=float, metavar="SCORE", help="The lowest score that is worth a review."
)
reviews = repeatable(
    "--reviews", "FILE", "An earlier output with labels in its reviewed column.", type=PATH
)
examples = repeatable(
    "--examples",
    "FILE",
    "Past answers to learn from, such as last year's mapping table.",
    type=PATH,
)
forget = repeatable("--forget", "NAME", "Remove a file of past answers from the job.")
audit = click.option(
    "--audit", type=PATH, metavar="FILE", help="Write a random sample of the matches, to check."
)
language = click.option(
    "--language",
    type=click.Choice(LANGUAGES),
    default="en",
    is_eager=True,
    callback=lambda context, _, value: context.meta.setdefault("language", value),
    help="Of the messages, the reasons and the sheets.",
)
truth = click.option(
    "--truth",
    type=PATH,
    metavar="FILE",
    help="Answers to measure the result against. Nothing is learned from them.",
)
report = click.option(
    "--report", type=PATH, metavar="FILE", help="Write a report on the result, as .html or .json."
)
matcher = click.option(
    "--matcher", type=PATH, metavar="DIR", help="A matcher that --save wrote, with its right table."
)
job = click.option(
    "--job", type=PATH, metavar="DIR", help="A folder that keeps options, labels and cluster ids."
)
matching_model = click.option(
    "--model",
    type=PATH,
    metavar="DIR",
    help="A model folder, default, best, large or fast. [default: the matcher]",
)
exact = click.option(
    "--exact", is_flag=True, help="Search for candidates exactly, however large the tables."
)
cut = click.option(
    "--cut", type=float, metavar="LABEL", help="Threshold mode: labels above it are similar."
)
out_table = click.option(
    "--out", type=PATH, metavar="FILE", help="The output file. Its extension sets the format."
)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave. The job has the defaults of the others."""
    source = click.get_current_context().get_parameter_source
    return {
        name: value for name, value in values.items() if source(name) != ParameterSource.DEFAULT
    }


def deciding_model(model: Path | None, target: Any, features: str | None) -> dict[str, Any]:
    """The options of match and dedupe that say what decides: a model with its target, or else the
    matcher.
    """
    if model or target.max_false_match_rate:
        from assin_sts.models.handle import ModelHandle

        return {"model": ModelHandle(model, target, features)}
    if features:
        raise click.UsageError("--features goes with --model. The matcher has features of its own.")
    return {"min_precision": target.min_precision}

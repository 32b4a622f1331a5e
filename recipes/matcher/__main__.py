"""Build the matcher's networks: `python -m recipes.matcher NEW_FOLDER [--tasks FOLDER] [--words]`.

With no folder of tasks, they learn from generated tables alone.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file
from threadpoolctl import threadpool_limits

from assin_sts.matching.model.network import ListNetwork
from assin_sts.matching.model.shipped import MANIFEST, NETWORKS, VERSION, Coefficients, load_shipped
from assin_sts.matching.model.text import word_inputs
from assin_sts.matching.word_table import WORDS
from assin_sts.resources.home import sha256
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.weights import prefixed
from recipes import DATA, command
from recipes.matcher.blend import Rated, fit_blend
from recipes.matcher.caution import fit_caution
from recipes.matcher.generated import generated_tables
from recipes.matcher.labelled import LabelledTables
from recipes.matcher.networks import Examples, Size, prepare, table_weights, train
from recipes.matcher.real import (
    FAMILIES,
    TASKS,
    read_suppliers,
    read_task,
    supplier_tables,
    task_tables,
    training_files,
)
from recipes.matcher.sentences import FILES, fit_sentences, sentence_tables
from recipes.matcher.words import write_word_table

_FAMILIAR = 0.15  # the share of users' tables that are taken to be of a kind that was trained on
SecondPasses = dict[tuple[str, ...], ListNetwork]  # by the tasks that each was trained without


def save(
    first_pass: ListNetwork, second_passes: SecondPasses, about: dict[str, object], folder: Path
) -> None:
    """A network that was trained without a task goes into a folder with that task's name."""
    for family, second_pass in second_passes.items():
        passes = {"first_pass": first_pass, "second_pass": second_pass}
        inputs = {name: network.inputs for name, network in passes.items()}
        arrays = {
            key: w
            for name, network in passes.items()
            for key, w in prefixed(name, network.weights).items()
        }
        for own in [folder / task for task in family] or [folder]:
            write_json(own / MANIFEST, {"format_version": VERSION, **about, "inputs": inputs})
            save_file(
                {name: np.ascontiguousarray(array) for name, array in arrays.items()},
                own / NETWORKS,
            )
    load_shipped.cache_clear()


def _fit_words(
    first_pass: ListNetwork, second_passes: SecondPasses, examples: Sequence[Examples]
) -> dict[str, Coefficients]:
    """On the real tasks, mostly with the second pass that has not seen the task."""
    unseen = {task: network for family, network in second_passes.items() for task in family}
    chosen = [one for one in examples if one.source in unseen] or examples
    rated = []
    for one, weight in zip(chosen, table_weights(chosen), strict=True):
        for second_pass, share in (
            (unseen.get(one.source), 1 - _FAMILIAR),
            (second_passes[()], _FAMILIAR),
        ):
            if second_pass:
                inputs = word_inputs(one.rated_by(first_pass), one.rated_by(second_pass))
                rated.append(
                    Rated(inputs, one.left, one.is_partner, one.is_self_join, share * weight)
                )
    return fit_blend("words", rated)


def _unseen_tables(
    tasks: Path | None, folder: Path, size: Size
) -> Iterator[tuple[LabelledTables, str]]:
    """Drawn with another seed than the training tables."""
    draw = random.Random(1)
    general = [
        *generated_tables(draw, min(size.share_of_tables, 0.01)),
        *sentence_tables(draw, bool(tasks)),
    ]
    yield from ((table, str(folder)) for table in general)
    for name in TASKS if tasks else ():
        yield from (
            (table, str(folder / name)) for table in task_tables(read_task(tasks, name), draw)
        )
    if tasks:
        yield from (
            (table, str(folder / "suppliers"))
            for table in supplier_tables(read_suppliers(tasks), draw)
        )


def fit_linear_models(
    first_pass: ListNetwork,
    second_passes: SecondPasses,
    examples: Sequence[Examples],
    folder: Path,
    tasks: Path | None,
    size: Size,
) -> None:
    """Each model is fitted through the matcher, which needs the earlier ones in the folder."""
    sources = {name: sha256(DATA / name) for name in FILES}
    sources |= (
        {str(path.relative_to(tasks)): sha256(path) for path in training_files(tasks)}
        if tasks
        else {}
    )
    coefficients = dict(load_shipped().coefficients)
    for step in (
        lambda: _fit_words(first_pass, second_passes, examples),
        lambda: fit_sentences(str(folder), with_corpora=bool(tasks)),
        lambda: fit_caution(_unseen_tables(tasks, folder, size)),
    ):
        coefficients |= step()
        save(
            first_pass, second_passes, {"coefficients": coefficients, "trained_on": sources}, folder
        )


def build(folder: Path, tasks: Path | None = None, size: Size = Size()) -> None:  # noqa: B008
    first_pass, examples = prepare(tasks, size)
    left_out = [(), *FAMILIES] if tasks else [()]
    second_passes = {
        family: train(examples, size.second_steps, without=family) for family in left_out
    }
    fit_linear_models(first_pass, second_passes, examples, folder, tasks, size)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--tasks", type=Path, help="A folder of real tasks, as docs/model-cards.md says.")
@click.option(
    "--words",
    is_flag=True,
    help="Build the table of words instead. Ship it before you train the networks.",
)
def main(folder: Path, tasks: Path | None, words: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with command.logged(), threadpool_limits(1, "blas"):
        write_word_table(folder / WORDS.name) if words else build(folder, tasks)


if __name__ == "__main__":
    main()

"""Build the matcher's networks: `python -m recipes.matcher NEW_FOLDER [--tasks FOLDER] [--leave-out] [--words]`.

With no folder of tasks, they learn from generated tables alone.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file
from threadpoolctl import threadpool_limits

from assin_sts.matching.scoring.shipped import MANIFEST, NETWORKS, VERSION, WORDS, Networks
from assin_sts.resources.home import sha256
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.weights import prefixed
from recipes import DATA, command
from recipes.matcher.networks import Size, prepare, train
from recipes.matcher.real import FAMILIES, training_files
from recipes.matcher.sentences import fit_sentence_weights
from recipes.matcher.words import write_word_table


def save(networks: Networks, sources: dict[str, str], folder: Path) -> None:
    passes = {"first_pass": networks.first_pass, "second_pass": networks.second_pass}
    inputs = {name: network.inputs for name, network in passes.items()}
    about = {"sentence_weights": networks.sentence_weights, "inputs": inputs, "trained_on": sources}
    write_json(folder / MANIFEST, {"format_version": VERSION, **about})
    arrays = {key: w for name, network in passes.items() for key, w in prefixed(name, network.weights).items()}
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / NETWORKS)


def build(folder: Path, tasks: Path | None = None, leave_out: bool = False, size: Size = Size()) -> None:  # noqa: B008
    sources = {"questions.csv": sha256(DATA / "questions.csv")}
    sources |= {str(path.relative_to(tasks)): sha256(path) for path in training_files(tasks)} if tasks else {}
    first_pass, examples = prepare(tasks, size)
    networks = Networks(first_pass, train(examples, size.second_steps), {})
    networks = replace(networks, sentence_weights=fit_sentence_weights(networks, with_corpora=bool(tasks)))
    save(networks, sources, folder)
    for family in FAMILIES if leave_out else ():
        without = replace(networks, second_pass=train(examples, size.second_steps, family))
        for task in family:
            save(without, sources, folder / task)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--tasks", type=Path, help="A folder of real tasks, as docs/matcher.md describes.")
@click.option("--leave-out", is_flag=True, help="Also train without each task, into a folder with its name.")
@click.option("--words", is_flag=True, help="Build the table of words instead. Ship it before you train the networks.")
def main(folder: Path, tasks: Path | None, leave_out: bool, words: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with command.logged(), threadpool_limits(1, "blas"):
        write_word_table(folder / WORDS) if words else build(folder, tasks, leave_out)


if __name__ == "__main__":
    main()

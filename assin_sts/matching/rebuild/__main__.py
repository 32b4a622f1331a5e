"""Rebuild the matcher: `python -m assin_sts.matching.rebuild TASKS_FOLDER NEW_FOLDER [--leave-out]`.

With --leave-out, a matcher that was trained without each real task is also saved, in a folder with that task's name.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from threadpoolctl import threadpool_limits

from assin_sts.errors import AssinError
from assin_sts.matching.rebuild.networks import SECOND_STEPS, prepare, train
from assin_sts.matching.rebuild.real import TASKS
from assin_sts.matching.rebuild.sentences import fit_sentence_weights
from assin_sts.matching.rebuild.words import write_word_table
from assin_sts.matching.texts.shipped import MANIFEST, NETWORKS, VERSION, WORDS, Matcher, word_table
from assin_sts.messages import COMMAND_LINE
from assin_sts.runtime.atomic import write_json
from assin_sts.runtime.notices import log
from assin_sts.runtime.weights import prefixed


def _save(matcher: Matcher, sentence_weights: dict[str, float], folder: Path) -> None:
    write_json(folder / MANIFEST, {"format_version": VERSION, "sentence_weights": sentence_weights})
    arrays = prefixed("first_pass", matcher.first_pass.weights) | prefixed("second_pass", matcher.second_pass.weights)
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / NETWORKS)


def rebuild(tasks: Path, folder: Path, leave_out: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_word_table(folder / WORDS)
    first_pass, examples = prepare(tasks, word_table(folder))
    matcher = Matcher(first_pass, train(examples, SECOND_STEPS), np.empty(0))
    weights = fit_sentence_weights(matcher, word_table(folder))
    _save(matcher, weights, folder)
    for task in TASKS if leave_out else ():
        without = [task, "suppliers"] if task == "companies" else [task]  # those two share names
        _save(replace(matcher, second_pass=train(examples, SECOND_STEPS, without)), weights, folder / task)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    threadpool_limits(1, "blas")
    paths = [Path(argument) for argument in sys.argv[1:] if argument != "--leave-out"]
    try:
        rebuild(paths[0], paths[1], "--leave-out" in sys.argv) if len(paths) == 2 else sys.exit(__doc__)
    except AssinError as error:
        sys.exit(f"Error: {COMMAND_LINE.say(error.message)}")

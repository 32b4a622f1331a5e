"""Rebuild the default scorer: `python -m assin_sts.training.default_scorer FOLDER`."""

import logging
import sys
from dataclasses import replace
from pathlib import Path

from assin_sts.corpora.datasets import load_dataset
from assin_sts.data import FOLDER
from assin_sts.errors import AssinError
from assin_sts.messages import COMMAND_LINE
from assin_sts.models.folder import check_destination
from assin_sts.runtime.notices import log
from assin_sts.text.pairs import Pairs
from assin_sts.training.encoder import head_inputs, tuned_network
from assin_sts.training.everyday import REWORDING, everyday_pairs, topic_pairs
from assin_sts.training.kernel_head import HeadInputs, fit_kernel_head, stack
from assin_sts.training.run import train_model
from assin_sts.training.settings import choose_settings
from assin_sts.training.setup import Examples, Trained, TrainingSetup

WRITTEN_REPEATS = 6  # the weight of a pair of everyday.csv, against 1 for one of ASSIN
REWORDING_REPEATS = 3  # topics.csv gives nine pairs on the same topic for each rewording
GENERATED_SHARE = 0.35  # beside each labelled pair


def _train(setup: TrainingSetup) -> Trained:
    network, views, history = tuned_network(setup)

    written = load_dataset(str(FOLDER / "everyday.csv")).splits

    def rows(pairs: Pairs) -> HeadInputs:
        return head_inputs(network, setup.examples(replace(pairs, labels=(pairs.labels - 1) / 4)))

    def beyond_assin(examples: Examples, split: str, repeats: int) -> HeadInputs:
        generated = everyday_pairs(examples.pairs.texts, round(GENERATED_SHARE * len(examples)), setup.settings.seed)
        topics = topic_pairs(split)
        rewordings = [rows(topics.take(topics.labels == REWORDING))] * REWORDING_REPEATS
        return stack(rows(generated), rows(topics), *rewordings, *[rows(written[split])] * repeats)

    # The tuning never sees these pairs, so the head learns how the encoder behaves away from ASSIN.
    extra = beyond_assin(setup.train, "train", WRITTEN_REPEATS)
    validation = stack(head_inputs(network, setup.validation), beyond_assin(setup.validation, "dev", 2))
    # A linear regression on the encoder's similarities cannot see a changed number, so it is left out of the blend.
    head = fit_kernel_head([stack(view, extra) for view in views], validation, setup.settings.seed, with_linear=False)
    return Trained(network.weights, "kernel", head, history)


def build(folder: Path) -> None:
    check_destination(folder)
    assin, sample = load_dataset("assin1+2"), load_dataset("sample")
    splits = {name: Pairs.joined([pairs, sample.splits[name]]) for name, pairs in assin.splits.items()}
    settings = choose_settings("encoder", epochs=2, ignore_case=True)
    train_model(replace(assin, splits=splits), settings, folder, trainer=_train)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        build(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
    except AssinError as error:
        sys.exit(f"Error: {COMMAND_LINE.say(error.message)}")

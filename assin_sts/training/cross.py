"""`--arch cross`: tune a cross-encoder, then join its reading with the features."""

from assin_sts.models.architectures.cross import Cross
from assin_sts.training.encoder import head_inputs
from assin_sts.training.kernel_head import fit_kernel_head
from assin_sts.training.setup import Trained, TrainingSetup
from assin_sts.training.tuning import tune


def train(setup: TrainingSetup) -> Trained:
    provider = setup.features.provider
    tuned = tune(setup, setup.schedule("cross-encoder"), provider.encoder, together=True)
    validation = head_inputs(Cross(tuned.tuning, provider, setup.directed), setup, setup.validation)
    head = fit_kernel_head(
        list(map(setup.head_inputs, tuned.views)), validation, setup.settings.seed
    )
    return Trained(tuned.tuning, "kernel", head, tuned.history)

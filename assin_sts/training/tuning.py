"""Tune an encoder in PyTorch, so that a linear regression on what it reads predicts the labels."""

import math
from typing import Any, NamedTuple

import numpy as np

from assin_sts.embeddings.encoders.pytorch import torch
from assin_sts.embeddings.encoders.sentence_encoder import SIMILARITIES, SentenceEncoder
from assin_sts.runtime.weights import Weights
from assin_sts.text.pairs import Pairs
from assin_sts.training.loop import WARM_UP_SHARE, Schedule, Task, batches_by_length, fit
from assin_sts.training.readers import Apart, Reader, Together
from assin_sts.training.setup import TrainingSetup

# The weight of a second loss on the cosine only, which keeps the vectors useful for search.
COSINE_SHARE = 0.3
_PROBE = 400  # pairs on which the readout is fitted first
_LOGIT_GAIN = 4.0  # near even odds, the log odds change four times as fast as the probability


class Tuned(NamedTuple):
    tuning: Weights
    # After tuning, the signals of training pairs are overfitted, and a head fitted on them would
    # ignore the features. A view holds each pair's signals from just before its batch, in the first
    # or in the last epoch.
    views: list[np.ndarray]
    history: list[dict[str, float]]


class _Readout:
    """The linear model on a reader's values.

    It is fitted first, because a random one would damage the encoder.
    """

    def __init__(
        self, reader: Reader, setup: TrainingSetup, values: np.ndarray, rows: np.ndarray
    ) -> None:
        targets = setup.head_targets(setup.train).reshape(len(setup.train), -1)
        self._has_classes, self._centre = bool(setup.classes), targets.mean(axis=0)
        self._spread = 1.0 if setup.classes else float(targets.std())
        # However many the values are, they get the same total variance, and so the same steps.
        gain = np.sqrt(SIMILARITIES / values.shape[1]) / (values.std(axis=0) + 1e-3)
        z, y = (values - values.mean(axis=0)) * gain, (targets[rows] - self._centre) / self._spread
        slopes = np.linalg.solve(z.T @ z + reader.penalty * len(z) * np.eye(z.shape[1]), z.T @ y)
        self._mean, self._gain = reader.tensor(values.mean(axis=0)), reader.tensor(gain)
        self._slopes = reader.tensor(slopes * (_LOGIT_GAIN if setup.classes else 1))
        self._bias = reader.tensor(setup.output_start if setup.classes else np.zeros(1))
        self._cosine_line = reader.tensor(np.array([np.mean(z[:, 0] * y[:, 0]), 0]))
        self._reads_cosine = isinstance(reader, Apart) and not setup.classes
        own = [self._slopes, self._bias, *[self._cosine_line] * self._reads_cosine]
        self.parameters = [parameter.requires_grad_() for parameter in own]

    def outputs(self, values: Any) -> Any:
        return (values - self._mean) * self._gain @ self._slopes + self._bias

    def losses(self, values: Any, labels: Any) -> tuple[Any, Any]:
        """The loss to report, and the loss to lower."""
        if self._has_classes:
            loss = torch.nn.functional.cross_entropy(self.outputs(values), labels.long())
            return loss, loss
        y = (labels - float(self._centre[0])) / self._spread
        loss = total = (self.outputs(values)[:, 0] - y).square().mean()
        if self._reads_cosine:
            slope, bias = self._cosine_line
            cosine = (values[:, 0] - self._mean[0]) * self._gain[0]
            total = loss + COSINE_SHARE * (cosine * slope + bias - y).square().mean()
        return loss * self._spread**2, total

    def export(self) -> Weights:
        kernel = self._gain[:, None] * self._slopes
        weights = {"readout/kernel": kernel, "readout/bias": self._bias - self._mean @ kernel}
        return {name: value.numpy(force=True) for name, value in weights.items()}


class _Variable(NamedTuple):
    """A tensor, as the training loop saves and restores it."""

    tensor: Any

    def numpy(self) -> np.ndarray:
        return np.array(self.tensor.numpy(force=True))

    def assign(self, value: np.ndarray) -> None:
        self.tensor.detach().copy_(torch.tensor(value))


class _Adam:
    """Adam with a warm-up, a cosine decay and clipped gradients."""

    def __init__(self, parameters: list[Any], peak: float, steps: int) -> None:
        self._parameters, self._peak, self._steps = parameters, peak, steps
        self._adam = torch.optim.Adam(parameters, eps=1e-7)
        # The state exists from the start, so that a checkpoint can be read into it.
        for parameter in parameters:
            moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
            self._adam.state[parameter] = {"step": torch.zeros(()), **moments}
        self.variables = [
            _Variable(one) for state in self._adam.state.values() for one in state.values()
        ]

    @property
    def steps_taken(self) -> int:
        return int(self._adam.state[self._parameters[0]]["step"])

    def descend(self, loss: Any) -> None:
        step, warm = self.steps_taken, max(1, round(WARM_UP_SHARE * self._steps))
        decay = 0.5 + 0.5 * math.cos(math.pi * max(step - warm, 0) / max(self._steps - warm, 1))
        self._adam.param_groups[0]["lr"] = self._peak * min((step + 1) / warm, decay)
        self._adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()


def _lengths(base: SentenceEncoder, pairs: Pairs, together: bool) -> np.ndarray:
    tokens = np.array([len(text.spans) for text in base.tokenise(pairs.texts)])
    return np.asarray((np.add if together else np.maximum)(tokens[pairs.a], tokens[pairs.b]))


def tune(
    setup: TrainingSetup, schedule: Schedule, base: SentenceEncoder, together: bool = False
) -> Tuned:
    """With `together`, `base` is tuned as a cross-encoder."""
    settings, train, validation = setup.settings, setup.train.pairs, setup.validation.pairs
    reader = (Together if together else Apart)(base, setup.directed, settings.units, schedule.seed)
    lengths = {pairs: _lengths(base, pairs, together) for pairs in (train, validation)}

    def read_all(pairs: Pairs, rows: np.ndarray) -> tuple[Any, np.ndarray]:
        """The values of these rows, and the rows in the order of those values."""
        rows = rows[np.argsort(lengths[pairs][rows], kind="stable")]
        batches = np.array_split(rows, math.ceil(len(rows) / settings.batch_size))
        with torch.no_grad():
            return torch.cat([reader.read(pairs, batch) for batch in batches]), rows

    untuned, probe = read_all(
        train, np.random.default_rng(schedule.seed).permutation(len(train))[:_PROBE]
    )
    readout = _Readout(reader, setup, untuned.numpy(force=True), probe)
    signals = readout.outputs if together else torch.nn.Identity()
    recorded = untuned.new_zeros(2, len(train), signals(untuned).shape[1])
    parameters = [*readout.parameters, *reader.parameters.values()]
    epoch_steps = math.ceil(len(train) / settings.batch_size)
    optimizer = _Adam(parameters, settings.learning_rate, schedule.epochs * epoch_steps)

    def learn(rows: np.ndarray) -> Any:
        values = reader.read(train, rows, settings.dropout)
        recorded[int(optimizer.steps_taken >= epoch_steps), rows] = signals(values).detach()
        reported, loss = readout.losses(values, reader.tensor(train.labels[rows]))
        optimizer.descend(loss)
        return reported.item()

    def validate() -> float:
        values, rows = read_all(validation, np.arange(len(validation)))
        return float(readout.losses(values, reader.tensor(validation.labels[rows]))[0].item())

    task = Task(
        list(map(_Variable, [*parameters, recorded])),
        optimizer,
        lambda random: batches_by_length(lengths[train], settings.batch_size, random),
        learn,
        validate,
    )
    history = fit(task, schedule)
    tuning = reader.export() | (readout.export() if together else {})
    first, last = recorded.numpy(force=True)
    if not last.any():  # a single epoch was kept
        return Tuned(tuning, [first], history)
    # The signals drift during tuning, so the first view gets the mean and deviation of the last.
    first = (first - first.mean(axis=0)) / (first.std(axis=0) + 1e-6)
    return Tuned(tuning, [first * last.std(axis=0) + last.mean(axis=0), last], history)

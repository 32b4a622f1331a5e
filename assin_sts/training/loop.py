"""The training loop: progress, early stopping, and a checkpoint from which the same command goes
on.
"""

import json
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice, progress

WARM_UP_SHARE = 0.08  # of the steps, in which a learning rate rises to its peak
_SAVE_EVERY = 60  # seconds


@dataclass(frozen=True)
class Task:
    kept: list[Any]  # variables that go back to their best epoch at the end
    optimizer: Any
    batches: Callable[[np.random.Generator], list[np.ndarray]]
    step: Callable[[np.ndarray], Any]  # learns from a batch, and gives its loss
    validate: Callable[[], float]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int  # epochs without a better validation loss; 0 runs them all and keeps the last
    seed: int
    checkpoint: Path | None


@dataclass
class _Position:
    history: list[dict[str, float]] = field(default_factory=list)
    batch: int = 0
    loss: float = 0.0  # summed over this epoch's batches

    @property
    def epochs_since_best(self) -> int:
        losses = [epoch["validation_loss"] for epoch in self.history]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def batches_by_length(
    lengths: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches whose pairs are of similar length, so that they need little padding."""
    order, batches = random.permutation(len(lengths)), []
    for start in range(0, len(order), 8 * size):
        pool = order[start : start + 8 * size]
        batches += np.array_split(
            pool[np.argsort(lengths[pool], kind="stable")], math.ceil(len(pool) / size)
        )
    return [batches[i] for i in random.permutation(len(batches))]


def dropped(arrays: Sequence[np.ndarray], rate: float, rows: np.ndarray) -> list[np.ndarray]:
    """Dropout on inputs of one shape, with one mask for all.

    The batch's rows seed it, so a resumed run repeats it.
    """
    if not rate:
        return list(arrays)
    kept = np.random.default_rng(rows).random(arrays[0].shape) >= rate
    return [array * kept / np.float32(1 - rate) for array in arrays]


def mean_loss(measure: Callable[[np.ndarray], Any], lengths: np.ndarray) -> float:
    """Over all rows, measured in batches of similar length."""
    batches = np.array_split(np.argsort(lengths), math.ceil(len(lengths) / 64))
    return sum(float(measure(rows)) * len(rows) for rows in batches) / len(lengths)


def fit(task: Task, schedule: Schedule) -> list[dict[str, float]]:
    """Train, leave the best weights in place, and give each epoch's losses."""
    position, best = _resume(task, schedule.checkpoint)
    while (
        len(position.history) < schedule.epochs
        and not 0 < schedule.patience <= position.epochs_since_best
    ):
        epoch, started = len(position.history) + 1, time.monotonic()
        batches = task.batches(np.random.default_rng([schedule.seed, epoch]))
        saved = started
        with _deferred_interrupt() as interrupted:
            for rows in progress(batches[position.batch :], f"Epoch {epoch}", unit=" batches"):
                position.loss += float(task.step(rows))
                position.batch += 1
                if interrupted.is_set() or time.monotonic() - saved > _SAVE_EVERY:
                    _save(task, position, best, schedule.checkpoint)
                    saved = time.monotonic()
                if interrupted.is_set():
                    break
        loss, validation = position.loss / len(batches), float(task.validate())
        if not math.isfinite(loss + validation):
            if schedule.checkpoint:
                schedule.checkpoint.unlink(missing_ok=True)
            raise AssinError("loss_not_finite", epoch=epoch)
        position = _Position(
            [*position.history, {"epoch": epoch, "loss": loss, "validation_loss": validation}]
        )
        if not position.epochs_since_best:
            best = [variable.numpy() for variable in task.kept]
        _save(task, position, best, schedule.checkpoint)
        seconds = time.monotonic() - started
        notice(
            "epoch_done",
            epoch=epoch,
            epochs=schedule.epochs,
            loss=loss,
            validation=validation,
            seconds=seconds,
        )
    if schedule.patience and position.epochs_since_best:
        notice("best_epoch_kept", epoch=len(position.history) - position.epochs_since_best)
        for variable, value in zip(task.kept, best, strict=True):
            variable.assign(value)
    return position.history


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Hold Ctrl-C back until the block ends, so that it cannot land in the middle of an update."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
    if interrupted.is_set():
        raise KeyboardInterrupt


def _save(task: Task, position: _Position, best: list[np.ndarray], path: Path | None) -> None:
    if path is None:
        return
    arrays = {
        f"now/{i}": variable.numpy()
        for i, variable in enumerate([*task.kept, *task.optimizer.variables])
    }
    arrays |= {f"best/{i}": value for i, value in enumerate(best)}
    with staged(path) as draft:
        save_file(
            {k: np.asarray(v) for k, v in arrays.items()},
            draft,
            {"position": json.dumps(asdict(position))},
        )


def _resume(task: Task, path: Path | None) -> tuple[_Position, list[np.ndarray]]:
    if path is None or not path.exists():
        return _Position(), []
    with safe_open(path, "numpy") as saved:
        position = _Position(**json.loads(saved.metadata()["position"]))
        for i, variable in enumerate([*task.kept, *task.optimizer.variables]):
            variable.assign(saved.get_tensor(f"now/{i}"))
        best = (
            [saved.get_tensor(f"best/{i}") for i in range(len(task.kept))]
            if position.history
            else []
        )
    notice("resuming", epochs=len(position.history), batches=position.batch)
    return position, best

"""Fit the student to the teacher's token vectors and sentence vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from assin_sts.embeddings.encoders.bert import taps_of
from assin_sts.embeddings.encoders.runtime import Runtime
from assin_sts.runtime.cores import cores
from recipes.encoder.optimisers import RowSteps, Soap
from recipes.encoder.student import Batch, Student

# A step has _BATCHES batches, each with _GROUPS lengths of text.
_GROUP_TOKENS, _GROUPS, _BATCHES = 160, 10, 2
_TOKEN_WEIGHTS = (0.25, 0.25, 0.5)  # at the three taps; the sentence vector has the weight 1
_RATE, _WORD_RATE, _WARM_UP = 1.1e-3, 1e-3, 15


def batches_of(texts: Sequence[list[int]], random: np.random.Generator) -> list[Batch]:
    by_length = defaultdict(list)
    for row in random.permutation(len(texts)):
        by_length[len(texts[row])].append(texts[row])
    groups = [
        group
        for length, rows in by_length.items()
        for group in np.array_split(
            np.array(rows), min(len(rows), -(-length * len(rows) // _GROUP_TOKENS))
        )
    ]
    groups = [groups[place] for place in random.permutation(len(groups))]
    return [groups[start : start + _GROUPS] for start in range(0, len(groups), _GROUPS)]


def _losses(ours: list[torch.Tensor], theirs: list[torch.Tensor], batch: Batch) -> torch.Tensor:
    """The share of the teacher's variance that the student misses: at each tap, and in the sentence
    vectors.
    """
    lengths = torch.tensor([group.shape[1] for group in batch for _ in group])
    owners = functional.one_hot(torch.arange(len(lengths)).repeat_interleave(lengths)).T.float()
    a, b = (functional.normalize(owners @ states[-1], dim=1) for states in (ours, theirs))
    # Or single words, which are most of the texts, would outweigh the sentences.
    weights = lengths.float().sqrt()
    by_text = (a - b).square().sum(1) @ weights / weights.sum()
    return torch.stack(
        [
            *(
                functional.mse_loss(x, y) / y.var(0).mean()
                for x, y in zip(ours, theirs, strict=True)
            ),
            by_text,
        ]
    )


def distil(
    student: Student, teacher: Runtime, pieces: np.ndarray, batches: list[Batch]
) -> Iterator[np.ndarray]:
    """One pass over the batches.

    It yields each step's losses, which are measured before the student learns.
    """
    torch.set_num_threads(1)  # each core takes a batch of its own
    optimisers, word_steps = (
        [Soap(value) for value in student.values.values()],
        RowSteps(student.words),
    )

    def gradients(values: dict[str, torch.Tensor], batch: Batch) -> tuple[torch.Tensor, ...]:
        taught = [np.concatenate(teacher.run(pieces[group]), axis=1) for group in batch]
        numbers = torch.tensor(np.concatenate([group.ravel() for group in batch]))
        states = student.states(values, words := student.words[numbers].requires_grad_(), batch, [])
        ours = [states[tap] for tap in taps_of(student.depth)]
        losses = _losses(ours, list(torch.tensor(np.concatenate(taught, axis=1))), batch)
        total = losses @ torch.tensor([*_TOKEN_WEIGHTS, 1])
        return losses.detach(), numbers, *torch.autograd.grad(total, [words, *values.values()])

    def update(rate: float, optimiser: Soap, parts: Sequence[torch.Tensor]) -> None:
        optimiser.step(torch.stack(list(parts)).sum(0, dtype=torch.float32), rate)

    steps = -(-len(batches) // _BATCHES)
    with ThreadPoolExecutor(cores()) as pool:
        for step in range(steps):
            done = pool.map(
                partial(gradients, student.working_copy()), batches[step * _BATCHES :][:_BATCHES]
            )
            losses, numbers, for_words, *for_values = zip(*done, strict=True)
            share = min((step + 1) / _WARM_UP, 1) * (1 - step / steps)
            list(pool.map(partial(update, _RATE * share), optimisers, for_values))
            word_steps.step(torch.cat(numbers), torch.cat(for_words), _WORD_RATE * share)
            yield torch.stack(losses).mean(0).numpy()

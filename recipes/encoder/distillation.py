"""Fit the student to the teacher's token vectors and sentence vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from assin_sts.embeddings.encoders.runtime import BertRuntime
from assin_sts.embeddings.encoders.transformer import taps_of
from assin_sts.runtime.cores import cores
from recipes.encoder.optimisers import RowSteps, Soap
from recipes.encoder.student import Batch, Student

# A step has _BATCHES batches, each with _GROUPS lengths of text.
_GROUP_TOKENS, _GROUPS, _BATCHES = 160, 10, 2
_TOKEN_WEIGHTS = (0.25, 0.25, 0.5)  # at the three taps; the sentence vector has the weight 1
_RATE, _WORD_RATE, _WARM_UP = 1.1e-3, 1e-3, 15


class Group(NamedTuple):
    """Texts of one length, as rows of piece numbers."""

    student: np.ndarray
    teacher: np.ndarray  # the same texts, without chat spelling


def batches_of(
    ours: Sequence[list[int]], theirs: Sequence[list[int]], random: np.random.Generator
) -> list[list[Group]]:
    alike = defaultdict(list)
    for row in random.permutation(len(ours)):
        alike[len(ours[row]), len(theirs[row]), ours[row] == theirs[row]].append(row)
    groups = [
        Group(np.array([ours[row] for row in some]), np.array([theirs[row] for row in some]))
        for (length, *_), rows in alike.items()
        for some in np.array_split(rows, min(len(rows), -(-length * len(rows) // _GROUP_TOKENS)))
    ]
    groups = [groups[place] for place in random.permutation(len(groups))]
    return [groups[start : start + _GROUPS] for start in range(0, len(groups), _GROUPS)]


def _lengths(batch: Batch) -> torch.Tensor:
    return torch.tensor([texts.shape[1] for texts in batch for _ in texts])


def _sentence_vectors(tokens: torch.Tensor, batch: Batch) -> torch.Tensor:
    lengths = _lengths(batch)
    owners = functional.one_hot(torch.arange(len(lengths)).repeat_interleave(lengths))
    return functional.normalize(owners.T.float() @ tokens, dim=1)


def _losses(
    ours: list[torch.Tensor], theirs: list[torch.Tensor], groups: list[Group]
) -> torch.Tensor:
    """The share of the teacher's variance that the student misses: at each tap, and in the sentence
    vectors. Tokens are compared only where both read the same text.
    """
    read, taught = [group.student for group in groups], [group.teacher for group in groups]
    misses = _sentence_vectors(ours[-1], read) - _sentence_vectors(theirs[-1], taught)
    # Or single words, which are most of the texts, would outweigh the sentences.
    weights = _lengths(taught).float().sqrt()
    by_text = misses.square().sum(1) @ weights / weights.sum()
    is_same = torch.tensor([np.array_equal(*group) for group in groups])
    own_rows, their_rows = (
        is_same.repeat_interleave(torch.tensor([texts.size for texts in batch]))
        for batch in (read, taught)
    )
    by_token = [
        functional.mse_loss(x[own_rows], y[their_rows]) / y.var(0).mean()
        for x, y in zip(ours, theirs, strict=True)
    ]
    return torch.stack([*by_token, by_text]).nan_to_num()


def distil(
    student: Student, teacher: BertRuntime, pieces: np.ndarray, batches: list[list[Group]]
) -> Iterator[np.ndarray]:
    """One pass over the batches.

    It yields each step's losses, which are measured before the student learns.
    """
    torch.set_num_threads(1)  # each core takes a batch of its own
    optimisers, word_steps = (
        [Soap(value) for value in student.values.values()],
        RowSteps(student.words),
    )

    def gradients(values: dict[str, torch.Tensor], groups: list[Group]) -> tuple[torch.Tensor, ...]:
        taught = [np.concatenate(teacher.states(pieces[group.teacher]), axis=1) for group in groups]
        batch = [group.student for group in groups]
        numbers = torch.tensor(np.concatenate([group.ravel() for group in batch]))
        states = student.states(values, words := student.words[numbers].requires_grad_(), batch, [])
        ours = [states[tap] for tap in taps_of(student.depth)]
        losses = _losses(ours, list(torch.tensor(np.concatenate(taught, axis=1))), groups)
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

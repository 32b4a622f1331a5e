"""The student: some of the teacher's layers, made narrower.

It runs in PyTorch, which has fast bfloat16 on a CPU.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from assin_sts.embeddings.encoders.bert import DENSE, NORMS, Bert

# Each array has texts of one length, as rows of piece numbers, so nothing is padded.
Batch = list[np.ndarray]
_WORDS = "embeddings.word_embeddings.weight"


class Student:
    """`values` has each trained tensor under BERT's name for it."""

    def __init__(self, teacher: Bert, pieces: np.ndarray, layers: Sequence[int]) -> None:
        self.heads, self.depth, self._epsilon = teacher.heads, len(layers), teacher.epsilon
        self.words, self._positions = (
            torch.tensor(teacher.words.take(pieces)),
            torch.tensor(teacher.places),
        )
        parts = {"embeddings.LayerNorm": teacher.norm}
        every = teacher.layers({})
        for number, layer in enumerate(every[kept] for kept in layers):
            for part, names in DENSE.items():
                weights, biases = (np.split(array.T, len(names)) for array in layer[part])
                parts |= {
                    f"encoder.layer.{number}.{n}": (w, b)
                    for n, w, b in zip(names, weights, biases, strict=True)
                }
            parts |= {f"encoder.layer.{number}.{name}": layer[part] for part, name in NORMS.items()}
        self.values = {
            f"{name}.{kind}": torch.tensor(np.ascontiguousarray(array), requires_grad=True)
            for name, arrays in parts.items()
            for kind, array in zip(("weight", "bias"), arrays, strict=True)
        }

    def working_copy(self) -> dict[str, torch.Tensor]:
        """The dense layers compute in bfloat16.

        Their sums over many steps stay in full precision.
        """
        return {
            name: value if "LayerNorm" in name else value.detach().bfloat16().requires_grad_()
            for name, value in self.values.items()
        }

    def states(
        self,
        values: dict[str, torch.Tensor],
        words: torch.Tensor,
        batch: Batch,
        hidden: list[torch.Tensor],
    ) -> list[torch.Tensor]:
        """Each layer's token vectors, end to end.

        `hidden` gets the values of its feed-forward units.
        """

        def dense(name: str, x: torch.Tensor) -> torch.Tensor:
            return functional.linear(x, values[f"{name}.weight"], values[f"{name}.bias"])

        def norm(name: str, x: torch.Tensor) -> torch.Tensor:
            scale, shift = values[f"{name}.LayerNorm.weight"], values[f"{name}.LayerNorm.bias"]
            return functional.layer_norm(x, scale.shape, scale, shift, self._epsilon)

        def attend(group: np.ndarray, *parts: torch.Tensor) -> torch.Tensor:
            by_head = (part.view(*group.shape, self.heads, -1).transpose(1, 2) for part in parts)
            return (
                functional.scaled_dot_product_attention(*by_head)
                .transpose(1, 2)
                .reshape(group.size, -1)
            )

        places = np.concatenate([np.tile(np.arange(group.shape[1]), len(group)) for group in batch])
        x, sizes, states = (
            norm("embeddings", words + self._positions[places]),
            [group.size for group in batch],
            [],
        )
        for layer in (f"encoder.layer.{number}" for number in range(self.depth)):
            short = x.bfloat16()
            parts = (
                dense(f"{layer}.{name}", short).float().split(sizes) for name in DENSE["attend"]
            )
            attended = torch.cat(list(map(attend, batch, *parts))).bfloat16()
            x = norm(
                f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", attended)
            )
            hidden.append(functional.gelu(dense(f"{layer}.intermediate.dense", x.bfloat16())))
            states.append(
                x := norm(f"{layer}.output", x + dense(f"{layer}.output.dense", hidden[-1]))
            )
        return states

    @torch.no_grad()
    def narrow(self, batch: Batch, units: int) -> None:
        """Keep the feed-forward units that move the output most.

        By least squares, they take over from the others.
        """
        hidden: list[torch.Tensor] = []
        self.states(
            self.working_copy(),
            self.words[np.concatenate([group.ravel() for group in batch])],
            batch,
            hidden,
        )
        for number, values in enumerate(x.double() for x in hidden):
            inner, outer = (
                f"encoder.layer.{number}.intermediate.dense",
                f"encoder.layer.{number}.output.dense",
            )
            weight, mean, covariance = (
                self.values[f"{outer}.weight"].double(),
                values.mean(0),
                values.T.cov(),
            )
            kept = (values.std(0) * weight.norm(dim=0)).topk(units).indices.sort().values
            covariance += 0.01 * covariance.diagonal().mean() * torch.eye(len(mean))
            refitted = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ weight.T).T
            changed = {
                f"{inner}.weight": self.values[f"{inner}.weight"][kept],
                f"{inner}.bias": self.values[f"{inner}.bias"][kept],
                f"{outer}.weight": refitted,
                f"{outer}.bias": self.values[f"{outer}.bias"]
                + weight @ mean
                - refitted @ mean[kept],
            }
            self.values |= {
                name: value.float().contiguous().requires_grad_() for name, value in changed.items()
            }

    def tensors(self) -> dict[str, np.ndarray]:
        """A whole checkpoint.

        The teacher's one segment vector is in the vectors of the positions.
        """
        fixed = {
            _WORDS: self.words,
            "embeddings.position_embeddings.weight": self._positions,
            "embeddings.token_type_embeddings.weight": torch.zeros(2, self.words.shape[1]),
        }
        return {name: value.detach().numpy() for name, value in (fixed | self.values).items()}

"""Two optimisers, for a training that has only a few thousand steps."""

import torch

_MOMENTUM, _MEMORY = 0.9, 0.98
_REFRESH = 20  # steps between two estimates of the eigenvectors


class Soap:
    """Adam in the eigenbasis of the gradients' covariances (Vyas et al. 2024), for one tensor.

    A vector gets plain Adam.
    """

    def __init__(self, value: torch.Tensor) -> None:
        self._value, self._steps = value, 0
        self._mean, self._square = torch.zeros_like(value), torch.zeros_like(value)
        self._covariances = (
            [torch.zeros(size, size) for size in value.shape] if value.ndim == 2 else []
        )
        self._bases: list[torch.Tensor] = []

    def _rotated(self, x: torch.Tensor, back: bool = False) -> torch.Tensor:
        if not self._bases:
            return x
        left, right = (basis.T if back else basis for basis in self._bases)
        return (left.T @ x.bfloat16() @ right).float()

    def _refresh(self) -> None:
        if not self._bases:
            self._bases = [torch.linalg.eigh(c)[1].flip(1).bfloat16() for c in self._covariances]
            return
        mean = self._rotated(self._mean, back=True)
        for side, covariance in enumerate(self._covariances):  # one step of the power method
            moved = covariance @ (basis := self._bases[side].float())
            order = (basis * moved).sum(0).argsort(descending=True)
            self._square = self._square.index_select(side, order)
            self._bases[side] = torch.linalg.qr(moved[:, order])[0].bfloat16()
        self._mean = self._rotated(mean)

    @torch.no_grad()
    def step(self, gradient: torch.Tensor, rate: float) -> None:
        if self._covariances and self._steps % 2 == 0:
            short = gradient.bfloat16()
            for covariance, side in zip(self._covariances, (short, short.T), strict=True):
                covariance.lerp_((side @ side.T).float(), 2 * (1 - _MEMORY))
            if self._steps % _REFRESH == 0 or self._steps == 4:
                self._refresh()
        self._steps += 1
        rotated = self._rotated(gradient)
        self._mean.lerp_(rotated, 1 - _MOMENTUM)
        self._square.lerp_(rotated.square(), 1 - _MEMORY)
        rate *= (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._value.sub_(
            self._rotated(self._mean / (self._square.sqrt() + 1e-10), back=True), alpha=rate
        )


class RowSteps:
    """RMSProp for the vectors of word pieces.

    A step reads and changes only the rows of its own batch.
    """

    def __init__(self, table: torch.Tensor) -> None:
        self._table, self._square, self._seen = (
            table,
            torch.zeros(len(table)),
            torch.zeros(len(table)),
        )

    def step(self, numbers: torch.Tensor, gradients: torch.Tensor, rate: float) -> None:
        rows, places = numbers.unique(return_inverse=True)
        summed = torch.zeros(len(rows), gradients.shape[1]).index_add_(0, places, gradients)
        self._seen[rows] += 1
        self._square[rows] = self._square[rows].lerp(summed.square().mean(1), 1 - _MOMENTUM)
        size = (self._square[rows] / (1 - _MOMENTUM ** self._seen[rows])).sqrt()
        self._table[rows] -= rate * summed / (size[:, None] + 1e-12)

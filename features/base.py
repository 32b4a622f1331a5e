"""The base class of feature groups, and helpers that groups share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, cast

import numpy as np

from assin_sts.embeddings.provider import EmbeddingProvider
from assin_sts.errors import AssinError
from assin_sts.text.pairs import Pairs

State = dict[str, np.ndarray]


class FeatureGroup(ABC):
    """Named columns of numbers that compare two texts.

    A row must depend on its pair and on the fitted state alone.
    """

    name: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    description: ClassVar[str] = ""
    # True if texts that `fit` saw get other values than new texts would.
    out_of_fold: ClassVar[bool] = False
    # True if the values depend on which text comes first. Only entailment can use such a group.
    directional: ClassVar[bool] = False
    _fitted_from: ClassVar[tuple[str, ...]] = ()  # catalogue entries that `fit` reads
    # What the values depend on besides the texts: "vectors", if the group calls `word_vectors`.
    needs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, provider: EmbeddingProvider | None = None) -> None:
        # A group that reads it always gets one.
        self._provider = cast(EmbeddingProvider, provider)

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """A unit vector for each lower-case word. An unknown word gets one from its spelling."""
        if "vectors" not in self.needs:
            raise AssinError("group_needs_vectors", name=self.name)
        return self._provider.vectors.directions(words)

    def fit(self, texts: Sequence[str]) -> None:  # noqa: B027 (most groups have nothing to learn)
        """Learn from the distinct training texts."""

    @abstractmethod
    def transform(self, pairs: Pairs) -> np.ndarray:
        """A row for each pair, and a column for each name in `columns`."""

    def state(self) -> State:
        """What `fit` learned, as numeric arrays."""
        return {}

    def restore(self, state: State) -> None:  # noqa: B027
        """The reverse of `state`, called in place of `fit`."""

    def known_words(self, text: str) -> dict[str, bool] | None:
        """For a group with a vocabulary: the words that it looks up, and whether it has each."""
        return None

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        """What this group sees differ, for explanations: its kind, and the words in each text."""
        return []


def pack_words(words: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), dtype=np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def ratios(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    return parts / np.where(wholes == 0, np.inf, wholes)


def smaller_and_larger(values: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Turn a row of values for each text into two columns for each value, whatever the pair's
    order.
    """
    both = np.sort(np.stack([values[pairs.a], values[pairs.b]], axis=-1))
    return both.reshape(len(pairs), -1)

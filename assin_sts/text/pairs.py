"""Pairs of texts, held so that work is done once for each distinct text."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from assin_sts.text.normalisation import ZERO_WIDTH_SPACE, normalise


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pair `i` is `texts[a[i]]` and `texts[b[i]]`. The texts are distinct and normalised.

    `labels` is NaN for a pair with no label. Iterating gives each pair's two texts.
    """

    texts: list[str]
    a: np.ndarray
    b: np.ndarray
    labels: np.ndarray
    ids: list[str]

    @classmethod
    def of(
        cls,
        text_a: Iterable[str],
        text_b: Iterable[str],
        labels: Iterable[float] | None = None,
        ids: Iterable[str] | None = None,
    ) -> "Pairs":
        places: dict[str, int] = {}
        typed = list(chain.from_iterable(zip(text_a, text_b, strict=True)))
        numbers = {
            text: places.setdefault(normalise(text), len(places)) for text in dict.fromkeys(typed)
        }
        a, b = np.fromiter(map(numbers.__getitem__, typed), np.int64, len(typed)).reshape(-1, 2).T
        values = np.full(len(a), np.nan) if labels is None else np.fromiter(labels, float)
        return cls(list(places), a, b, values, list(ids or map(str, range(1, len(a) + 1))))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls.of(
            (first for part in parts for first, _ in part),
            (second for part in parts for _, second in part),
            (label for part in parts for label in part.labels),
            [name for part in parts for name in part.ids],
        )

    def __len__(self) -> int:
        return len(self.a)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((self.texts[i], self.texts[j]) for i, j in self.indices())

    def indices(self) -> Iterator[tuple[int, int]]:
        return zip(self.a.tolist(), self.b.tolist(), strict=True)

    def whole(self) -> np.ndarray:
        """Which pairs have no empty text."""
        filled = np.array(list(map(bool, self.texts)), dtype=bool)
        return filled[self.a] & filled[self.b]

    def take(self, rows: np.ndarray | slice) -> "Pairs":
        """Some rows, by number, mask or slice, with only the texts that they use."""
        chosen = np.arange(len(self))[rows]
        used, places = np.unique(
            np.concatenate([self.a[chosen], self.b[chosen]]), return_inverse=True
        )
        return Pairs(
            [self.texts[i] for i in used.tolist()],
            places[: len(chosen)],
            places[len(chosen) :],
            self.labels[chosen],
            [self.ids[row] for row in chosen.tolist()],
        )

    def keys(self, ordered: bool = False) -> np.ndarray:
        """A 64-bit hash of each pair that ignores capitals and, unless `ordered`, the order of its
        texts.
        """
        plain = [text.lower().replace(ZERO_WIDTH_SPACE, "") for text in self.texts]
        joined = (
            "\n".join((list if ordered else sorted)((plain[i], plain[j])))
            for i, j in self.indices()
        )
        hashes = (hashlib.blake2b(pair.encode(), digest_size=8).digest() for pair in joined)
        return np.frombuffer(b"".join(hashes), dtype="<u8")

    def fingerprint(self) -> str:
        """A checksum of the texts and labels, in order."""
        content = "\n".join(map("\t".join, self)).encode() + self.labels.astype("<f8").tobytes()
        return hashlib.sha256(content).hexdigest()[:24]


NO_PAIRS = Pairs.of([], [])

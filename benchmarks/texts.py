"""Real news pairs, and inputs of any size that are spliced from them, so that no text repeats."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from assin_sts.corpora.datasets import load_dataset

ORPHAN_SHARE = 0.1  # of left rows, which have no partner


def write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def news_pairs(size: int) -> list[tuple[str, str]]:
    """ASSIN 1's 10,000 pairs as they are, with the test split first.

    Any further pairs are spliced.
    """
    splits = load_dataset("assin1").splits
    real = [pair for name in ("test", "dev", "train") for pair in splits[name]]
    return real[:size] + distinct_pairs(size - len(real), "assin1")


def distinct_pairs(size: int, dataset: str = "assin1+2") -> list[tuple[str, str]]:
    """The first halves of one real pair, and the second halves of another."""
    real = [(a.split(), b.split()) for a, b in load_dataset(dataset).everything()]
    draw, pairs = random.Random(0), []
    seen: set[str] = set()
    while len(pairs) < size:
        starts, ends = draw.choices(real, k=2)
        a, b = (
            " ".join(x[: len(x) // 2] + y[len(y) // 2 :]) for x, y in zip(starts, ends, strict=True)
        )
        if a != b and a not in seen and b not in seen:
            seen |= {a, b}
            pairs.append((a, b))
    return pairs


def _retyped(text: str, draw: random.Random) -> str:
    """A typing error; and sometimes a lost word, another order, or capitals."""
    words = text.split()
    if draw.random() < 0.5:
        del words[draw.randrange(len(words))]
    if draw.random() < 0.3:
        words = words[3:] + words[:3]
    text = " ".join(words)
    place = draw.randrange(len(text) - 1)
    text = (
        text[:place]
        + draw.choice(["", text[place + 1] + text[place], draw.choice("aeiosr")])
        + text[place + 2 :]
    )
    return text.upper() if draw.random() < 0.2 else text


def two_tables(size: int) -> tuple[list[str], list[str], list[int]]:
    """Left rows, right rows of eight words, and each left row's partner from 1, or 0 if it has
    none.
    """
    sentences = [
        words
        for text in load_dataset("assin1").everything().texts
        if len(words := text.split()) > 4
    ]
    draw = random.Random(0)
    made: dict[str, None] = {}
    while len(made) < 2 * size:
        spans = [
            words[(start := draw.randrange(len(words) - 3)) : start + 4]
            for words in draw.choices(sentences, k=2)
        ]
        made[" ".join(spans[0] + spans[1])] = None
    texts = list(made)
    sources = [
        row + size * (draw.random() < ORPHAN_SHARE) for row in draw.sample(range(size), size)
    ]
    return (
        [_retyped(texts[row], draw) for row in sources],
        texts[:size],
        [(row + 1) * (row < size) for row in sources],
    )

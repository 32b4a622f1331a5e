"""Slices of a data set: the kinds of pair on which a system may do well or badly."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.features.groups.denial import Denial
from assin_sts.features.groups.lexical import Lexical
from assin_sts.features.groups.names import Names
from assin_sts.features.groups.numbers import Numbers
from assin_sts.text.normalisation import words
from assin_sts.text.pairs import Pairs

Slices = dict[str, np.ndarray]  # for each name, which pairs belong
_PASSIVE = re.compile(
    r"\b(?:é|são|era|eram|foi|foram|será|serão|seja|sejam|ser|sendo|sido) (?:\w+mente )?"
    r"(?:\w{2,}[aií]d|feit|post|abert|escrit|mort|pres|vist|pag|eleit|aceit|cobert)[oa]s?\b",
    re.IGNORECASE,
)
_MOST_VALUES = 20


def usual_slices(dataset: Dataset, pairs: Pairs) -> Slices:
    """A pair is in `negation`, `numbers`, `names` or `passive` if either text has one."""

    def either(has: Callable[[str], Any]) -> np.ndarray:
        found = np.array([bool(has(text)) for text in pairs.texts])
        return np.asarray(found[pairs.a] | found[pairs.b])

    lengths = np.array([len(words(text)) for text in pairs.texts])
    labels = (
        by_value("label", [dataset.classes[int(label)] for label in pairs.labels])
        if dataset.classes
        else _by_range("label", pairs.labels, np.linspace(*dataset.scale, 5))
    )
    return {
        "all": np.ones(len(pairs), dtype=bool),
        "negation": either(lambda text: Denial().differences(text, "")),
        "numbers": either(lambda text: Numbers().differences(text, "")),
        "names": either(lambda text: Names().differences(text, "")),
        "passive": either(_PASSIVE.search),
        **_by_thirds("length", lengths[pairs.a] + lengths[pairs.b]),
        **_by_thirds("word overlap", Lexical().transform(pairs)[:, 0]),
        **labels,
    }


def _by_range(name: str, values: np.ndarray, edges: np.ndarray) -> Slices:
    """A range has its lower edge, and the last one has both."""
    edges = np.unique(edges) if np.ptp(edges) else edges[:2]
    places = np.searchsorted(edges[1:-1], values, side="right")
    return {
        f"{name} {low:.4g} to {high:.4g}": (places == place) & np.isfinite(values)
        for place, (low, high) in enumerate(pairwise(edges))
    }


def _by_thirds(name: str, values: np.ndarray) -> Slices:
    return _by_range(name, values, np.nanquantile(values, np.linspace(0, 1, 4)).round(2))


def by_value(name: str, values: Sequence[Any]) -> Slices:
    """True and false give one slice, many numbers give three ranges, and other values give a slice
    each. The rarest ones of many values share a slice.
    """
    if all(isinstance(value, bool | np.bool_) for value in values):
        return {name: np.array(values, dtype=bool)}
    texts = np.array(["" if value is None else str(value).strip() for value in values])
    counts = Counter(texts.tolist())
    if len(counts) > _MOST_VALUES:
        with suppress(ValueError):
            numbers = [float(text.replace(",", ".") or "nan") for text in texts]
            return _by_thirds(name, np.array(numbers))
    common = sorted(value for value, _ in counts.most_common(_MOST_VALUES))
    slices = {f"{name} {value or '(empty)'}": texts == value for value in common}
    return slices | {f"{name} (other values)": ~np.isin(texts, common)}

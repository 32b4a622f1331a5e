"""Data sets by name or by path."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from assin_sts.corpora.pair_files import Layout, read_labelled
from assin_sts.corpora.splits import HELD_OUT_SHARE, hold_out, report_overlaps
from assin_sts.data import FOLDER
from assin_sts.errors import AssinError, unknown_name
from assin_sts.messages import Option
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.home import digest
from assin_sts.resources.locate import obtain
from assin_sts.runtime.notices import warn
from assin_sts.tables import ReadOptions, Table
from assin_sts.tables.table import Dialect
from assin_sts.text.pairs import NO_PAIRS, Pairs

SAMPLE = FOLDER / "sample.csv"
SPLITS = ("train", "dev", "test")
Scale = tuple[float, float]

# The catalogue entries of each named data set.
DATASETS = {
    "assin2": ["assin2"],
    "assin1": ["assin1-br", "assin1-pt"],
    "assin1-pt": ["assin1-pt"],
    "assin1-br": ["assin1-br"],
    "assin1+2": ["assin1-br", "assin1-pt", "assin2"],
    "sick": ["sick"],
    "sick-br": ["sick-br"],
    "stsb-pt": ["stsb-pt"],
    "sample": [],
}


@dataclass(frozen=True)
class FileOptions:
    """The options for a user's own labelled file."""

    layout: Layout = field(default_factory=Layout)
    dev: Path | None = None
    test: Path | None = None
    scale: Scale | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    splits: dict[str, Pairs]  # train, dev and test, as published
    scale: Scale
    checksum: str  # a checksum of the pairs, which does not depend on the seed
    split_by_seed: bool = False
    unmatched: list[str] = field(default_factory=list)  # texts with no partner, from a file of true matches
    as_written: Pairs = NO_PAIRS  # a user's own file, in its order
    dialect: Dialect = field(default_factory=Dialect)

    def everything(self) -> Pairs:
        return Pairs.joined(list(self.splits.values()))

    def file_order(self, pairs: Pairs) -> np.ndarray:
        """The order that puts some of its pairs as the user's file has them. Any others come last."""
        places: dict[tuple[str, tuple[str, str]], list[int]] = {}
        for place, pair in enumerate(zip(self.as_written.ids, self.as_written, strict=True)):
            places.setdefault(pair, []).append(place)
        found = (places.get(pair) or [len(self.as_written)] for pair in zip(pairs.ids, pairs, strict=True))
        return np.argsort([rows.pop(0) for rows in found], kind="stable")


def _checksum(splits: dict[str, Pairs], by_seed: bool) -> str:
    return digest(np.sort(np.concatenate([pairs.keys() for pairs in splits.values()])).tolist(), by_seed)


def load_dataset(
    name: str | Table, options: FileOptions | None = None, seed: int = 0, matches: bool = False
) -> Dataset:
    """With `matches`, a file that has no labels is read as a list of true matches."""
    options = options or FileOptions()
    if isinstance(name, Table):
        dataset = _own(name, options, seed, matches)
    elif name in DATASETS:
        if options != FileOptions():
            raise AssinError("named_dataset_options", name=name)
        splits = _sts_benchmark() if name == "stsb-pt" else _published(name)
        dataset = Dataset(name, splits, (0.0 if name == "stsb-pt" else 1.0, 5.0), _checksum(splits, by_seed=False))
    elif Path(name).exists():
        dataset = _own(Path(name), options, seed, matches)
    else:
        raise unknown_name("unknown_dataset", name, DATASETS)
    report_overlaps(dataset.name, dataset.splits)
    return dataset


def related_corpora(first: str, second: str) -> bool:
    """ASSIN 2 derives from SICK-BR, which translates SICK: weights from one side have seen the other."""
    names = {first, second}
    return bool(names & {"assin2", "assin1+2"} and names & {"sick", "sick-br"})


def _by_column(pairs: Pairs, column: np.ndarray | None) -> dict[str, Pairs]:
    if column is None:
        return {"train": pairs, "dev": NO_PAIRS, "test": NO_PAIRS}
    return {split: pairs.take(column == split) for split in SPLITS}


def _published(name: str) -> dict[str, Pairs]:
    sources = [obtain(entry_named(entry)) for entry in DATASETS[name]] or [[SAMPLE]]
    parts = []
    for paths in sources:
        read = [read_labelled(path, Layout()) for path in paths]
        if len(read) == 1:
            parts.append(_by_column(read[0].pairs, read[0].splits))
        else:
            parts.append({split: file.pairs for split, file in zip(SPLITS, read, strict=True)})
    return {split: Pairs.joined([part[split] for part in parts]) for split in SPLITS}


def _sts_benchmark() -> dict[str, Pairs]:
    """Its files have no header. Train and dev are of use without the test split, so a missing one is only a warning."""
    paths, layout = obtain(entry_named("stsb-pt")), Layout(reading=ReadOptions("utf-8", ",", ".", no_header=True))
    try:
        paths += obtain(entry_named("stsb-pt-test"))
    except AssinError as error:
        warn("test_split_missing", cause=error.message)
    return dict.fromkeys(SPLITS, NO_PAIRS) | {
        split: read_labelled(path, layout).pairs for split, path in zip(SPLITS, paths, strict=False)
    }


def _own(source: Path | Table, options: FileOptions, seed: int, matches: bool) -> Dataset:
    path = source if isinstance(source, Path) else Path(source.path or "table")
    pairs, column, unmatched, dialect = read_labelled(source, options.layout, matches)
    splits = _by_column(pairs, column)
    for split, other in (("dev", options.dev), ("test", options.test)):
        if other and len(splits[split]):
            raise AssinError("split_given_twice", path=path, split=split, option=Option(split))
        if other:
            splits[split] = read_labelled(other, options.layout, matches).pairs
    by_seed = column is None and not options.dev and not options.test
    if by_seed:
        rest, splits["test"] = hold_out(pairs, 2 * HELD_OUT_SHARE, seed)
        splits["train"], splits["dev"] = hold_out(rest, HELD_OUT_SHARE / (1 - 2 * HELD_OUT_SHARE), seed)
    scale, checksum = _scale(path, splits, options.scale), _checksum(splits, by_seed)
    return Dataset(path.name, splits, scale, checksum, by_seed, unmatched, pairs, dialect)


def _scale(path: Path, splits: dict[str, Pairs], given: Scale | None) -> Scale:
    labels = np.concatenate([pairs.labels for pairs in splits.values()])
    low, high = float(labels.min()), float(labels.max())
    if given and (low < given[0] or high > given[1]):
        raise AssinError("labels_outside_scale", path=path, low=low, high=high)
    if given or high - low < 0.5:
        return given or (low, high)
    return float(math.floor(low)), float(math.ceil(high))

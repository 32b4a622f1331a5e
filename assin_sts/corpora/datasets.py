"""Data sets by name or by path."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from assin_sts.corpora.classes import ASSIN_CLASSES, class_of_grade, classes_of, place_in
from assin_sts.corpora.pair_files import Layout, read_labelled
from assin_sts.corpora.splits import HELD_OUT_SHARE, hold_out, report_overlaps
from assin_sts.corpora.unsplit import UNSPLIT, read_unsplit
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
TASKS = ("similarity", "entailment")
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
    **{name: [name] for name in UNSPLIT},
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
    # Texts with no partner, from a file of true matches.
    unmatched: list[str] = field(default_factory=list)
    as_written: Pairs = NO_PAIRS  # a user's own file, in its order
    dialect: Dialect = field(default_factory=Dialect)
    classes: tuple[str, ...] = ()  # for entailment; a pair's label is then a place in this list

    def everything(self) -> Pairs:
        return Pairs.joined(list(self.splits.values()))

    def file_order(self, pairs: Pairs) -> np.ndarray:
        """The order that puts some of its pairs as the user's file has them.

        Any others come last.
        """
        places: dict[tuple[str, tuple[str, str]], list[int]] = {}
        for place, pair in enumerate(zip(self.as_written.ids, self.as_written, strict=True)):
            places.setdefault(pair, []).append(place)
        found = (
            places.get(pair) or [len(self.as_written)]
            for pair in zip(pairs.ids, pairs, strict=True)
        )
        return np.argsort([rows.pop(0) for rows in found], kind="stable")


def _checksum(splits: dict[str, Pairs], by_seed: bool) -> str:
    return digest(
        np.sort(np.concatenate([pairs.keys() for pairs in splits.values()])).tolist(), by_seed
    )


def load_dataset(
    name: str | Table,
    options: FileOptions | None = None,
    seed: int = 0,
    matches: bool = False,
    task: str = "similarity",
) -> Dataset:
    """With `matches`, a file that has no labels is read as a list of true matches."""
    if task not in TASKS:
        raise unknown_name("unknown_choice", task, TASKS)
    options, classes = options or FileOptions(), list[str]() if task == "entailment" else None
    if isinstance(name, Table) or (name not in DATASETS and Path(name).exists()):
        dataset = _own(
            name if isinstance(name, Table) else Path(name), options, seed, matches, classes
        )
    elif name not in DATASETS:
        raise unknown_name("unknown_dataset", name, DATASETS)
    elif options != FileOptions():
        raise AssinError("named_dataset_options", name=name)
    elif name in ("stsb-pt", *UNSPLIT) and classes is not None:
        raise AssinError("no_entailment_labels", name=name)
    elif name in UNSPLIT:
        splits = _by_seed(pairs := read_unsplit(name), seed)
        dataset = Dataset(
            name, splits, UNSPLIT[name][1], _checksum(splits, by_seed=True), True, as_written=pairs
        )
    else:
        splits = sts_benchmark() if name == "stsb-pt" else _published(name, classes)
        dataset = Dataset(
            name, splits, (0.0 if name == "stsb-pt" else 1.0, 5.0), _checksum(splits, by_seed=False)
        )
    report_overlaps(dataset.name, dataset.splits)
    if classes is None:
        return dataset
    # ASSIN 2 labels a paraphrase as an entailment, so its union with ASSIN 1 has two classes.
    wanted = ASSIN_CLASSES[:2] if name == "assin1+2" else classes_of(classes)
    return with_classes(replace(dataset, classes=tuple(classes)), wanted)


def load_for(mode: str, name: str | Table, options: FileOptions, seed: int) -> Dataset:
    """The data set with the kind of label that a model in this mode reads."""
    return load_dataset(
        name, options, seed, mode == "threshold", mode if mode in TASKS else "similarity"
    )


def with_classes(dataset: Dataset, classes: tuple[str, ...]) -> Dataset:
    """The same pairs, with their labels as places in `classes`."""
    places = [place_in(classes, name) for name in dataset.classes]
    if None in places:
        raise AssinError(
            "unknown_class",
            source=dataset.name,
            label=dataset.classes[places.index(None)],
            classes=list(classes),
        )
    new = np.array(places, dtype=float)
    splits = {
        name: replace(pairs, labels=new[pairs.labels.astype(int)])
        for name, pairs in dataset.splits.items()
    }
    return replace(dataset, splits=splits, scale=(0.0, 1.0), classes=classes)


def related_corpora(first: str, second: str) -> bool:
    """ASSIN 2 derives from SICK-BR, which translates SICK: weights from one side have seen the
    other.
    """
    names = {first, second}
    return bool(names & {"assin2", "assin1+2"} and names & {"sick", "sick-br"})


def _by_column(pairs: Pairs, column: np.ndarray | None) -> dict[str, Pairs]:
    if column is None:
        return {"train": pairs, "dev": NO_PAIRS, "test": NO_PAIRS}
    return {split: pairs.take(column == split) for split in SPLITS}


def _by_seed(pairs: Pairs, seed: int) -> dict[str, Pairs]:
    rest, test = hold_out(pairs, 2 * HELD_OUT_SHARE, seed)
    train, dev = hold_out(rest, HELD_OUT_SHARE / (1 - 2 * HELD_OUT_SHARE), seed)
    return {"train": train, "dev": dev, "test": test}


def _published(name: str, classes: list[str] | None) -> dict[str, Pairs]:
    if name == "sample":
        pairs, column, *_ = read_labelled(SAMPLE, Layout())
        if classes is not None:
            classes += ASSIN_CLASSES
            pairs.labels[:] = [classes.index(class_of_grade(grade)) for grade in pairs.labels]
        return _by_column(pairs, column)
    parts = []
    for entry in DATASETS[name]:
        read = [
            read_labelled(path, Layout(), classes=classes) for path in obtain(entry_named(entry))
        ]
        if len(read) == 1:
            parts.append(_by_column(read[0].pairs, read[0].splits))
        else:
            parts.append({split: file.pairs for split, file in zip(SPLITS, read, strict=True)})
    return {split: Pairs.joined([part[split] for part in parts]) for split in SPLITS}


def sts_benchmark(with_test: bool = True) -> dict[str, Pairs]:
    """Its files have no header.

    Train and dev are of use without the test split, so a missing one is only a warning.
    """
    paths, layout = (
        obtain(entry_named("stsb-pt")),
        Layout(reading=ReadOptions("utf-8", ",", ".", no_header=True)),
    )
    try:
        paths += obtain(entry_named("stsb-pt-test")) if with_test else []
    except AssinError as error:
        warn("test_split_missing", cause=error.message)
    return dict.fromkeys(SPLITS, NO_PAIRS) | {
        split: read_labelled(path, layout).pairs for split, path in zip(SPLITS, paths, strict=False)
    }


def _own(
    source: Path | Table, options: FileOptions, seed: int, matches: bool, classes: list[str] | None
) -> Dataset:
    path = source if isinstance(source, Path) else Path(source.path or "table")
    pairs, column, unmatched, dialect = read_labelled(source, options.layout, matches, classes)
    splits = _by_column(pairs, column)
    for split, other in (("dev", options.dev), ("test", options.test)):
        if other and len(splits[split]):
            raise AssinError("split_given_twice", path=path, split=split, option=Option(split))
        if other:
            splits[split] = read_labelled(other, options.layout, matches, classes).pairs
    if by_seed := column is None and not options.dev and not options.test:
        splits = _by_seed(pairs, seed)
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

"""A file of another system's predictions, set beside the pairs of a data set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assin_sts.corpora.assin_xml import read_xml
from assin_sts.corpora.classes import COLUMN_NAMES, place_in
from assin_sts.corpora.pair_files import TEXT_A, TEXT_B
from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice
from assin_sts.tables import ReadOptions, Table, read_table
from assin_sts.tables.numbers import parse_numbers
from assin_sts.text.pairs import Pairs

_ANY = ["prediction", "predicted", "pred", "predicao", "previsao"]
_SCORES = [*_ANY, "score", "similarity", "similaridade", "probability"]
_CLASSES = [*_ANY, *COLUMN_NAMES]


class Predictions:
    def __init__(self, source: Path | Table) -> None:
        if isinstance(source, Table):
            self._table = source
        elif source.suffix.lower() == ".xml" and source.is_file():
            self._table = read_xml(source)
            self._table.header[3] = "similarity"
        else:
            self._table = read_table(source, expected=[*_SCORES, *_CLASSES])
            if len(self._table.header) == 1 and self._table.header[0] in self._table.cells(0):
                # A bare list of classes.
                self._table = read_table(source, ReadOptions(no_header=True))

    def _column(self, names: Sequence[str]) -> int | None:
        """A column that `score` added is `score_2` if its input had a `score`, so the later one is
        the prediction.
        """
        table = self._table
        found = (table.find([f"{name}_2", name]) for name in names)
        column = next(
            (place for place in found if place is not None and any(table.cells(place))), None
        )
        return 0 if len(table.header) == 1 else column

    @property
    def task(self) -> str:
        column = self._column([name for name in _SCORES if name != "probability"])
        column = self._column([*_CLASSES, "probability"]) if column is None else column
        cells = [] if column is None else self._table.cells(column)
        return (
            "entailment"
            if cells and all(cell.strip()[:1].isalpha() for cell in cells)
            else "similarity"
        )

    def __len__(self) -> int:
        return len(self._table.rows)

    def of(self, pairs: Pairs, classes: Sequence[str]) -> np.ndarray:
        """A score for each pair or, with `classes`, the place of a class."""
        table, names = self._table, _CLASSES if classes else _SCORES
        if (column := self._column(names)) is None:
            raise AssinError(
                "no_prediction_column", path=table.path, names=[names[0], names[len(_ANY)]]
            )
        rows = self._rows(pairs)
        if not classes:
            return np.array(parse_numbers(table, column, rows))
        cells = [cell.strip() for cell in table.cells(column)]
        places = [place_in(classes, cells[row]) for row in rows]
        if None in places:
            row = rows[places.index(None)]
            raise AssinError(
                "unknown_class", source=table.where(row), label=cells[row], classes=list(classes)
            )
        return np.array(places)

    def _rows(self, pairs: Pairs) -> list[int]:
        """Rows are found by their texts, else by their ids, and else by their order."""
        table = self._table
        a, b, ids = table.find(TEXT_A), table.find(TEXT_B), table.find(["id", "pair_id"])
        if a is not None and b is not None:
            theirs: Sequence[Any] = (
                Pairs.of(table.cells(a), table.cells(b)).keys(ordered=True).tolist()
            )
            ours: Sequence[Any] = pairs.keys(ordered=True).tolist()
        elif ids is not None and len(set(pairs.ids)) == len(pairs):
            theirs, ours = [cell.strip() for cell in table.cells(ids)], pairs.ids
        elif len(self) == len(pairs):
            notice("predictions_by_order", path=table.path)
            theirs = ours = range(len(pairs))
        else:
            raise AssinError("prediction_count", path=table.path, rows=len(self), pairs=len(pairs))
        places: dict[Any, list[int]] = {}
        for row, key in enumerate(theirs):
            places.setdefault(key, []).append(row)
        if missing := [row for row, key in enumerate(ours) if key not in places]:
            text = pairs.texts[pairs.a[missing[0]]][:60]
            raise AssinError(
                "predictions_missing",
                path=table.path,
                missing=len(missing),
                pairs=len(pairs),
                text=text,
            )
        rows = [places[key].pop(0) if len(places[key]) > 1 else places[key][0] for key in ours]
        if unused := len(self) - len(set(rows)):
            notice("predictions_unused", path=table.path, rows=unused)
        return rows

"""Places on the Earth, compared by the distance between them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.kinds.base import (
    Agreement,
    Comparison,
    Field,
    Level,
    Role,
    Values,
    share_of,
)
from assin_sts.tables import Table
from assin_sts.tables.values import read_column
from assin_sts.text.normalisation import fold

_AXES = [
    re.compile(rf"(?<![a-z])(?:{names})(?![a-z])")
    for names in ("lat|latitude", "lon|lng|long|longitude")
]
_DEGREES = r"[-+]?\d{1,3}(?:[.,]\d+)?"
_PRECISE = r"([-+]?\d{1,3}[.,]\d{3,})"
_POINT = re.compile(rf"(?P<wkt>point *)?[(\[]?{_PRECISE}[,; ]+{_PRECISE}[)\]]?", re.IGNORECASE)
_EARTH_RADIUS = 6371.0  # kilometres
_DISTANCES = (0.05, 0.5, 5, 30)  # kilometres: one building, one street, one town, and one district


def _degrees(cell: str) -> float | None:
    cell = cell.strip().replace("−", "-")
    return float(cell.replace(",", ".")) if re.fullmatch(_DEGREES, cell) else None


def _point(cell: str) -> tuple[float, ...] | None:
    """`-23.55, -46.63`, or `POINT (-46.63 -23.55)`, which has the longitude first."""
    found = _POINT.fullmatch(cell.strip())
    point = found and tuple(float(part.replace(",", ".")) for part in found.groups()[1:])
    return point[::-1] if found and point and found["wkt"] else point


class CoordinatesComparison(Comparison):
    """A side has a column of points, or else a latitude and a longitude, which their names show."""

    kind, label = "coordinates", "kind_coordinates"
    role = Role.ATTRIBUTE
    tells_namesakes_apart = True
    levels = (
        *(Level("place_near", share) for share in (0.45, 0.27, 0.17, 0.07)),
        Level("place_differs", 0.04, differs=True),
    )

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return (
            share_of(cells, _degrees if any(axis.search(name) for axis in _AXES) else _point) >= 0.7
        )

    @classmethod
    def fitted(cls, field: Field, left: Table, right: Table) -> Field:
        def with_other_axis(table: Table, columns: tuple[int, ...]) -> tuple[int, ...]:
            names = list(map(fold, table.header))
            axes = [
                [place for place, name in enumerate(names) if axis.search(name)] for axis in _AXES
            ]
            return next((pair for pair in zip(*axes, strict=False) if columns[0] in pair), columns)

        both = replace(
            field, left=with_other_axis(left, field.left), right=with_other_axis(right, field.right)
        )
        return super().fitted(both, left, right)

    def read(self, table: Table, side: int) -> Values:
        columns = self.field.columns(side)
        if len(columns) == 1:
            points = np.array(
                [point or (None, None) for point in read_column(table, columns[0], _point)], float
            )
        else:
            points = np.array([read_column(table, column, _degrees) for column in columns], float).T
        points = points.reshape(-1, 2)
        # 0, 0 stands for "unknown".
        points[~points.any(axis=1) | np.isnan(points).any(axis=1)] = np.nan
        return {"latitude": np.radians(points[:, 0]), "longitude": np.radians(points[:, 1])}

    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(~np.isnan(values["latitude"]))
        return rows, values["latitude"][rows] + np.pi * values["longitude"][rows]

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        """By the haversine formula."""
        north, east = (
            np.sin((left[axis][i] - right[axis][j]) / 2) ** 2 for axis in ("latitude", "longitude")
        )
        haversine = north + np.cos(left["latitude"][i]) * np.cos(right["latitude"][j]) * east
        distance = 2 * _EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1)))
        level = np.where(np.isnan(distance), MISSING, np.searchsorted(_DISTANCES, distance))
        unknown = np.zeros(len(i))
        return Agreement(level, u_probability=unknown, gap=distance, related_u=unknown)

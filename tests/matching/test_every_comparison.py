"""What holds for every kind of column. A new kind needs an entry in `CELLS`."""

import numpy as np
import pytest

from assin_sts.errors import AssinError
from assin_sts.matching.columns import describe
from assin_sts.matching.comparisons import KINDS
from assin_sts.matching.comparisons.base import MISSING, ColumnPair, ValueComparison
from assin_sts.messages import sentences
from assin_sts.tables import Table

# A column's name, a cell, the same value written in another way, and a different value.
CELLS = {
    "text": ("produto", "Sabão em pó", "SABAO EM PO", "Vinagre"),
    "name": ("cliente", "Maria Lopes", "MARIA LOPES", "Pedro Assis"),
    "address": ("local", "Rua das Flores 12", "R. das Flores, 12", "Avenida Central 900"),
    "amount": ("valor", "R$ 1.250,40", "(1250,40)", "88,10"),
    "date": ("quando", "03/02/2025", "2025-02-03", "19/11/2025"),
    "id": ("doc", "012.345.678-90", "1234567890", "529.982.247-25"),
}
VALUE_KINDS = [kind for kind, comparison in KINDS.items() if issubclass(comparison, ValueComparison)]


def column(name, *cells):
    return Table([name], [[cell] for cell in cells], lines=list(range(len(cells))))


def compared(kind, left, right, tolerance=""):
    name = CELLS[kind][0]
    comparison = KINDS[kind](ColumnPair((0,), (0,), kind, tolerance), column(name, left), column(name, *right))
    return comparison, np.zeros(len(right), dtype=int), np.arange(len(right))


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_is_recognised_and_a_bad_tolerance_refused(kind):
    name, cell, _, other = CELLS[kind]
    assert describe(column(name, cell, other), 0).kind == kind
    with pytest.raises(AssinError, match="tolerance"):
        compared(kind, cell, [cell], "muito")


@pytest.mark.parametrize("kind", VALUE_KINDS)
def test_equal_different_and_missing_values(kind):
    comparison, left, right = compared(kind, CELLS[kind][1], [*CELLS[kind][2:], "", "n/d"])
    levels = comparison.level(left, right)
    assert levels.tolist() == [0, len(comparison.levels) - 1, MISSING, MISSING]
    chances = comparison.chance(left[:2], right[:2], levels[:2])
    assert 0 < chances[0] < chances[1] <= 1
    assert all(sentences("pt")[level.code] != sentences("en")[level.code] for level in comparison.levels)
    assert CELLS[kind][0] in str(comparison.say(0, 0))


@pytest.mark.parametrize(
    ("kind", "tolerance", "cell", "inside", "outside"),
    [
        ("amount", "3%", "100,00", "102,99", "104,00"),
        ("amount", "5,00", "100,00", "-95,00", "94,99"),
        ("date", "5d", "28/02/2025", "05/03/2025", "06/03/2025"),
        ("id", "", "***.345.678-**", "012.345.678-90", "529.982.247-25"),
        ("id", "", "PIX 012.345.678-90 ANA", "012.345.678-90", "529.982.247-25"),
    ],
)
def test_tolerances_masks_and_identifiers_inside_a_text(kind, tolerance, cell, inside, outside):
    comparison, left, right = compared(kind, cell, [inside, outside], tolerance)
    near, far = comparison.level(left, right)
    assert 0 <= near < far == len(comparison.levels) - 1

"""What holds for every kind of column. A new kind needs an entry in `CELLS`."""

import numpy as np
import pytest

from assin_sts.errors import AssinError
from assin_sts.matching.pairs import MISSING
from assin_sts.matching.schema.columns import describe
from assin_sts.matching.schema.kinds import KINDS
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.messages import sentences
from assin_sts.tables import Table

# A column's name, a cell, the same value written in another way, and a different value.
CELLS = {
    "text": ("produto", "Sabão em pó", "SABAO EM PO", "Vinagre"),
    "name": ("cliente", "Maria Lopes", "MARIA LOPES", "Pedro Assis"),
    "address": ("local", "Rua das Flores 12", "R. das Flores, 12", "Avenida Central 900"),
    "description": (
        "detalhes",
        "Tampa de vidro e cabo longo",
        "CABO LONGO, TAMPA DE VIDRO",
        "Motor bivolt silencioso",
    ),
    "amount": ("valor", "R$ 1.250,40", "(1250,40)", "88,10"),
    "date": ("quando", "03/02/2025", "2025-02-03", "19/11/2025"),
    "coordinates": (
        "ponto",
        "-23.5505, -46.6333",
        "POINT (-46.6333 -23.5505)",
        "-22.9068, -43.1729",
    ),
    "id": ("doc", "012.345.678-90", "1234567890", "529.982.247-25"),
}


def column(name, *cells):
    return Table([name], [[cell] for cell in cells], lines=list(range(len(cells))))


def compared(kind, left, right, tolerance=""):
    """The comparison, and how the left cell agrees with each right one."""
    tables = column(CELLS[kind][0], left), column(CELLS[kind][0], *right)
    comparison = KINDS[kind](KINDS[kind].fitted(Field((0,), (0,), kind, tolerance), *tables))
    own, others = (comparison.read(table, side) for side, table in enumerate(tables))
    rows = np.arange(len(right))
    return comparison, comparison.compare(own, comparison.prepared(others, rows), 0 * rows, rows)


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_is_recognised_and_a_bad_tolerance_refused(kind):
    name, cell, _, other = CELLS[kind]
    assert describe(column(name, cell, other), 0).kind == kind.replace("description", "text")
    assert sentences("pt")[KINDS[kind].label] != sentences("en")[KINDS[kind].label]
    with pytest.raises(AssinError, match="tolerance"):
        KINDS[kind](Field((0,), (0,), kind, "muito"))


@pytest.mark.parametrize("kind", KINDS)
def test_equal_different_and_missing_values(kind):
    comparison, agreement = compared(kind, CELLS[kind][1], [*CELLS[kind][2:], "", "-"])
    assert agreement.level[[0, 2, 3]].tolist() == [0, MISSING, MISSING]
    assert comparison.differs(agreement.level).tolist() == [False, True, False, False]
    assert all(
        sentences("pt")[level.code] != sentences("en")[level.code] for level in comparison.levels
    )
    assert CELLS[kind][0] in str(comparison.say(0, 0)) or kind == "coordinates"


def test_coordinates_are_compared_by_their_distance():
    """From São Paulo to Rio de Janeiro, it is 361 km by the great circle."""
    gaps = compared("coordinates", CELLS["coordinates"][1], CELLS["coordinates"][2:])[1].gap
    assert gaps == pytest.approx([0, 361], abs=1)


@pytest.mark.parametrize(
    ("kind", "tolerance", "cell", "inside", "outside"),
    [
        ("amount", "3%", "100,00", "102,99", "104,00"),
        ("amount", "5,00", "100,00", "-95,00", "94,99"),
        ("date", "5d", "28/02/2025", "05/03/2025", "06/03/2025"),
        ("id", "", "***.345.678-**", "012.345.678-90", "529.982.247-25"),
        ("id", "", "PIX 390.533.447-05 ANA", "390.533.447-05", "529.982.247-25"),
    ],
)
def test_tolerances_masks_and_identifiers_inside_a_text(kind, tolerance, cell, inside, outside):
    comparison, agreement = compared(kind, cell, [inside, outside], tolerance)
    assert MISSING not in agreement.level
    assert comparison.differs(agreement.level).tolist() == [False, True]


@pytest.mark.parametrize("dummy", ["111.111.111-11", "000.000.000-00", "123456789", "SEM CPF"])
def test_a_placeholder_is_no_identifier(dummy):
    assert (
        compared("id", dummy, [dummy, "529.982.247-25", "390.533.447-05"])[1].level.tolist()
        == [MISSING] * 3
    )

"""Identifiers: CPF, CNPJ, telephone, e-mail, CEP and other codes.

One side may hold them inside a text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from assin_sts.matching.hashes import Totals, combined, hashes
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
from assin_sts.runtime.arrays import group_max, ranges
from assin_sts.tables import Table
from assin_sts.tables.values import is_filler, is_missing, read_column
from assin_sts.text.cells.identifiers import MASK, Identifier, find_identifiers, read_identifier
from assin_sts.text.normalisation import fold

_NAMES = {
    "document": re.compile(r"cpf|cnpj|\bnif\b|nipc"),
    "email": re.compile(r"e.?mail"),
    "phone": re.compile(r"fone|celular|\btel\b|\bcel\b|telemovel|whats|phone"),
    "cep": re.compile(r"\bcep\b|postal|\bzip"),
    "invoice": re.compile(r"\bnfs?.?e?\b|\bnota\b|fatura|factura|duplicata|pedido|invoice"),
    "code": re.compile(
        r"\bdoc|\bcod|\bean|gtin|\bsku\b|isbn|matricula|\bref|\bnum|placa|"
        r"chave|contrato|titulo|\brg\b"
    ),
}
# The share of true pairs whose values differ, and the u-probability of an equal value, before the
# tables are seen.
_PRIORS = {
    "document": (0.01, 1e-6),
    "email": (0.25, 1e-5),
    "phone": (0.3, 1e-4),
    "cep": (0.2, 0.01),
    "code": (0.05, 1e-3),
}
# The share of rows that have the same value as a relative or a neighbour, before the tables are
# seen.
_SHARED_CONTACTS = {"email": 0.03, "phone": 0.08, "cep": 0.3}
_PRIOR_ROWS = 20
_SPELLINGS = 3  # rows with one document may start in this many ways, and still be one person's
# 0 is a number in a text, which may be anything, and so never disagrees.
_KINDS = {"": 0, "cpf": 1, "cnpj": 2}
# A short number in a text, with no word to say what it is, may equal a code by chance. It helps to
# choose among the rows of one name, and it names no row by itself.
_CHANCE, _TELLING_DIGITS, _CHANCE_U = "chance", 7, 0.02
_SAME, _PARTLY, _DIFFERENT = range(3)
_CNPJ_ROOT = 8  # characters that all the branches of a firm share


def _family(kind: str) -> str:
    return "document" if kind in ("cpf", "cnpj") else kind


def column_family(name: str, cells: Sequence[str]) -> str | None:
    """What a column of identifiers holds: a key of `_NAMES`. None if it holds something else."""
    kinds = Counter(
        _family(one.kind)
        for cell in cells
        if "e+" not in cell.lower() and (one := read_identifier(cell))
    )
    for family in ("document", "email", "phone", "cep"):
        if 2 * kinds[family] > len(cells):
            return family
    if (
        share_of(
            cells, re.compile(r"(?:[a-zA-Z]{1,6}[ .-]?)?[^\s,]*\d[^\s,]*(?: [\d()-]+)*").fullmatch
        )
        < 0.7
    ):
        return None
    named = next((family for family, pattern in _NAMES.items() if pattern.search(name)), None)
    is_long = share_of(cells, re.compile(r"[A-Za-z\d/-]{6,}").fullmatch) >= 0.7 and not re.search(
        "valor|total", name
    )
    return named or ("code" if is_long else None)


def _family_of(table: Table, column: int) -> tuple[str, bool]:
    """The family, which is empty for a column of text; and whether its values have digits."""
    cells = sorted({cell for cell in table.cells(column) if not is_missing(cell)})
    sample, name = (
        cells[:: len(cells) // 200 + 1],
        re.sub(r"[\W_]", " ", fold(table.header[column])),
    )
    has_no_words = share_of(sample, lambda cell: " " not in cell.strip()) > 0.7
    family = column_family(name, sample) or ("code" if has_no_words else "")
    return family, family != "email" and share_of(sample, re.compile(r"\d").search) >= 0.5


class IdentifierComparison(Comparison):
    """`read` gives each row's identifiers, as hashes, from `starts[row]` to `starts[row + 1]`."""

    kind, label = "id", "kind_id"

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.family = field.settings.get("family", "")
        self.tells_namesakes_apart = is_document = self.family in ("document", "")
        self.role = Role.CONTACT if self.family in _SHARED_CONTACTS else Role.IDENTITY
        self.can_veto = self.role is Role.IDENTITY  # people move, and change their telephones
        differs, self._usual = _PRIORS.get(self.family or "document", _PRIORS["code"])
        last = Level("id_differs", differs, differs=True, vetoes=is_document)
        self.levels = [Level("id_equal", 0.8 * (1 - differs)), Level("id_partly", 0.2), last]

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return column_family(name, cells) is not None

    @classmethod
    def fitted(cls, field: Field, left: Table, right: Table) -> Field:
        field = super().fitted(field, left, right)
        for side, table in reversed(list(enumerate((left, right)))):
            for column in reversed(field.columns(side)):
                family, has_digits = _family_of(table, column)
                if family:
                    holds = {f"{side} {column}": "digits" if has_digits else "letters"}
                    field = replace(field, name=table.header[column]).with_settings(
                        family=family, **holds
                    )
        return field

    def read(self, table: Table, side: int) -> Values:
        rows: list[list[Identifier]] = [[] for _ in table.rows]
        for column in self.field.columns(side):
            if holds := self.field.settings.get(f"{side} {column}"):
                found = read_column(table, column, partial(read_identifier, family=self.family))
                # Among codes with digits, words such as SEM GTIN stand for "unknown".
                known = [
                    one if one and not (holds == "digits" and one.value.isalpha()) else None
                    for one in found
                ]
                read = [[self._of_column(one)] if one else [] for one in known]
            else:
                in_text = {cell: self._of_text(cell) for cell in set(table.cells(column))}
                read = list(map(in_text.__getitem__, table.cells(column)))
            for row, identifiers in zip(rows, read, strict=True):
                row += [one for one in identifiers if self._is_real(one)]
        flat = [one for row in rows for one in row]
        return {
            "starts": np.cumsum([0, *map(len, rows)]),
            "value": hashes(one.value for one in flat),
            # The digits that a masked CPF shows, or a CNPJ's root.
            "part": hashes(map(_part, flat)),
            "is_masked": np.array([MASK in one.value for one in flat], dtype=bool),
            "is_chance": np.array([one.kind == _CHANCE for one in flat], dtype=bool),
            "kind": np.array(
                [_KINDS.get(one.kind.removeprefix(_CHANCE), len(_KINDS)) for one in flat], dtype=int
            ),
        }

    def _is_real(self, one: Identifier) -> bool:
        is_dummy = is_filler(one.value) or (one.kind == "phone" and len(set(one.value[3:])) == 1)
        return bool(one.value.strip("0")) and MASK not in _part(one) and not is_dummy

    def _of_column(self, one: Identifier) -> Identifier:
        if self.family != "document":
            return Identifier(self.family, one.value) if MASK not in one.value else one
        return (
            one
            if one.kind in ("cpf", "cnpj")
            else Identifier("cpf" if len(one.value) <= 11 else "cnpj", one.value)
        )

    def _of_text(self, text: str) -> list[Identifier]:
        wanted, found = self.family or "document", find_identifiers(text)
        sure = [one for one in found if _family(one.kind) == wanted]
        possible = [
            one
            for one in found
            if self.family and one.kind in ("code", "invoice") and one not in sure
        ]
        is_chance = [
            one.kind == "code" and one.value.isdigit() and len(one.value) < _TELLING_DIGITS
            for one in possible
        ]
        return [
            *sure,
            *(
                Identifier(_CHANCE * weak, one.value)
                for one, weak in zip(possible, is_chance, strict=True)
            ),
        ][:5]

    def prepared(self, values: Values, entities: np.ndarray) -> Values:
        """A value says less the more entities have it."""
        owners, holders = np.repeat(entities, np.diff(values["starts"])), {}
        for name in ("value", "part"):
            once = np.unique(combined(values[name], owners), return_index=True)[1]
            holders[f"{name}_holders"] = Totals.of(values[name][once], np.ones(len(once)))[
                values[name]
            ]
        shared = (holders["value_holders"] > 1 + self.field.is_one_table).sum()
        share = (shared + _PRIOR_ROWS * _SHARED_CONTACTS.get(self.family, 0)) / (
            len(owners) + _PRIOR_ROWS
        )
        return values | holders | {"shared": np.array([share])}

    def sort_keys(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        rows, has_part = (
            np.repeat(np.arange(len(values["starts"]) - 1), np.diff(values["starts"])),
            values["part"] != values["value"],
        )
        rows, keys = (
            np.append(rows, rows[has_part]),
            np.append(values["value"], values["part"][has_part]),
        )
        order = np.argsort(rows, kind="stable")
        return rows[order], (keys[order] >> 16).astype(float)

    def compare(self, left: Values, right: Values, i: np.ndarray, j: np.ndarray) -> Agreement:
        """Every identifier of the left row is compared with every one of the right row, and the
        best level holds.
        """
        counts_a, counts_b = (
            side["starts"][rows + 1] - side["starts"][rows]
            for side, rows in ((left, i), (right, j))
        )
        pairs = np.repeat(np.arange(len(i)), counts_a)
        a = np.repeat(ranges(left["starts"][i], counts_a), counts_b[pairs])
        b, pairs = (
            ranges(right["starts"][j[pairs]], counts_b[pairs]),
            np.repeat(pairs, counts_b[pairs]),
        )
        masked, kind = left["is_masked"][a] | right["is_masked"][b], left["kind"][a]
        by_chance = left["is_chance"][a] | right["is_chance"][b]
        lacks_instalment = (left["part"][a] == left["value"][a]) | (
            right["part"][b] == right["value"][b]
        )
        tests = [
            (left["value"][a] == right["value"][b]) & ~masked & ~by_chance,
            (left["part"][a] == right["part"][b])
            & (masked | (kind == _KINDS["cnpj"]) | lacks_instalment),
            (kind == right["kind"][b]) & (kind > 0),
        ]
        levels = np.select(tests, [_SAME, _PARTLY, _DIFFERENT], len(self.levels))
        level = -group_max(pairs, -levels, len(i), -len(self.levels))

        holders = np.where(levels == _SAME, right["value_holders"][b], right["part_holders"][b]) * (
            levels < _DIFFERENT
        )
        others = (group_max(pairs, holders, len(i)) - 1 - self.field.is_one_table).clip(0)
        others = np.where(self.tells_namesakes_apart & (others < _SPELLINGS), 1e-3 * others, others)
        usual = np.where(level == _SAME, self._usual, max(self._usual, 1e-4))
        u = np.where(
            level >= _DIFFERENT,
            1,
            (others + _PRIOR_ROWS * usual) / (len(right["value"]) + _PRIOR_ROWS),
        )
        u = np.maximum(
            u,
            _CHANCE_U
            * group_max(pairs, by_chance & (levels == _PARTLY), len(i))
            * (level == _PARTLY),
        )
        related = (
            np.maximum(u, (others + right["shared"][0]) / (others + 1))
            if self.role is Role.CONTACT
            else u
        )
        return Agreement(
            np.where(level == len(self.levels), MISSING, level), u, np.zeros(len(i)), related
        )


def _part(identifier: Identifier) -> str:
    """Banks show the middle six digits of a CPF. One with another mask is no evidence."""
    if identifier.kind == "cpf":
        return "cpf " + identifier.value.zfill(11)[3:9]
    if identifier.kind == "cnpj":
        return "cnpj " + identifier.value.zfill(14)[:_CNPJ_ROOT]
    return identifier.value.partition("/")[0]  # an invoice without its instalment

"""Identifiers: CPF, CNPJ, telephone, e-mail, CEP and other codes. One side may hold them inside a text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from assin_sts.matching.comparisons.base import MISSING, ColumnPair, Level, ValueComparison, share_of
from assin_sts.runtime.arrays import group_max, ranges
from assin_sts.tables import Table
from assin_sts.tables.values import is_missing, read_column
from assin_sts.text.cells.identifiers import MASK, Identifier, find_identifiers, read_identifier
from assin_sts.text.normalisation import fold

_NAMES = {
    "document": re.compile(r"cpf|cnpj|\bnif\b|nipc"),
    "email": re.compile(r"e.?mail"),
    "phone": re.compile(r"fone|celular|\btel\b|\bcel\b|telemovel|whats|phone"),
    "cep": re.compile(r"\bcep\b|postal"),
    "invoice": re.compile(r"\bnfs?.?e?\b|\bnota\b|fatura|factura|duplicata|pedido|invoice"),
    "code": re.compile(r"\bdoc|\bcod|\bean|gtin|\bsku\b|isbn|matricula|\bref|\bnum|placa|chave|contrato|titulo|\brg\b"),
}
# The share of true pairs whose values differ, and the chance that two other rows share a value, before the tables are
# seen.
_PRIORS = {
    "document": (0.01, 1e-6),
    "email": (0.25, 1e-5),
    "phone": (0.3, 1e-4),
    "cep": (0.2, 0.01),
    "code": (0.05, 1e-3),
}
_PRIOR_ROWS = 20
_SAME, _PARTLY, _DIFFERENT = range(3)
_CNPJ_ROOT = 8  # characters that all the branches of a firm share


def _family(kind: str) -> str:
    return "document" if kind in ("cpf", "cnpj") else kind


def column_family(name: str, cells: Sequence[str]) -> str | None:
    """What a column of identifiers holds: a key of `_NAMES`. None if it holds something else."""
    kinds = Counter(_family(one.kind) for cell in cells if "e+" not in cell.lower() and (one := read_identifier(cell)))
    for family in ("document", "email", "phone", "cep"):
        if 2 * kinds[family] > len(cells):
            return family
    if share_of(cells, re.compile(r"(?:[a-zA-Z]{1,6}[ .-]?)?[^\s,]*\d[^\s,]*(?: [\d()-]+)*").fullmatch) < 0.7:
        return None
    named = next((family for family, pattern in _NAMES.items() if pattern.search(name)), None)
    is_long = share_of(cells, re.compile(r"[A-Za-z\d/-]{6,}").fullmatch) >= 0.7 and not re.search("valor|total", name)
    return named or ("code" if is_long else None)


class _Held(NamedTuple):
    """A table's identifiers, sorted by row. Texts are numbered, so that equal ones have one number."""

    starts: np.ndarray
    value: np.ndarray
    part: np.ndarray  # the digits that a masked CPF shows, or a CNPJ's root
    is_masked: np.ndarray
    kind: np.ndarray  # 0 for a number in a text, which may be anything, and so never disagrees


class IdentifierComparison(ValueComparison):
    kind = "id"
    identifies = True

    def __init__(self, columns: ColumnPair, left: Table, right: Table) -> None:
        super().__init__(columns, left, right)
        sides = [(left, columns.left), (right, columns.right)]
        families = [self._family_of(table, column) for table, numbers in sides for column in numbers]
        self.family = next(filter(None, families), "")
        if named := next((t.header[c] for t, numbers in sides for c in numbers if self._family_of(t, c)), None):
            self.name = named
        differs, self._usual = _PRIORS.get(self.family or "document", _PRIORS["code"])
        self.levels = [Level("id_equal", 0.8 * (1 - differs)), Level("id_partly", 0.2), Level("id_differs", differs)]
        self._numbers: dict[object, int] = {"": 0}
        found = [self._read(table, numbers) for table, numbers in sides]
        texts = {text for rows in found for row in rows for one in row for text in (one.value, _part(one), one.kind)}
        self._numbers |= {text: number for number, text in enumerate(sorted(texts - {""}), start=1)}
        self._held = list(map(self._arrays, found))

    @staticmethod
    def _family_of(table: Table, column: int) -> str | None:
        cells = sorted({cell for cell in table.cells(column) if not is_missing(cell)})
        sample = cells[:: len(cells) // 200 + 1]
        name = re.sub(r"[\W_]", " ", fold(table.header[column]))
        has_no_words = share_of(sample, lambda cell: " " not in cell.strip()) > 0.7
        return column_family(name, sample) or ("code" if has_no_words else None)

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return column_family(name, cells) is not None

    @property
    def is_strict(self) -> bool:
        return self.family in ("document", "")

    @property
    def tells_namesakes_apart(self) -> bool:
        return self.is_strict

    @property
    def can_contradict(self) -> bool:
        """People move, and change their telephones."""
        return self.family in ("invoice", "code")

    def _read(self, table: Table, columns: Sequence[int]) -> list[list[Identifier]]:
        rows: list[list[Identifier]] = [[] for _ in table.rows]
        for column in columns:
            if self._family_of(table, column):
                found = read_column(table, column, partial(read_identifier, family=self.family))
                read = [[self._of_column(one)] if one else [] for one in found]
            else:
                in_text = {cell: self._of_text(cell) for cell in set(table.cells(column))}
                read = list(map(in_text.__getitem__, table.cells(column)))
            for row, identifiers in zip(rows, read, strict=True):
                row += identifiers
        # A value such as 000.000.000-00 stands for "unknown".
        return [[one for one in row if one.value.strip("0") and MASK not in _part(one)] for row in rows]

    def _of_column(self, one: Identifier) -> Identifier:
        if self.family != "document":
            return Identifier(self.family, one.value) if MASK not in one.value else one
        return one if one.kind in ("cpf", "cnpj") else Identifier("cpf" if len(one.value) <= 11 else "cnpj", one.value)

    def _of_text(self, text: str) -> list[Identifier]:
        wanted, found = self.family or "document", find_identifiers(text)
        sure = [one for one in found if _family(one.kind) == wanted]
        possible = [one for one in found if self.family and one.kind in ("code", "invoice") and one not in sure]
        return [*sure, *(Identifier("", one.value) for one in possible)][:5]

    def _arrays(self, rows: list[list[Identifier]]) -> _Held:
        flat, numbers = [one for row in rows for one in row], self._numbers
        return _Held(
            np.cumsum([0, *map(len, rows)]),
            np.array([numbers[one.value] for one in flat], dtype=int),
            np.array([numbers[_part(one)] for one in flat], dtype=int),
            np.array([MASK in one.value for one in flat], dtype=bool),
            np.array([numbers[one.kind] for one in flat], dtype=int),
        )

    def sort_keys(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        held = self._held[side]
        rows = np.repeat(np.arange(len(held.starts) - 1), np.diff(held.starts))
        has_part = held.part != held.value
        return np.append(rows, rows[has_part]), np.append(held.value, held.part[has_part]).astype(float)

    def _compare(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every identifier of each left row against every one of its right row: the pair, the level, the right one."""
        a, b = self._held
        counts_a, counts_b = np.diff(a.starts)[left], np.diff(b.starts)[right]
        pairs = np.repeat(np.arange(len(left)), counts_a)
        i = np.repeat(ranges(a.starts[left], counts_a), counts_b[pairs])
        j, pairs = ranges(b.starts[right[pairs]], counts_b[pairs]), np.repeat(pairs, counts_b[pairs])
        masked, one_kind = a.is_masked[i] | b.is_masked[j], (a.kind[i] == b.kind[j]) & (a.kind[i] > 0)
        is_cnpj = a.kind[i] == self._numbers.get("cnpj", -1)
        tests = [(a.value[i] == b.value[j]) & ~masked, (a.part[i] == b.part[j]) & (masked | is_cnpj), one_kind]
        return pairs, np.select(tests, [_SAME, _PARTLY, _DIFFERENT], len(self.levels)), j

    def level(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        pairs, levels, _ = self._compare(left, right)
        best = -group_max(pairs, -levels, len(left), -len(self.levels))
        return np.where(best == len(self.levels), MISSING, best)

    def chance(self, left: np.ndarray, right: np.ndarray, level: np.ndarray) -> np.ndarray:
        pairs, levels, j = self._compare(left, right)
        held, size = self._held[1], len(self._numbers)
        copies = np.where(
            levels == _SAME,
            np.bincount(held.value, minlength=size)[held.value[j]],
            np.bincount(held.part, minlength=size)[held.part[j]],
        )
        others = (group_max(pairs, copies * (levels < _DIFFERENT), len(left)) - 1).clip(0)
        # Other rows with one CPF are the same person's, so they do not make that CPF a coincidence.
        others = others * (1e-3 if self.is_strict else 1)
        usual = np.where(level == _SAME, self._usual, max(self._usual, 1e-4))
        return np.where(level == _DIFFERENT, 1, (others + _PRIOR_ROWS * usual) / (len(held.value) + _PRIOR_ROWS))


def _part(identifier: Identifier) -> str:
    """Banks show the middle six digits of a CPF. One with another mask is no evidence."""
    if identifier.kind == "cpf":
        return "cpf " + identifier.value.zfill(11)[3:9]
    return "cnpj " + identifier.value.zfill(14)[:_CNPJ_ROOT] if identifier.kind == "cnpj" else identifier.value

"""Work out each column's kind and its partner column, when the user names none."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np

from assin_sts.errors import AssinError
from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.comparisons import KINDS
from assin_sts.matching.comparisons.base import ColumnPair, ValueComparison
from assin_sts.matching.comparisons.identifier import column_family
from assin_sts.matching.rows import OWN_NUMBERS, is_text_column
from assin_sts.runtime.notices import Notice, collected, muted, report, warn
from assin_sts.tables import Table
from assin_sts.tables.table import column_key
from assin_sts.tables.values import is_missing
from assin_sts.text.cells.identifiers import find_identifiers
from assin_sts.text.normalisation import fold

TEXT_KINDS = ("text", "name", "address")
_KIND_SAMPLE, _WORD_SAMPLE = 200, 3000  # distinct cells
_SAME_WORDS, _SAME_WORDS_IF_NAMED_ALIKE = 0.3, 0.05  # the share of one column's words that its partner must have
_FEW_ROWS = 20  # in a smaller table, columns with one name are partners even if they share no word
_FEW_ANCHORS = 5
_MUST_AGREE = 0.25  # the share of pairs with matching texts in which a column of values must be close


@dataclass(frozen=True)
class Column:
    place: int
    name: str
    kind: str  # a key of `KINDS`, or empty for a column that says nothing about its row
    family: str = ""  # for identifiers
    cells: list[str] = field(default_factory=list)  # distinct, sorted, and not missing


def _sample(cells: list[str], size: int) -> list[str]:
    return cells[:: len(cells) // size + 1]


def describe(table: Table, place: int) -> Column:
    cells, name = sorted(cell for cell in set(table.cells(place)) if not is_missing(cell)), table.header[place]
    words, sample = re.sub(r"[\W_]", " ", fold(name)), _sample(cells, _KIND_SAMPLE)
    kind = next(kind for kind, comparison in KINDS.items() if comparison.recognises(words, sample)) if cells else ""
    family = column_family(words, sample) or "" if kind == "id" else ""
    own_number = column_key(name) in OWN_NUMBERS and family in ("", "code") and kind not in TEXT_KINDS
    if own_number or (kind in TEXT_KINDS and not is_text_column(name, sample)):
        kind = ""
    return Column(place, name, kind, family, cells)


def text_kind(columns: Sequence[Column]) -> str:
    """A kind that any of the columns has, if no other contradicts it."""
    kinds = {column.kind for column in columns} & {"name", "address"}
    return kinds.pop() if len(kinds) == 1 else "text"


def choose_fields(left: Sequence[Column], right: Sequence[Column], keep_all: Collection[int] = ()) -> list[ColumnPair]:
    """Group text columns that share their words.

    A column that shares none is left out, unless its side is in `keep_all`.
    """
    if not left or not right:
        return []
    if len(left) == len(right) == 1:
        return [ColumnPair((left[0].place,), (right[0].place,), text_kind([*left, *right]))]
    links = _links(left, right)
    groups: list[tuple[set[int], set[int]]] = []
    for i, j in links:
        joined = [group for group in groups if i in group[0] or j in group[1]]
        groups = [group for group in groups if group not in joined]
        groups.append(({i}.union(*(group[0] for group in joined)), {j}.union(*(group[1] for group in joined))))
    groups.sort(key=lambda group: min(group[0]))
    richest = [max(range(len(side)), key=lambda i: sum(map(len, side[i].cells))) for side in (left, right)]
    unlinked = [
        set(range(len(side))).difference(*(group[n] for group in groups)) for n, side in enumerate((left, right))
    ]
    # The column with the most text is what the rows are about, even if the other table words it differently.
    if all(richest[n] in unlinked[n] for n in (0, 1)):
        groups.insert(0, ({richest[0]}, {richest[1]}))
    for n in (0, 1):
        loose = set(range(len((left, right)[n]))).difference(*(group[n] for group in groups))
        groups[0][n].update(loose if n in keep_all else ())
    chosen = [([left[i] for i in sorted(a)], [right[j] for j in sorted(b)]) for a, b in groups]
    return [ColumnPair(tuple(c.place for c in a), tuple(c.place for c in b), text_kind([*a, *b])) for a, b in chosen]


def _stems(column: Column) -> Counter[str]:
    tokens = (token for cell in _sample(column.cells, _WORD_SAMPLE) for token in tokens_of(cell))
    skipped = lexicon.STOP | lexicon.BANK | lexicon.LEGAL_FORMS
    return Counter(token[:5] for token in tokens if len(token) > 1 and token not in skipped and not token.isdigit())


def _links(left: Sequence[Column], right: Sequence[Column]) -> list[tuple[int, int]]:
    """Each column with its best partner, if that one is good enough."""
    stems = [list(map(_stems, side)) for side in (left, right)]
    scores, accepted = np.zeros((len(left), len(right))), np.zeros((len(left), len(right)), dtype=bool)
    for (i, a), (j, b) in product(enumerate(stems[0]), enumerate(stems[1])):
        shares = [
            sum(n for stem, n in one.items() if stem in other) / max(one.total(), 1) for one, other in ((a, b), (b, a))
        ]
        named_alike = column_key(left[i].name) == column_key(right[j].name)
        tiny = min(len(left[i].cells), len(right[j].cells)) < _FEW_ROWS
        scores[i, j] = np.mean(shares) + named_alike
        accepted[i, j] = max(shares) >= (_SAME_WORDS if not named_alike else 0 if tiny else _SAME_WORDS_IF_NAMED_ALIKE)
    scores[~accepted] = -1
    best = {*enumerate(scores.argmax(axis=1).tolist()), *((i, j) for j, i in enumerate(scores.argmax(axis=0).tolist()))}
    return sorted(link for link in best if accepted[link])


class ValueChooser:
    """Pairs columns of amounts, dates and identifiers. The evidence is the anchors: pairs of rows whose texts match."""

    def __init__(self, tables: tuple[Table, Table], anchors: Callable[[], tuple[np.ndarray, np.ndarray]]) -> None:
        self._tables, self._anchors = tables, cache(anchors)
        self._is_one_table = tables[0] is tables[1]

    def choose(self, left: Sequence[Column], right: Sequence[Column]) -> list[ValueComparison]:
        tried = [self._tried(*columns) for columns in self._possible(left, right)]
        chosen: list[ValueComparison] = []
        for _, comparison, notices in sorted(filter(None, tried), key=lambda one: -one[0]):
            pair = comparison.columns
            taken = [
                other.columns
                for other in chosen
                if other.kind == pair.kind and getattr(other, "family", "") == getattr(comparison, "family", "")
            ]
            if not any(pair.left == other.left or pair.right == other.right for other in taken):
                chosen.append(comparison)
                for found in notices:
                    report(found)
        return sorted(chosen, key=lambda comparison: (comparison.columns.left, comparison.columns.right))

    def _possible(self, left: Sequence[Column], right: Sequence[Column]) -> list[tuple[Column, Column]]:
        pairs = zip(left, left, strict=True) if self._is_one_table else product(left, right)
        return [(a, b) for a, b in pairs if a.kind and b.kind and _may_pair(a, b)]

    def _tried(self, a: Column, b: Column) -> tuple[float, ValueComparison, list[Notice]] | None:
        kind = a.kind if a.kind not in TEXT_KINDS else "id"
        try:
            with muted(), collected(alone=True) as notices:
                comparison = KINDS[kind](ColumnPair((a.place,), (b.place,), kind), *self._tables)
        except AssinError as error:
            warn("column_not_compared", cause=error.message)
            return None
        assert isinstance(comparison, ValueComparison)
        rows, levels = self._anchors()[0], comparison.level(*self._anchors())
        known = len(set(rows[levels >= 0].tolist()))
        closeness = np.select(
            [levels == 0, (levels > 0) & (levels < len(comparison.levels) - 1)], [1, 0.5 ** levels.clip(0)]
        )
        best = np.zeros(rows.max(initial=0) + 1)
        np.maximum.at(best, rows, closeness)
        agreement = best.sum() / max(known, 1)
        named_alike = column_key(a.name) == column_key(b.name)
        # A document or a date of birth that differs is what tells two namesakes apart.
        always = comparison.tells_namesakes_apart or {a.family, b.family} & {"email", "phone", "cep"}
        unproven = known < _FEW_ANCHORS and not self._is_one_table and "code" not in (a.family, b.family)
        if always or unproven or (agreement >= _MUST_AGREE / 2 ** (kind == "date") and best.sum() >= 1):
            return agreement + 0.05 * named_alike + 1e-3 * known / (known + 1), comparison, notices
        return None


def _may_pair(a: Column, b: Column) -> bool:
    """Columns of one kind, a column of identifiers and a text that holds some, or two texts that hold documents."""
    texts = [column for column in (a, b) if column.kind in TEXT_KINDS]
    if not texts:
        return a.kind == b.kind and (a.family == b.family or "code" in (a.family, b.family))
    family = a.family or b.family
    if len(texts) == 1 and not family:
        return False
    kinds = {"document": {"cpf", "cnpj"}, "": {"cpf", "cnpj"}}.get(family, {family})
    ids = a if a.family else b
    known = (
        {cell.lower().lstrip("0") for cell in (re.sub(r"(?i)^nf\w?\W*|[\W_]", "", cell) for cell in ids.cells)}
        if family
        else set()
    )
    return all(
        any(
            one.kind in kinds - {"code"} or one.value in known
            for cell in _sample(column.cells, _WORD_SAMPLE)
            if re.search(r"\d{3}|@", cell)
            for one in find_identifiers(cell)
        )
        for column in texts
    )

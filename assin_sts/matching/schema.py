"""Which columns are compared, and as what kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from assin_sts.errors import AssinError
from assin_sts.matching.columns import Column, describe, describe_table, text_kind
from assin_sts.matching.comparisons import KINDS, TEXT_KINDS, value_comparison, value_kind
from assin_sts.matching.comparisons.base import Field, ValueComparison
from assin_sts.matching.text_fields import choose_fields, descriptions, places_of
from assin_sts.matching.value_fields import may_pair
from assin_sts.messages import Message
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table


@dataclass(frozen=True)
class ColumnOptions:
    """What the user said about the columns."""

    named: tuple[list[int], list[int]] = ([], [])  # each table's text columns
    rules: list[Field] = field(default_factory=list)
    equal: list[tuple[int, int]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Schema:
    headers: tuple[list[str], list[str]]
    is_one_table: bool
    texts: list[Field]
    main: int  # the text field that says what a row is
    values: list[Field]
    possible: list[Field]  # values that are compared if the seed matches agree in them
    equal: list[tuple[int, int]]
    ignored: list[str]

    @classmethod
    def infer(cls, left: Table, right: Table, options: ColumnOptions) -> "Schema":
        """To deduplicate, `right` is `left`."""
        texts = _joined([rule for rule in options.rules if rule.kind in TEXT_KINDS])
        values = [rule for rule in options.rules if rule.kind not in TEXT_KINDS]
        possible: list[Field] = []
        if any(options.named) or not options.rules:
            columns = _free_columns(left, right, options)
            chosen, long = _text_fields(columns, options, left is right)
            texts, values = _joined([*texts, *chosen]), [*values, *long]
            possible = [] if any(options.named) or options.rules else _possible(columns, left is right)
        for rule in values:
            KINDS[rule.kind](rule)  # refuses a bad tolerance
        values, possible = ([value_kind(f.kind).fitted(f, left, right) for f in some] for some in (values, possible))
        headers, main = (left.distinct_header(), right.distinct_header()), _main_field(texts, right)
        return cls(headers, left is right, texts, main, values, possible, options.equal, options.ignored)

    @property
    def compared(self) -> list[Field]:
        return [*self.texts, *self.values]

    @cached_property
    def comparisons(self) -> list[ValueComparison]:
        return list(map(value_comparison, self.values))

    def text_columns(self, side: int) -> list[tuple[int, int, str]]:
        """Each text column of one table, with its field's number and kind. The main field has number 0."""
        numbers = {self.main: 0, 0: self.main} if self.main else {}
        return [
            (column, numbers.get(n, n), one.kind) for n, one in enumerate(self.texts) for column in one.columns(side)
        ]

    def decisive_columns(self, side: int) -> list[int]:
        """The columns that tell rows with one text apart."""
        return [*(pair[side] for pair in self.equal), *(column for one in self.values for column in one.columns(side))]

    def used_columns(self, side: int) -> list[int]:
        return sorted({*(column for column, _, _ in self.text_columns(side)), *self.decisive_columns(side)})

    def arranged(self, table: Table) -> Table:
        """Another left table, with its columns where the fitted one had them."""
        header, used = self.headers[0], self.used_columns(0)
        if table.distinct_header() == header:
            return table
        named = replace(table, header=table.distinct_header())
        places = [named.find([name]) for name in header]
        if len(table.header) == len(used) == 1:
            places[used[0]] = 0
        if missing := [header[column] for column in used if places[column] is None]:
            raise AssinError("lacks_fitted_columns", path=table.path, columns=missing)
        return replace(table, header=header, rows=[["" if p is None else row[p] for p in places] for row in table.rows])

    def report(self) -> None:
        if not self.compared:
            raise AssinError("nothing_to_compare")
        said = []
        for one in self.compared:
            left, right = (" + ".join(self.headers[side][c] for c in one.columns(side)) for side in (0, 1))
            kind = Message(KINDS[one.kind].label)
            kind = Message("with_tolerance", kind=kind, tolerance=one.tolerance) if one.tolerance else kind
            code = "comparison_in_one_table" if self.is_one_table else "comparison"
            said.append(Message(code, left=left, right=right, kind=kind))
        if any(len(header) > 1 for header in self.headers):
            notice("comparing", comparisons=said)


def _free_columns(left: Table, right: Table, options: ColumnOptions) -> list[list[Column]]:
    """A column that must be equal has nothing more to say, unless there is no other."""
    sides = []
    for side, table in enumerate([left] if left is right else [left, right]):
        if named := options.named[side]:
            sides.append([describe(table, place) for place in named])
        else:
            every, equal = describe_table(table), [pair[side] for pair in options.equal]
            sides.append([column for column in every if column.places[0] not in equal] or every)
    return [sides[0], sides[-1]]


def _text_fields(
    columns: list[list[Column]], options: ColumnOptions, is_one_table: bool
) -> tuple[list[Field], list[Field]]:
    """The fields of text, and that of descriptions if there is one."""
    named = options.named
    texts = [side if named[n] else [c for c in side if c.kind in TEXT_KINDS] for n, side in enumerate(columns)]
    has_values = ({c.kind for c in columns[0]} & {c.kind for c in columns[1]}) - {*TEXT_KINDS, ""}
    if not all(texts) and (any(named) or is_one_table or not has_values or all(len(side) == 1 for side in columns)):
        texts = [found or side for found, side in zip(texts, columns, strict=True)]
    long = [[], []] if any(named) else descriptions(*texts)
    texts = [[column for column in side if column not in out] for side, out in zip(texts, long, strict=True)]
    if is_one_table:
        fields = [Field(column.places, column.places, text_kind([column])) for column in texts[0]]
    else:
        fields = choose_fields(texts[0], texts[1], keep_all=[n for n in (0, 1) if named[n]])
    if not any(long):
        return fields, []
    return fields, [Field(places_of(long[0]) or fields[0].left, places_of(long[1]) or fields[0].right, "description")]


def _possible(columns: list[list[Column]], is_one_table: bool) -> list[Field]:
    pairs = zip(*columns, strict=True) if is_one_table else product(*columns)
    kept = [(a, b) for a, b in pairs if a.kind and b.kind and may_pair(a, b)]
    return [Field(a.places, b.places, "id" if a.kind in TEXT_KINDS else a.kind) for a, b in kept]


def _main_field(fields: Sequence[Field], right: Table) -> int:
    """The first field that has many different values. An address comes last."""
    counts = [len(set(right.cells(one.right[0]))) if len(fields) > 1 else 1 for one in fields]
    varied = [n for n, count in enumerate(counts) if 3 * count >= max(counts)]
    return min(varied, key=lambda n: fields[n].kind == "address", default=0)


def _joined(fields: Sequence[Field]) -> list[Field]:
    """Pairs that share a column are one field."""
    joined: list[Field] = []
    for pair in fields:
        KINDS[pair.kind](pair)  # refuses a tolerance
        sharing = [old for old in joined if set(old.left) & set(pair.left) or set(old.right) & set(pair.right)]
        left, right = (tuple(dict.fromkeys(c for one in (*sharing, pair) for c in one.columns(n))) for n in (0, 1))
        joined = [*(old for old in joined if old not in sharing), Field(left, right, pair.kind)]
    return joined

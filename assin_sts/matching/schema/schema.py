"""Which columns are compared, and as what kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from assin_sts.errors import AssinError
from assin_sts.matching.pairs import OWN_NAMES
from assin_sts.matching.schema.columns import Column, describe, describe_table, text_kind
from assin_sts.matching.schema.kinds import KINDS, TEXT_KINDS
from assin_sts.matching.schema.kinds.base import Comparison, Field
from assin_sts.matching.schema.text_fields import choose_fields, descriptions, places_of
from assin_sts.matching.schema.value_fields import may_pair
from assin_sts.messages import Message
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table
from assin_sts.tables.table import free_name

# These choose the main field, against its number of different values.
_NAME_WORDS = 3  # more words than these speak no more for a field
_FIRST_BONUS = 2
_ADDRESS_HANDICAP = 3  # an address is seldom what a row is about, if the row has a name too


@dataclass(frozen=True)
class ColumnOptions:
    """What the user said about the columns."""

    named: tuple[list[int], list[int]] = ([], [])  # each table's text columns
    rules: list[Field] = field(default_factory=list)
    equal: list[tuple[int, int]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    as_one_text: bool = False  # a sentence model reads all the text columns together


@dataclass(frozen=True, eq=False)
class Schema:
    headers: tuple[list[str], list[str]]
    is_one_table: bool
    texts: list[Field]
    main: int  # the place, among `texts`, of the field that says what a row is
    values: list[Field]
    equal: list[tuple[int, int]]
    ignored: list[str]

    @classmethod
    def infer(
        cls, left: Table, right: Table, options: ColumnOptions
    ) -> tuple["Schema", list[Field]]:
        """Also gives the fields of values that a trial may add.

        To deduplicate, `right` is `left`.
        """
        texts = _joined([rule for rule in options.rules if rule.kind in TEXT_KINDS])
        values = [rule for rule in options.rules if rule.kind not in TEXT_KINDS]
        possible: list[Field] = []
        if any(options.named) or not options.rules:
            columns = _free_columns(left, right, options)
            chosen, long = _text_fields(columns, options, left is right)
            texts = _joined([*texts, *chosen])
            values += long
            if not any(options.named) and not options.rules:
                possible = _possible(columns, left is right)
        for rule in values:
            KINDS[rule.kind](rule)  # refuses a bad tolerance
        if options.as_one_text and texts:
            texts = [_union(texts, "text")]

        def fitted(fields: list[Field]) -> list[Field]:
            return [KINDS[one.kind].fitted(one, left, right) for one in fields]

        schema = cls(
            headers=(left.distinct_header(), right.distinct_header()),
            is_one_table=left is right,
            texts=fitted(texts),
            main=_main_field(texts, right),
            values=fitted(values),
            equal=options.equal,
            ignored=options.ignored,
        )
        return schema, fitted(possible)

    @property
    def compared(self) -> list[Field]:
        return [*self.texts, *self.values]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Each field but the main one, under a name of its own."""
        found: dict[str, Comparison] = {}
        for one in (*self.texts[: self.main], *self.texts[self.main + 1 :], *self.values):
            found[free_name(one.name, [*OWN_NAMES, *found])] = KINDS[one.kind](one)
        return found

    def text_columns(self, side: int) -> list[int]:
        return [column for one in self.texts for column in one.columns(side)]

    def decisive_columns(self, side: int) -> list[int]:
        """The columns that tell rows with one text apart."""
        return [
            *(pair[side] for pair in self.equal),
            *(column for one in self.values for column in one.columns(side)),
        ]

    def used_columns(self, side: int) -> list[int]:
        return sorted({*self.text_columns(side), *self.decisive_columns(side)})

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
        return replace(
            table,
            header=header,
            rows=[["" if p is None else row[p] for p in places] for row in table.rows],
        )

    def report(self) -> None:
        if not self.compared:
            raise AssinError("nothing_to_compare")
        said = []
        for one in self.compared:
            left, right = (
                " + ".join(self.headers[side][c] for c in one.columns(side)) for side in (0, 1)
            )
            kind = Message(KINDS[one.kind].label)
            kind = (
                Message("with_tolerance", kind=kind, tolerance=one.tolerance)
                if one.tolerance
                else kind
            )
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
    texts = [
        side if named[n] else [c for c in side if c.kind in TEXT_KINDS]
        for n, side in enumerate(columns)
    ]
    has_values = ({c.kind for c in columns[0]} & {c.kind for c in columns[1]}) - {*TEXT_KINDS, ""}
    if not all(texts) and (
        any(named) or is_one_table or not has_values or all(len(side) == 1 for side in columns)
    ):
        texts = [found or side for found, side in zip(texts, columns, strict=True)]
    long = [[], []] if any(named) else descriptions(*texts)
    texts = [
        [column for column in side if column not in out]
        for side, out in zip(texts, long, strict=True)
    ]
    if is_one_table:
        fields = [Field(column.places, column.places, text_kind([column])) for column in texts[0]]
    else:
        fields = choose_fields(texts[0], texts[1], keep_all=[n for n in (0, 1) if named[n]])
    if not any(long):
        return fields, []
    return fields, [
        Field(
            places_of(long[0]) or fields[0].left,
            places_of(long[1]) or fields[0].right,
            "description",
        )
    ]


def _possible(columns: list[list[Column]], is_one_table: bool) -> list[Field]:
    pairs = zip(*columns, strict=True) if is_one_table else product(*columns)
    kept = [(a, b) for a, b in pairs if a.kind and b.kind and may_pair(a, b)]
    return [Field(a.places, b.places, "id" if a.kind in TEXT_KINDS else a.kind) for a, b in kept]


def _main_field(fields: Sequence[Field], right: Table) -> int:
    """The field that tells most rows apart. A name often comes first, and has a few words."""

    def merit(place: int) -> float:
        column = describe(right, fields[place].right[0])
        rows = set(zip(*map(right.cells, fields[place].right), strict=True))
        merit = len(rows) * min(column.mean_words, _NAME_WORDS) ** 0.5
        if fields[place].kind == "address":
            return float(merit / _ADDRESS_HANDICAP)
        return float(merit * _FIRST_BONUS if place == 0 else merit)

    return max(range(len(fields)), key=merit) if len(fields) > 1 else 0


def _union(fields: Sequence[Field], kind: str) -> Field:
    left, right = (
        tuple(dict.fromkeys(c for one in fields for c in one.columns(side))) for side in (0, 1)
    )
    return Field(left, right, kind)


def _joined(fields: Sequence[Field]) -> list[Field]:
    """Pairs that share a column are one field."""
    joined: list[Field] = []
    for pair in fields:
        KINDS[pair.kind](pair)  # refuses a tolerance
        sharing = [
            old
            for old in joined
            if set(old.left) & set(pair.left) or set(old.right) & set(pair.right)
        ]
        joined = [
            *(old for old in joined if old not in sharing),
            _union([*sharing, pair], pair.kind),
        ]
    return joined

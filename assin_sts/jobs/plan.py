"""From a job's options to what the matcher compares."""

from collections.abc import Sequence

from assin_sts.errors import AssinError
from assin_sts.jobs.columns import Names, column_names, comparison_rule, listed
from assin_sts.matching.columns import TEXT_KINDS, Column, choose_fields, describe, text_kind
from assin_sts.matching.comparisons import KINDS
from assin_sts.matching.comparisons.base import ColumnPair
from assin_sts.matching.matcher import Plan
from assin_sts.matching.rows import is_text_column
from assin_sts.messages import Message, Option
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table

_KIND_NAMES = {
    "text": "kind_text",
    "name": "kind_name",
    "address": "kind_address",
    "amount": "kind_amount",
    "date": "kind_date",
    "id": "kind_id",
}


def named_columns(table: Table, names: Names | None, option: Option) -> list[int]:
    if not table.rows:
        raise AssinError("no_rows", path=table.path)
    return [table.require([name], option) for name in column_names(names, table)]


def columns_for_model(table: Table, named: list[int], option: Option) -> list[int]:
    """A model reads the named columns, or else all that have text."""
    if named:
        return named
    everything = list(range(len(table.header)))
    chosen = [place for place in everything if is_text_column(table.header[place], table.cells(place))] or everything
    if len(everything) > 1:
        notice("columns_chosen", path=table.path, columns=[table.header[place] for place in chosen], option=option)
    return chosen


def make_plan(
    tables: Sequence[Table],
    named: Sequence[list[int]],
    compare: Names | None,
    equal: list[tuple[int, int]],
    ignored: Sequence[str],
) -> Plan:
    """`tables` are two, or one to deduplicate. `named` has each table's text columns, if the user named them."""
    rules = [_rule(written, tables[0], tables[-1]) for written in listed(compare)]
    fields = _joined([rule for rule in rules if rule.kind in TEXT_KINDS])
    values = [rule for rule in rules if rule.kind not in TEXT_KINDS]
    if rules and not any(named):
        return Plan(fields, values, None, equal, ignored)
    columns = [
        [describe(table, place) for place in places or range(len(table.header))]
        for table, places in zip(tables, named, strict=True)
    ]
    # A column that must be equal has nothing more to say, unless there is no other.
    free = [
        [c for c in side if places or c.place not in [pair[n] for pair in equal]] or side
        for n, (side, places) in enumerate(zip(columns, named, strict=True))
    ]
    texts = [
        side if places else [c for c in side if c.kind in TEXT_KINDS] for side, places in zip(free, named, strict=True)
    ]
    has_values = {c.kind for c in free[0]} & {c.kind for c in free[-1]} & {"amount", "date", "id"}
    if not all(texts) and (any(named) or len(tables) == 1 or not has_values or all(len(side) == 1 for side in free)):
        texts = [found or side for found, side in zip(texts, free, strict=True)]
    if len(tables) == 1:
        chosen = [ColumnPair((c.place,), (c.place,), text_kind([c])) for c in texts[0]]
    else:
        chosen = choose_fields(texts[0], texts[1], keep_all=[n for n in (0, 1) if named[n]])
    automatic = None if any(named) or rules else (free[0], free[-1])
    return Plan(_joined([*fields, *chosen]), values, automatic, equal, ignored)


def _rule(written: str, left: Table, right: Table) -> ColumnPair:
    name_a, name_b, kind, tolerance = comparison_rule(written, KINDS, left, right)
    if (kind and kind not in KINDS) or (":" in name_b and right.find([name_b]) is None):
        raise AssinError("bad_comparison", rule=written, kinds=list(KINDS))
    a, b = left.require([name_a], Option("compare")), right.require([name_b], Option("compare"))
    return ColumnPair((a,), (b,), kind or _kind_of(describe(left, a), describe(right, b)), tolerance)


def _kind_of(a: Column, b: Column) -> str:
    kinds = {a.kind, b.kind}
    value_kinds = [kind for kind in ("date", "amount", "id") if kind in kinds]
    return value_kinds[0] if value_kinds else text_kind([a, b]) if any(kinds) else "id"


def _joined(fields: Sequence[ColumnPair]) -> list[ColumnPair]:
    """Pairs that share a column are one field."""
    joined: list[ColumnPair] = []
    for pair in fields:
        if pair.tolerance:
            raise AssinError("no_tolerance", tolerance=pair.tolerance, kind=pair.kind)
        sharing = [old for old in joined if set(old.left) & set(pair.left) or set(old.right) & set(pair.right)]
        left, right = (
            tuple(dict.fromkeys(c for one in (*sharing, pair) for c in (one.left, one.right)[n])) for n in (0, 1)
        )
        joined = [*(old for old in joined if old not in sharing), ColumnPair(left, right, pair.kind)]
    return joined


def report_choice(tables: Sequence[Table], compared: Sequence[ColumnPair]) -> None:
    if not compared:
        raise AssinError("nothing_to_compare")
    if all(len(table.header) == 1 for table in tables):
        return
    said = []
    for pair in compared:
        left, right = (
            " + ".join(t.header[c] for c in side) for t, side in ((tables[0], pair.left), (tables[-1], pair.right))
        )
        kind = Message(_KIND_NAMES.get(pair.kind, pair.kind))
        kind = Message("with_tolerance", kind=kind, tolerance=pair.tolerance) if pair.tolerance else kind
        said.append(
            Message("comparison" if len(tables) > 1 else "comparison_in_one_table", left=left, right=right, kind=kind)
        )
    notice("comparing", comparisons=said)

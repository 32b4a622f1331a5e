"""From a run's options to the columns that the matcher is told about."""

from dataclasses import replace
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.matching.labels.job_folder import JobFolder
from assin_sts.matching.schema.columns import Column, describe, is_text_column, text_kind
from assin_sts.matching.schema.kinds import KINDS, TEXT_KINDS
from assin_sts.matching.schema.kinds.base import Field
from assin_sts.matching.schema.schema import ColumnOptions, Schema
from assin_sts.messages import Option
from assin_sts.runtime.notices import notice
from assin_sts.tables import Table
from assin_sts.tables.reviewed import added_columns
from assin_sts.workflows.columns import (
    Names,
    column_names,
    column_pairs,
    comparison_rule,
    listed,
    words_of,
)
from assin_sts.workflows.kept import TableOptions


def column_options(left: Table, right: Table, options: TableOptions) -> ColumnOptions:
    """To deduplicate, `right` is `left`."""
    named = [
        named_columns(table, getattr(options, name), Option(name))
        for table, name in zip((left, right), options.NAMED, strict=True)
    ]
    option = Option("require_equal")
    if left is right:
        equal = [(column, column) for column in named_columns(left, options.require_equal, option)]
    else:
        pairs = column_pairs(options.require_equal, left, right)
        equal = [(left.require([a], option), right.require([b], option)) for a, b in pairs]
    rules = [_rule(written, left, right) for written in listed(options.compare)]
    if not (rules or any(named) or options.model):
        rules = _chosen_before(options, left, right)
    if options.model and not rules:  # its score alone decides, unless `--compare` adds evidence
        for side, table in enumerate([left] if left is right else [left, right]):
            named[side] = text_columns(table, named[side], Option(options.NAMED[side]))
    return ColumnOptions(
        named=(named[0], named[left is not right]),
        rules=rules,
        equal=equal,
        ignored=words_of(options.ignore_words),
        as_one_text=bool(options.model),
    )


def chosen_columns(schema: Schema) -> list[dict[str, Any]]:
    """What is compared, by the columns' names, with the main text first."""
    fields = [
        *schema.texts[schema.main : schema.main + 1],
        *(one.field for one in schema.comparisons.values()),
    ]
    return [
        {
            "columns": [[schema.headers[side][n] for n in one.columns(side)] for side in (0, 1)],
            "kind": one.kind,
        }
        for one in fields
    ]


def keep_chosen(job: JobFolder, options: TableOptions, schema: Schema) -> None:
    """Later runs then compare the same columns, whatever their rows show."""
    if not (
        options.model or options.compare or any(getattr(options, name) for name in options.NAMED)
    ):
        job.keep_settings(chosen_columns=chosen_columns(schema))


def _chosen_before(options: TableOptions, left: Table, right: Table) -> list[Field]:
    fields = []
    for one in options.chosen:
        sides = []
        for table, names in zip((left, right), one["columns"], strict=True):
            named = replace(table, header=table.distinct_header())
            sides.append(
                tuple(place for name in names if (place := named.find([name])) is not None)
            )
            if len(sides[-1]) < len(names):
                notice("job_columns_changed", path=table.path)
                return []
        fields.append(Field(sides[0], sides[1], one["kind"]))
    return fields


def named_columns(table: Table, names: Names | None, option: Option) -> list[int]:
    if not table.rows:
        raise AssinError("no_rows", path=table.path)
    return [table.require([name], option) for name in column_names(names, table)]


def text_columns(table: Table, named: list[int], option: Option) -> list[int]:
    """The named columns, or else all that have text."""
    if named:
        return named
    everything = sorted(set(range(len(table.header))) - added_columns(table))
    chosen = [
        place for place in everything if is_text_column(table.header[place], table.cells(place))
    ] or everything
    if len(everything) > 1:
        notice(
            "columns_chosen",
            path=table.path,
            columns=[table.header[place] for place in chosen],
            option=option,
        )
    return chosen


def _rule(written: str, left: Table, right: Table) -> Field:
    name_a, name_b, kind, tolerance = comparison_rule(written, KINDS, left, right)
    if (kind and kind not in KINDS) or (":" in name_b and right.find([name_b]) is None):
        raise AssinError("bad_comparison", rule=written, kinds=list(KINDS))
    a, b = left.require([name_a], Option("compare")), right.require([name_b], Option("compare"))
    return Field((a,), (b,), kind or _kind_of(describe(left, a), describe(right, b)), tolerance)


def _kind_of(a: Column, b: Column) -> str:
    kinds = [kind for kind in KINDS if kind in (a.kind, b.kind)]
    of_values = sorted(
        (kind for kind in kinds if kind not in TEXT_KINDS), key=lambda kind: kind == "id"
    )
    return of_values[0] if of_values else text_kind([a, b]) if kinds else "id"

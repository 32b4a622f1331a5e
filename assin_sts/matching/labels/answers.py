"""Read a file of answers: a user's own mapping table, for `--examples` and `--truth`."""

import re
from collections.abc import Sequence
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import Label, LabelledRow, plain
from assin_sts.matching.schema.columns import is_text_column
from assin_sts.messages import Message
from assin_sts.runtime.notices import notice, warn
from assin_sts.tables import ReadOptions, Table, read_table
from assin_sts.tables.reviewed import REVIEWED_HEADER
from assin_sts.tables.table import column_key
from assin_sts.tables.values import is_missing

ENTITY = "entity"
_SHOWN = 3
_SAMPLE = 2000  # rows
_FOUND_SHARE = 0.5  # of a column's values, from which they are taken for the right table's


def read_answers(source: Path | Table, left: Table, right: Table | None) -> Table:
    """A mapping table, or an output of this program. `right` is None to deduplicate."""
    if isinstance(source, Table):
        return source
    names = [*left.header, *(right.header if right else [ENTITY])]
    expected = [
        *names,
        *(f"{side}_{name}" for side in ("left", "right") for name in names),
        *REVIEWED_HEADER,
    ]
    return read_table(source, ReadOptions(no_header=False), expected)


class AnswerFile:
    def __init__(self, table: Table, left: Table, right: Table | None) -> None:
        self.table, self._left, self._right = table, left, right
        self._places = _places(
            table, left.distinct_header(), right.distinct_header() if right else None
        )
        if right and not all(self._places):
            self._place_by_contents(left, right)
        if not all(self._places):
            headers = {
                "left": left.header,
                "right": right.header if right else [],
                "found": table.header[:20],
            }
            raise AssinError(
                "bad_answer_columns" if right else "bad_entity_columns", path=table.path, **headers
            )
        if unused := [table.header[place] for place in self._free_columns()]:
            notice("answer_columns_unused", path=table.path, columns=unused)

    def _free_columns(self) -> list[int]:
        used = {place for side in self._places for place in side.values()}
        return [place for place in range(len(self.table.header)) if place not in used]

    def _place_by_contents(self, left: Table, right: Table) -> None:
        """Under names such as `De` and `Para`, the partners are the values that the right table
        has.
        """
        for side, table, other, least in ((1, right, left, _FOUND_SHARE), (0, left, right, 0)):
            free, header = self._free_columns(), table.distinct_header()
            if self._places[side] or not free:
                continue
            shares = {
                (own, place): _share_found(self.table.cells(own), table.cells(place))
                for own in free
                for place in range(len(header))
            }
            # Of two columns that this table has alike, the other table's values show which is
            # whose.
            cells = [cell for place in range(len(other.header)) for cell in other.cells(place)]
            elsewhere = {own: _share_found(self.table.cells(own), cells) for own in free}
            merits = {key: (share, -elsewhere[key[0]]) for key, share in shares.items()}
            own, place = max(merits, key=merits.__getitem__)
            rivals = [
                one
                for (one, _), merit in merits.items()
                if one != own and merit == merits[own, place]
            ]
            if not shares[own, place]:  # past rows need not be among today's
                texts = [
                    n
                    for n, name in enumerate(header)
                    if is_text_column(name, table.cells(n)[:_SAMPLE])
                ]
                place, rivals = (texts or [0])[0], [*rivals, *texts[1:]]
            if shares[own, place] < least or rivals:
                return
            self._places[side][header[place]] = own
            notice(
                "answer_column_placed",
                path=self.table.path,
                column=self.table.header[own],
                name=header[place],
                table=table.path,
            )

    def labels(self) -> list[Label]:
        """One for each row of the file."""
        columns = [
            {name: self.table.cells(place) for name, place in side.items()} for side in self._places
        ]
        labels = []
        for row in range(len(self.table.rows)):
            own, other = ({name: cells[row] for name, cells in side.items()} for side in columns)
            is_named = not all(map(is_missing, other.values()))
            if self._right:
                labels.append(
                    Label(
                        LabelledRow(own), LabelledRow(other) if is_named else None, is_named, True
                    )
                )
            else:
                entity = other[ENTITY].strip() if is_named else ""
                labels.append(
                    Label(
                        LabelledRow(own), None, True, True, re.sub(r"^(\d+)[.,]0$", r"\1", entity)
                    )
                )
        return labels

    def examples(self) -> list[Label]:
        """Those that can be used.

        A row that is named by a key, such as an id, gets its cells from the left table.
        """
        left, labels, finder = self._left, self.labels(), RowFinder(self._left)
        texts = [
            n
            for place, n in enumerate(left.distinct_header())
            if is_text_column(n, left.cells(place)[:_SAMPLE])
        ]
        given = [name for name in texts if name in self._places[0]]
        partners = RowFinder(self._right) if self._right else None
        said = [(label.left.key, label.entity or label.right is None) for label in labels]
        first = dict(reversed(said))
        contradicted = {key for key, answer in said if answer != first[key]}
        kept: list[Label] = []
        problems: dict[str, list[int]] = {}
        for row, label in enumerate(labels):
            lefts = [label.left] if any(map(str.strip, label.left.cells.values())) else []
            if lefts and (len(given) < len(texts) or not texts):
                found = [LabelledRow.of(left, one) for one in finder.with_cells(label.left)]
                if given:  # its amount and its date are not part of the answer
                    found = [
                        LabelledRow(label.left.cells | {name: one.cells[name] for name in texts})
                        for one in found
                    ]
                lefts = list({one.key: one for one in found}.values()) or lefts * bool(
                    given or not texts
                )
            if not lefts:
                problems.setdefault("answers_without_left", []).append(row)
            elif label.left.key in contradicted:
                problems.setdefault("answers_contradict", []).append(row)
            elif (
                partners and label.right and not partners.with_cells(label.right, by_key_alone=True)
            ):
                problems.setdefault("answers_without_right", []).append(row)
            elif partners or label.entity:
                kept += [Label(one, label.right, label.same, True, label.entity) for one in lefts]
            else:
                problems.setdefault("answers_without_entity", []).append(row)
        notice(
            "examples_read",
            path=self.table.path,
            examples=len(labels) - sum(map(len, problems.values())),
        )
        for code, rows in problems.items():
            self.report(code, rows)
        return kept

    def report(self, code: str, rows: Sequence[int]) -> None:
        table, places = self.table, [place for side in self._places for place in side.values()]
        shown = [
            Message(
                "answer_row",
                row=table.lines[row],
                cells=" | ".join(str(table.rows[row][p])[:40] for p in places),
            )
            for row in rows[:_SHOWN]
        ]
        if rows:
            warn(code, path=table.path, answers=len(rows), first=shown)


def _share_found(cells: Sequence[str], among: Sequence[str]) -> float:
    values = {plain(cell) for cell in cells[:_SAMPLE] if not is_missing(cell)}
    return len(values.intersection(map(plain, set(among)))) / max(len(values), 1)


def _places(table: Table, left: list[str], right: list[str] | None) -> list[dict[str, int]]:
    """For each side, the place of each of its columns.

    A bare name that both tables have is the left table's.
    """
    names = [{column_key(name): name for name in side} for side in (left, right or [ENTITY])]
    found: list[dict[str, int]] = [{}, {}]
    bare = []
    for place, key in enumerate(map(column_key, table.header)):
        sides = [
            (n, key.removeprefix(side))
            for n, side in enumerate(("left", "right"))
            if key.startswith(side)
        ]
        if sides and sides[0][1] in names[sides[0][0]] and not any(key in side for side in names):
            found[sides[0][0]][names[sides[0][0]][sides[0][1]]] = place
        else:
            bare.append((place, key))
    for place, key in bare:
        free = [
            n
            for n in ((0, 1) if right else (1, 0))
            if key in names[n] and names[n][key] not in found[n]
        ]
        if free:
            found[free[0]][names[free[0]][key]] = place
    return found

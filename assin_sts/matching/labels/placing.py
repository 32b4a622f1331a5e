"""Place reviews and examples in the tables at hand. A later label replaces an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from assin_sts.matching.candidates.index import Index
from assin_sts.matching.decide.verdicts import NO_PARTNER, Verdicts
from assin_sts.matching.labels.finding import RowFinder
from assin_sts.matching.labels.labels import Columns, Label, LabelledRow
from assin_sts.matching.schema.cleaning import read_texts
from assin_sts.matching.schema.kinds.base import Role
from assin_sts.matching.schema.rows import Rows
from assin_sts.matching.schema.schema import Schema
from assin_sts.messages import Message
from assin_sts.runtime.notices import held_back, notice
from assin_sts.tables import Table
from assin_sts.text.normalisation import fold

_MOST_ROWS = 200  # that one example may point to


def labelled_table(rows: Sequence[LabelledRow], schema: Schema, side: int) -> Table:
    return Columns(schema.headers[side]).table(rows, schema.text_columns(side))


def _texts(rows: Sequence[LabelledRow], schema: Schema, side: int) -> list[str]:
    columns = schema.text_columns(side)
    with held_back():
        return list(
            map(fold, read_texts(labelled_table(rows, schema, side), columns, schema.ignored)[0])
        )


def _by_text(texts: Sequence[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, text in enumerate(texts):
        found.setdefault(text, []).append(number)
    return found


@dataclass(frozen=True, eq=False)
class Labels:
    """Labels with their right rows. Each list has a value for each label."""

    labels: list[Label]
    texts: list[str]  # the left row's, folded
    partners: list[list[int]]  # the right rows that it is about
    # A right row with that text, such as this month's bill of last month's payer.
    namesakes: list[list[int]]

    @classmethod
    def place(cls, labels: Sequence[Label], right: Table, index: Index) -> "Labels":
        schema, finder = index.schema, RowFinder(right)
        reviewed = {
            n: label.right for n, label in enumerate(labels) if label.right and not label.is_example
        }
        texts = dict(zip(reviewed, _texts(list(reviewed.values()), schema, 1), strict=True))
        by_text = _by_text(list(map(fold, index.rows.texts))) if reviewed else {}
        partners, namesakes = [], []
        for number, label in enumerate(labels):
            if number in reviewed:
                alike = by_text.get(texts[number], [])
                found = finder.among(alike, reviewed[number], schema.decisive_columns(1))
                partners.append(found or finder.with_code(reviewed[number]))
                namesakes.append(partners[-1][:1] or alike[:1])
            else:
                partners.append(
                    finder.with_cells(label.right, by_key_alone=True)[:_MOST_ROWS]
                    if label.right
                    else []
                )
                namesakes.append(partners[-1])
        return cls(
            list(labels), _texts([label.left for label in labels], schema, 0), partners, namesakes
        )

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        return _by_text(self.texts)

    def on(self, left: Table, rows: Rows, index: Index) -> Verdicts:
        """The pairs of rows that the labels decide."""
        schema, finder, deciding = index.schema, RowFinder(left), 0
        at_hand, decisive = (
            _by_text(list(map(fold, rows.texts))) if self.labels else {},
            schema.decisive_columns(0),
        )
        verdicts: dict[int, dict[int, Label]] = {}
        inherited: dict[int, dict[int, Label]] = {}
        for number in sorted(number for text in at_hand for number in self._by_text.get(text, ())):
            label, alike, rights = (
                self.labels[number],
                at_hand[self.texts[number]],
                self._decided(number, index),
            )
            own = finder.among(alike, label.left, decisive) if rights else []
            deciding += bool(own)
            for row in own:
                _add(verdicts.setdefault(row, {}), rights, label)
            if schema.is_one_table:
                for row in rights if own else ():
                    _add(verdicts.setdefault(row, {}), own, label)
            # Only texts are compared, so it holds for every row with this text.
            elif rights and not decisive:
                for row in alike:
                    _add(inherited.setdefault(row, {}), rights, label)
        for row, known in inherited.items():
            if not any(label.same or j == NO_PARTNER for j, label in verdicts.get(row, {}).items()):
                verdicts[row] = known | verdicts.get(row, {})
        pairs = {(i, j): label for i, known in verdicts.items() for j, label in known.items()}
        if self.labels:
            unused = sum(
                label.right is not None and not found
                for label, found in zip(self.labels, self.namesakes, strict=True)
            )
            counts = {
                "labels_deciding": deciding,
                "labels_teaching": len(self.labels) - deciding - unused,
                "labels_unused": unused,
            }
            said = [Message(code, labels=count) for code, count in counts.items() if count > 0]
            notice("labels_used", counts=said)
        return Verdicts.of(
            {(i, j): label for (i, j), label in pairs.items() if i != j or not schema.is_one_table}
        )

    def _decided(self, number: int, index: Index) -> list[int]:
        """An example that does not say which of a payer's rows it means decides nothing.

        It still teaches.
        """
        label, rows, schema = self.labels[number], self.partners[number], index.schema
        if label.is_example:
            details = (
                one.field.left[0] for one in schema.comparisons.values() if one.role is Role.DETAIL
            )
            if label.entity or any(
                schema.headers[0][column] not in label.left.cells for column in details
            ):
                return []
            if len({fold(index.rows.texts[row]) for row in rows}) > 1 or (
                len(rows) > 1 and schema.values
            ):
                return []
        return (
            [NO_PARTNER]
            if label.right is None
            else rows[:1]
            if label.same and not schema.is_one_table
            else rows
        )


def _add(known: dict[int, Label], rights: list[int], label: Label) -> None:
    """ "No partner" replaces what was said about the row.

    A review that confirms a partner replaces the examples.
    """
    if rights == [NO_PARTNER]:
        known.clear()
    elif label.same:
        for right in [
            j for j, old in known.items() if j == NO_PARTNER or old.is_example > label.is_example
        ]:
            del known[right]
    known |= dict.fromkeys(rights, label)

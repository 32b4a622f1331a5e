"""The kinds of column that the matcher compares. To add one, write its file and add it to `KINDS`."""

from assin_sts.matching.comparisons.amount import AmountComparison
from assin_sts.matching.comparisons.base import Comparison, Field, ValueComparison
from assin_sts.matching.comparisons.date import DateComparison
from assin_sts.matching.comparisons.description import DescriptionComparison
from assin_sts.matching.comparisons.identifier import IdentifierComparison
from assin_sts.matching.comparisons.text import AddressComparison, NameComparison, TextComparison

# A column's kind is the first of these that recognises it.
KINDS: dict[str, type[Comparison]] = {
    comparison.kind: comparison
    for comparison in (
        DateComparison,
        IdentifierComparison,
        AmountComparison,
        AddressComparison,
        NameComparison,
        DescriptionComparison,
        TextComparison,
    )
}
TEXT_KINDS = [kind for kind, comparison in KINDS.items() if not issubclass(comparison, ValueComparison)]


def value_kind(kind: str) -> type[ValueComparison]:
    found = KINDS[kind]
    assert issubclass(found, ValueComparison)
    return found


def value_comparison(field: Field) -> ValueComparison:
    return value_kind(field.kind)(field)

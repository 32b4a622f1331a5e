"""The kinds of column that the matcher compares.

To add one, write its file and add it to `KINDS`.
"""

from assin_sts.matching.schema.kinds.amount import AmountComparison
from assin_sts.matching.schema.kinds.base import Comparison
from assin_sts.matching.schema.kinds.coordinates import CoordinatesComparison
from assin_sts.matching.schema.kinds.date import DateComparison
from assin_sts.matching.schema.kinds.identifier import IdentifierComparison
from assin_sts.matching.schema.kinds.text import (
    AddressComparison,
    DescriptionComparison,
    NameComparison,
    TextComparison,
)

# A column's kind is the first of these that recognises it.
KINDS: dict[str, type[Comparison]] = {
    comparison.kind: comparison
    for comparison in (
        CoordinatesComparison,
        DateComparison,
        IdentifierComparison,
        AmountComparison,
        AddressComparison,
        NameComparison,
        DescriptionComparison,
        TextComparison,
    )
}
TEXT_KINDS = ("address", "name", "text")  # a column of these kinds can say what a row is

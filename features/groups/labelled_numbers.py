"""Which number goes with which word or unit: `Quadra 5 Lote 12` is not `Quadra 12 Lote 5`."""

import numpy as np

from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.contrasts import Contrast
from assin_sts.features.records.group import RecordGroup, has_contrasts, lower_and_higher_coverage
from assin_sts.features.records.vocabulary import Kind


class LabelledNumbers(RecordGroup):
    name = "labelled_numbers"
    columns = (
        "labelled_shared_min",
        "labelled_shared_max",
        "labelled_conflict",
        "labelled_measure_conflict",
        "labelled_code_conflict",
    )
    description = "numbers in digits, words or Roman numerals, with their labels and units"

    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        return [
            *lower_and_higher_coverage(alignment, alignment.vocabulary.kind == Kind.NUMBER),
            *has_contrasts(alignment, [Contrast.LABELLED_NUMBER, Contrast.MEASURE, Contrast.CODE]),
        ]

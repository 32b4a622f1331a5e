"""Words that one text shortens or joins: `COML`, `J.`, `UFRJ`, `PadariaSaoJoao`."""

import numpy as np

from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.group import RecordGroup, lower_and_higher_coverage, share_with
from assin_sts.features.records.relations import Relation


class Abbreviations(RecordGroup):
    name = "abbreviations"
    columns = (
        "abbreviation_cut",
        "abbreviation_contracted",
        "abbreviation_initial",
        "abbreviation_acronym",
        "abbreviation_glued",
        "abbreviation_coverage_min",
        "abbreviation_coverage_max",
    )
    description = "abbreviations, initials, acronyms, and words that are cut off or glued"

    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        return [
            share_with(alignment, [Relation.PREFIX]),
            share_with(alignment, [Relation.CONTRACTION, Relation.SYNONYM]),
            share_with(alignment, [Relation.INITIAL]),
            share_with(alignment, [Relation.ACRONYM]),
            share_with(alignment, [Relation.GLUED, Relation.PART]),
            *lower_and_higher_coverage(alignment, alignment.vocabulary.is_content),
        ]

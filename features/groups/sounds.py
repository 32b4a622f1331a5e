"""Words that are spelled in two ways: `Luiz` and `Luis`, `Paraty` and `Parati`."""

import numpy as np

from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.group import RecordGroup, share_with
from assin_sts.features.records.relations import Relation


class Sounds(RecordGroup):
    name = "sounds"
    columns = ("sound_alike", "sound_typo", "sound_inflected", "sound_overlap")
    description = "words that sound alike in Portuguese, typing errors and inflections"

    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        return [
            share_with(alignment, [Relation.SOUND]),
            share_with(alignment, [Relation.TYPO]),
            share_with(alignment, [Relation.PLURAL, Relation.GENDER, Relation.STEM]),
            share_with(alignment, [Relation.SAME, Relation.SOUND]),
        ]

"""The one word that makes two records different things: a size, a letter, `Filho`, `s/` against
`c/`.
"""

import numpy as np

from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.contrasts import Contrast
from assin_sts.features.records.group import RecordGroup, has_contrasts

_KINDS = (
    Contrast.LETTER,
    Contrast.VARIANT,
    Contrast.NAME,
    Contrast.NEGATION,
    Contrast.RELATIVE,
    Contrast.EDITION,
    Contrast.ROLES,
)


class Contrasts(RecordGroup):
    name = "contrasts"
    columns = tuple(f"contrast_{kind.name.lower()}" for kind in _KINDS)
    description = (
        "one word that differs: a variant, a letter, a relative, a negation, or swapped roles"
    )

    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        return has_contrasts(alignment, _KINDS)

"""Words that surround a name and are no part of it: `Ltda`, `Rua`, `PIX RECEBIDO`."""

import numpy as np

from assin_sts.features.records import lexicon
from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.contrasts import Contrast
from assin_sts.features.records.group import RecordGroup, has_contrasts, lower_and_higher_coverage
from assin_sts.features.records.vocabulary import Kind


class Boilerplate(RecordGroup):
    name = "boilerplate"
    columns = (
        "boilerplate_share",
        "boilerplate_core_min",
        "boilerplate_core_max",
        "boilerplate_legal_conflict",
        "boilerplate_street_conflict",
    )
    description = "legal forms, street types and bank wording, and the overlap without them"

    def measure(self, alignment: Alignment) -> list[np.ndarray]:
        vocabulary, a, b = alignment.vocabulary, alignment.a, alignment.b
        boilerplate = (vocabulary.kind > Kind.STOP) | vocabulary.among(lexicon.STREET_TYPES)
        words = np.diff(a.starts) + np.diff(b.starts)
        return [
            (a.total(boilerplate[a.word]) + b.total(boilerplate[b.word])) / np.maximum(words, 1),
            *lower_and_higher_coverage(alignment, vocabulary.is_content & ~boilerplate),
            *has_contrasts(alignment, [Contrast.LEGAL_FORM, Contrast.STREET_TYPE]),
        ]

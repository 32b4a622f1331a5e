"""As `negation`, and a participle is also read as its verb: `absolvido` is the opposite of
`condenado`.
"""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from assin_sts.features.groups.negation import COUPLES, Negation
from assin_sts.text.normalisation import fold
from assin_sts.text.pairs import Pairs

# The lemmatiser leaves a participle as it is, if that is also an adjective or a noun.
_PARTICIPLE = re.compile(r"\b([^\W\d_]{3,}[ai])d[oa]s?\b", re.IGNORECASE)
_VERBS = {
    word[:-2] + ("a" if word[-2] == "a" else "i"): word
    for word in chain(*COUPLES)
    if re.search("[aei]r$", word)
}


def with_verbs(text: str) -> str:
    """Each participle of a verb that has a listed opposite is followed by that verb."""
    return _PARTICIPLE.sub(
        lambda found: f"{found[0]} {_VERBS.get(fold(found[1]), '')}".rstrip(), text
    )


class Polarity(Negation):
    name = "polarity"
    columns = tuple(f"polarity_{column}" for column in Negation.columns)  # type: ignore[assignment]
    description = "as negation, and it also finds opposites among participles"

    def transform(self, pairs: Pairs) -> np.ndarray:
        return super().transform(replace(pairs, texts=list(map(with_verbs, pairs.texts))))

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        return super().differences(text_a, text_b) or super().differences(
            with_verbs(text_a), with_verbs(text_b)
        )

"""As `polarity`, and it reads negations that have no negator: `em momento algum`, `deixou de`."""

from dataclasses import replace

import numpy as np

from assin_sts.features.groups.negation import Negation
from assin_sts.features.groups.polarity import Polarity
from assin_sts.features.negators import with_plain_negators
from assin_sts.text.normalisation import split_words
from assin_sts.text.pairs import Pairs


class Denial(Polarity):
    name = "denial"
    columns = tuple(f"denial_{column}" for column in Negation.columns)  # type: ignore[assignment]
    description = "as polarity, and it also reads negations such as `de modo algum` and `deixou de`"

    def transform(self, pairs: Pairs) -> np.ndarray:
        return super().transform(replace(pairs, texts=list(map(with_plain_negators, pairs.texts))))

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        """A negation is shown in the words that the text has."""
        texts, plain = (text_a, text_b), list(map(with_plain_negators, (text_a, text_b)))
        found = super().differences(*plain)
        if found and found[0][0] == "negation":
            lost = [
                " ".join(word for word in split_words(text) if word not in split_words(own))
                for text, own in zip(texts, plain, strict=True)
            ]
            found[0] = "negation", lost[0] or found[0][1], lost[1] or found[0][2]
        return found

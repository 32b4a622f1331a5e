"""Say in words what agreed and what did not in each pair of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from assin_sts.features.records.contrasts import Contrast
from assin_sts.matching.comparisons.base import MISSING, ValueComparison
from assin_sts.matching.linking import RowPairs
from assin_sts.matching.texts.differences import NO_CONFLICT
from assin_sts.matching.texts.stage import TextMatches
from assin_sts.messages import PYTHON, Wording, sentences

UNMARKED = -1
_CONFLICTS = {
    Contrast.CODE: "conflict_code",
    Contrast.MEASURE: "conflict_measure",
    Contrast.LABELLED_NUMBER: "conflict_number",
    Contrast.LETTER: "conflict_letter",
    Contrast.VARIANT: "conflict_variant",
    Contrast.NAME: "conflict_name",
    Contrast.NEGATION: "conflict_one_word",
    Contrast.RELATIVE: "conflict_one_word",
    Contrast.EDITION: "conflict_one_word",
    Contrast.SURNAME_SA: "conflict_sa",
    Contrast.STREET_TYPE: "conflict_variant",
    Contrast.ROLES: "conflict_roles",
}
_CHUNK = 50_000


@dataclass(frozen=True)
class Reasons:
    """Each array has a value for each pair of rows."""

    pairs: RowPairs
    texts: TextMatches | None
    values: Sequence[ValueComparison]
    same_text: np.ndarray  # True for two rows of one table that have one record
    has_texts: np.ndarray
    mark: np.ndarray  # 1, 0 or `UNMARKED`
    tied: np.ndarray

    def say(self, entries: np.ndarray, language: str = "en") -> list[str]:
        return [
            one
            for start in range(0, len(entries), _CHUNK)
            for one in self._say(entries[start : start + _CHUNK], language)
        ]

    def _say(self, entries: np.ndarray, language: str) -> list[str]:
        words = sentences(language)
        marks = {UNMARKED: "", 1: words["marked_same"], 0: words["marked_different"]}
        parts = [
            [marks[mark] for mark in self.mark[entries].tolist()],
            self._about_texts(entries, words),
            *(self._about_value(comparison, entries, Wording(PYTHON.option, language)) for comparison in self.values),
            [words["tied"] if tied else "" for tied in self.tied[entries].tolist()],
        ]
        said = ("; ".join(filter(None, row)) or words["nothing_compared"] for row in zip(*parts, strict=True))
        return [f"{reason[0].upper()}{reason[1:]}" for reason in said]

    def _about_texts(self, entries: np.ndarray, words: dict[str, str]) -> list[str]:
        """This runs for every row of the output, so it fills in the sentences itself."""
        places = self.pairs.text_pair[entries]
        said = np.where(
            self.same_text[entries], words["same_words"], np.where(self.has_texts[entries], words["unlike_texts"], "")
        ).astype(object)
        if self.texts is None:
            return list(said)
        known = places[places >= 0]
        columns = (values[known].tolist() for values in (self.texts.is_alias, *self.texts.pairs.differences))
        agree, lone_left, lone_right = (words[code].format for code in ("words_agree", "only_left", "only_right"))
        reasons = []
        for is_alias, identical, shared, total, variants, left, right, conflict, shown in zip(*columns, strict=True):
            if identical or is_alias:
                reasons.append(words["same_words" if not is_alias else "known_alias" if identical else "like_alias"])
                continue
            reason = agree(shared=shared, total=total) + (f" ({variants})" if variants else "")
            reason += f"; {words[_CONFLICTS[conflict]].format(words=shown)}" if conflict != NO_CONFLICT else ""
            reason += f"; {lone_left(words=left)}" if left else ""
            reasons.append(f"{reason}; {lone_right(words=right)}" if right else reason)
        said[places >= 0] = reasons
        return list(said)

    def _about_value(self, comparison: ValueComparison, entries: np.ndarray, wording: Wording) -> list[str]:
        left, right = self.pairs.left[entries], self.pairs.right[entries]
        say = cache(lambda level, gap: wording.say(comparison.say(level, gap)))
        found = zip(
            comparison.level(left, right).tolist(), comparison.details(left, right).round(2).tolist(), strict=True
        )
        return ["" if level == MISSING else say(level, gap) for level, gap in found]

"""Say in words what agreed and what did not in each pair of rows. No decision reads this."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from assin_sts.features.records.contrasts import Contrast
from assin_sts.matching.arrays import take
from assin_sts.matching.comparisons.base import MISSING, ValueComparison
from assin_sts.matching.pairs import Pairs, TextState
from assin_sts.matching.resolution.links import Links
from assin_sts.matching.review.placing import UNLABELLED
from assin_sts.matching.scoring.differences import NO_CONFLICT
from assin_sts.messages import PYTHON, Wording, sentences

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
_STATES = {
    TextState.UNLIKE: "unlike_texts",
    TextState.SAME: "same_words",
    TextState.ALIAS: "like_alias",
    TextState.LIKE_EXAMPLES: "like_examples",
}
# By the label, and by whether an example gave it.
_LABELS = {
    (1, False): "labelled_same",
    (0, False): "labelled_different",
    (1, True): "example_same",
    (0, True): "example_different",
}


def reasons(links: Links, comparisons: Sequence[ValueComparison], language: str, places: np.ndarray) -> list[str]:
    """For the entries at `places`."""
    entries, words, wording = take(links.entries, places), sentences(language), Wording(PYTHON.option, language)
    labels = zip(entries.label.tolist(), entries.is_example.tolist(), strict=True)
    parts = [
        ["" if label[0] == UNLABELLED else words[_LABELS[label]] for label in labels],
        [wording.say(links.notes[place]) if place in links.notes else "" for place in places.tolist()],
        _about_texts(entries.pairs, words),
    ]
    for field, comparison in enumerate(comparisons):
        said = _about_values(comparison, entries.pairs.levels[:, field], entries.pairs.gaps[:, field], wording)
        # A settlement's note says how the amounts add up, so the gap between two of them would mislead.
        parts.append(
            [one * (not note) for one, note in zip(said, parts[1], strict=True)]
            if comparison.kind == "amount"
            else said
        )
    parts.append([words["tied"] * tied for tied in entries.tied.tolist()])
    said, *later = [part for part in parts if any(part)] or parts
    for part in later:
        said = [f"{start}; {end}" if start and end else start or end for start, end in zip(said, part, strict=True)]
    empty = words["nothing_compared"] * links.has_probability
    return [reason[:1].upper() + reason[1:] for reason in (one or empty for one in said)]


def _about_texts(pairs: Pairs, words: dict[str, str]) -> list[str]:
    """This runs for every row of the output, so it fills in the sentences itself."""
    agree = cache(lambda shared, total: words["words_agree"].format(shared=shared, total=total))
    only_left, only_right = (words[code].replace("{words}", "%s") for code in ("only_left", "only_right"))
    columns = [values.tolist() for values in (pairs.text, pairs.text == TextState.COMPARED, *pairs.differences[1:])]
    said = []
    for state, is_compared, shared, total, variants, left, right, conflict, shown in zip(*columns, strict=True):
        if not is_compared or not (total or right):
            said.append(words[_STATES[state]] if state in _STATES else "")
            continue
        reason = f"{agree(shared, total)} ({variants})" if variants else agree(shared, total)
        reason += f"; {words[_CONFLICTS[conflict]].format(words=shown)}" if conflict != NO_CONFLICT else ""
        reason += f"; {only_left % left}" if left else ""
        said.append(f"{reason}; {only_right % right}" if right else reason)
    return said


def _about_values(comparison: ValueComparison, levels: np.ndarray, gaps: np.ndarray, wording: Wording) -> list[str]:
    say = cache(lambda level, gap: wording.say(comparison.say(level, gap)))
    found = zip(levels.tolist(), gaps.round(2).tolist(), strict=True)
    return ["" if level == MISSING else say(level, gap) for level, gap in found]

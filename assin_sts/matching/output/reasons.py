"""Say in words what agreed and what did not in each pair of rows. No decision reads this."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from assin_sts.features.records.contrasts import Contrast
from assin_sts.matching.compare.rows import TextState
from assin_sts.matching.decide.links import Links
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.pairs import (
    AMOUNT,
    DATES,
    MEANING,
    MISSING,
    OTHER_ROWS,
    OTHER_WAYS,
    PAST_ANSWERS,
    PAYER,
    PRIOR,
    REFERENCE,
    TEXT,
    VETO,
    Pairs,
)
from assin_sts.matching.schema.kinds.base import Comparison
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
_TERMS = {
    PRIOR: "term_prior",
    TEXT: "term_text",
    MEANING: "term_meaning",
    PAST_ANSWERS: "term_past_answers",
    VETO: "term_veto",
    OTHER_ROWS: "term_other_rows",
    AMOUNT: "term_amount",
    DATES: "term_dates",
    REFERENCE: "term_reference",
    OTHER_WAYS: "term_other_ways",
    PAYER: "term_payer",
}
# By the label, and by whether an example gave it.
_LABELS = {
    (1, False): "labelled_same",
    (0, False): "labelled_different",
    (1, True): "example_same",
    (0, True): "example_different",
}


def reasons(
    links: Links, comparisons: Mapping[str, Comparison], language: str, places: np.ndarray
) -> list[str]:
    """For the links at `places`.

    This runs for every row of the output, so it works on whole arrays.
    """
    pairs, words, wording = (
        links.pairs.take(places),
        sentences(language),
        Wording(PYTHON.option, language),
    )
    notes = [
        wording.say(links.notes[place]) if place in links.notes else "" for place in places.tolist()
    ]
    has_note = np.array(list(map(bool, notes)), dtype=bool)
    parts = [
        _worded(
            lambda *label: words[_LABELS[label]] if label in _LABELS else "",
            pairs["label"],
            pairs["is_example"],
        ),
        np.array(notes, dtype=object),
        _about_texts(pairs, words),
        np.where(pairs.get("meaning.conflict"), words["conflict_meaning"], "").astype(object),
    ]
    for name, comparison in comparisons.items():
        # A settlement's note says how the amounts add up, so the gap between two would mislead.
        level = np.where(has_note & (comparison.kind == "amount"), MISSING, pairs[f"{name}.level"])
        parts.append(_about_values(comparison, level, pairs[f"{name}.gap"], wording))
    parts.append(np.where(pairs.get("tied"), words["tied"], "").astype(object))
    said = _joined(parts, "; ")
    said[said == ""] = words["nothing_compared"]
    numbers = _contributions(pairs, wording)
    template = "%s%s [" + words["log_odds"].replace("{terms}", "%s") + "]"
    return [
        template % (reason[0].upper(), reason[1:], terms)
        if terms
        else reason[0].upper() + reason[1:]
        for reason, terms in zip(said.tolist(), numbers.tolist(), strict=True)
    ]


def contribution_name(name: str, language: str) -> str:
    return sentences(language)[_TERMS[name]] if name in _TERMS else name


def _contributions(pairs: Pairs, wording: Wording) -> np.ndarray:
    """Those that round to 0 are left out. A label is final, so its pair shows none."""
    parts = [np.full(len(pairs), "", dtype=object)]
    for name, values in pairs.in_order():
        tenths, places = np.unique(
            (10 * values).round() * (pairs["label"] == UNLABELLED), return_inverse=True
        )
        shown = contribution_name(name, wording.language)
        terms = [
            f"{shown} {wording.value(one / 10, '+.1f')}" if one else "" for one in tenths.tolist()
        ]
        parts.append(np.array(terms, dtype=object)[places])
    return _joined(parts, "; " if wording.language == "pt" else ", ")


def _worded(say: Callable[..., str], *columns: np.ndarray) -> np.ndarray:
    return np.array(list(map(cache(say), *(column.tolist() for column in columns))), dtype=object)


def _joined(parts: list[np.ndarray], separator: str) -> np.ndarray:
    said = parts[0].copy()
    for part in parts[1:]:
        filled = np.flatnonzero(part.astype(bool))
        said[filled[said[filled].astype(bool)]] += separator
        said[filled] += part[filled]
    return said


def _about_texts(pairs: Pairs, words: dict[str, str]) -> np.ndarray:
    state = pairs["text.state"]
    said = np.full(len(pairs), "", dtype=object)
    said[state == TextState.UNLIKE] = words["unlike_texts"]
    said[state >= TextState.SAME_WORDS] = words["same_words"]
    if (state == TextState.COMPARED).any():
        said[state == TextState.COMPARED] = _about_words(
            pairs.take(state == TextState.COMPARED), words
        )
    if "memory.decides" in pairs.columns:
        is_recalled = pairs["memory.decides"] & (state < TextState.SAME_WORDS)
        is_alias = pairs["memory.alias"][is_recalled] > 0
        said[is_recalled] = np.where(is_alias, words["like_alias"], words["like_examples"])
    return said


def _about_words(pairs: Pairs, words: dict[str, str]) -> np.ndarray:
    def agree(shared: int, total: int) -> str:
        return words["words_agree"].format(shared=shared, total=total)

    def conflict(kind: int, shown: str) -> str:
        return "" if kind == MISSING else words[_CONFLICTS[Contrast(kind)]].format(words=shown)

    def around(sentence: str, column: str) -> np.ndarray:
        start, _, end = sentence.partition("{words}")
        return np.where(pairs[column].astype(bool), start + pairs[column] + end, "")

    parts = [
        _worded(agree, pairs["text.shared"], pairs["text.words"])
        + around(" ({words})", "text.variants"),
        _worded(conflict, pairs["text.conflict"], pairs["text.conflict_words"]),
        around(words["only_left"], "text.only_left"),
        around(words["only_right"], "text.only_right"),
    ]
    return _joined(parts, "; ")


def _about_values(
    comparison: Comparison, levels: np.ndarray, gaps: np.ndarray, wording: Wording
) -> np.ndarray:
    def say(level: int, gap: float) -> str:
        return "" if level == MISSING else wording.say(comparison.say(level, gap))

    return _worded(say, levels, np.nan_to_num(gaps).round(2))

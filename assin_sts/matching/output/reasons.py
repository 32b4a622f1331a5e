"""Say in words what agreed and what did not in each pair of rows. No decision reads this."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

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
    pairs, words = links.pairs.take(places), sentences(language)
    wording = Wording(PYTHON.option, language)
    notes = np.full(len(pairs), "", dtype=object)
    if links.notes:
        notes[:] = [
            wording.say(links.notes[n]) if n in links.notes else "" for n in places.tolist()
        ]
    parts = [
        _worded(
            lambda *label: words.get(_LABELS.get(label, ""), ""),
            pairs["label"],
            pairs["is_example"],
        ),
        notes,
        *_about_texts(pairs, words),
        _where(pairs.get("meaning.conflict"), words["conflict_meaning"]),
    ]
    for name, comparison in comparisons.items():
        # A settlement's note says how the amounts add up, so the gap between two would mislead.
        is_said = notes.astype(bool) & (comparison.kind == "amount")
        level = np.where(is_said, MISSING, pairs[f"{name}.level"])
        parts.append(_about_values(comparison, level, pairs[f"{name}.gap"], wording))
    parts.append(_where(pairs.get("tied"), words["tied"]))
    said = _joined(parts, "; ")
    start, end = words["log_odds"].split("{terms}")
    return [
        f"{text[0].upper()}{text[1:]} [{start}{terms}{end}]"
        if terms
        else text[0].upper() + text[1:]
        for reason, terms in zip(said, _contributions(pairs, wording), strict=True)
        for text in [reason or words["nothing_compared"]]
    ]


def contribution_name(name: str, language: str) -> str:
    return sentences(language)[_TERMS[name]] if name in _TERMS else name


def _contributions(pairs: Pairs, wording: Wording) -> list[str]:
    """Those that round to 0 are left out. A label is final, so its pair shows none."""
    parts = [np.full(len(pairs), "", dtype=object)]
    for name, values in pairs.in_order():
        tenths = (10 * values).round() * (pairs["label"] == UNLABELLED)
        parts.append(_worded(partial(_term, name, wording.language), tenths))
    return _joined(parts, "; " if wording.language == "pt" else ", ")


@lru_cache(1 << 14)
def _term(name: str, language: str, tenths: float) -> str:
    value = Wording(PYTHON.option, language).value(tenths / 10, "+.1f")
    return f"{contribution_name(name, language)} {value}" if tenths else ""


def _worded(say: Callable[..., str], *columns: np.ndarray) -> np.ndarray:
    """`say` gets each distinct row of values once."""
    codes = np.zeros(len(columns[0]), dtype=int)
    for column in columns:
        codes = codes * len(codes) + np.unique(column, return_inverse=True)[1]
    _, first, places = np.unique(codes, return_index=True, return_inverse=True)
    said = map(say, *(column[first].tolist() for column in columns))
    return np.array(list(said), dtype=object)[places]


def _where(holds: np.ndarray, said: Any) -> np.ndarray:
    return np.where(holds, np.array(said, dtype=object), np.array("", dtype=object))


def _joined(parts: list[np.ndarray], separator: str) -> list[str]:
    columns = [cells for cells in (part.tolist() for part in parts) if any(cells)]
    rows = zip(*columns or parts[:1], strict=True)
    return list(map(separator.join, map(filter, repeat(None), rows)))


def _about_texts(pairs: Pairs, words: dict[str, str]) -> list[np.ndarray]:
    state = pairs["text.state"]
    is_recalled = (pairs.get("memory.decides") > 0) & (state < TextState.SAME_WORDS)
    said = _where(state >= TextState.SAME_WORDS, words["same_words"])
    said[state == TextState.UNLIKE] = words["unlike_texts"]
    is_alias = pairs.get("memory.alias")[is_recalled] > 0
    said[is_recalled] = np.where(is_alias, words["like_alias"], words["like_examples"])
    is_compared = (state == TextState.COMPARED) & ~is_recalled
    if not is_compared.any():
        return [said]

    def agree(shared: int, total: int) -> str:
        return words["words_agree"].format(shared=shared, total=total)

    def around(sentence: str, column: str) -> np.ndarray:
        start, end = sentence.split("{words}")
        lists = _where(is_compared, pairs[column]).tolist()
        return np.array([one and f"{start}{one}{end}" for one in lists], dtype=object)

    agreeing = _worded(agree, pairs["text.shared"], pairs["text.words"])
    said[is_compared] = (agreeing + around(" ({words})", "text.variants"))[is_compared]
    conflicts = np.full(len(pairs), "", dtype=object)
    for place in np.flatnonzero(is_compared & (pairs["text.conflict"] != MISSING)).tolist():
        sentence = words[_CONFLICTS[pairs["text.conflict"][place]]]
        conflicts[place] = sentence.format(words=pairs["text.conflict_words"][place])
    sides = [around(words[code], f"text.{code}") for code in ("only_left", "only_right")]
    return [said, conflicts, *sides]


def _about_values(
    comparison: Comparison, levels: np.ndarray, gaps: np.ndarray, wording: Wording
) -> np.ndarray:
    def say(level: int, gap: float) -> str:
        return "" if level == MISSING else wording.say(comparison.say(level, gap))

    return _worded(say, levels, np.nan_to_num(gaps).round(2))

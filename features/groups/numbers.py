"""Numbers, dates, units and codes: `1,5 L` equals `1500 ml`, and differs from `15 L`."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from assin_sts.features.base import FeatureGroup, ratio
from assin_sts.text.normalisation import fold
from assin_sts.text.pairs import Pairs
from assin_sts.text.plain import PLAIN_STOP_WORDS
from assin_sts.text.quantities import CACHED_TEXTS, Quantity, find_quantities

_DIFFERENCES = {"code": "code", "day": "date", "month": "date"}
_ONLY_DAYS, _DAYS_OR_RANKS = (
    ("sabado", "domingo", "terca"),
    ("segunda", "quarta", "quinta", "sexta"),
)
_LONG_CODE = 5  # characters from which a code may be found inside another, or across spaces


class _Reading(NamedTuple):
    folded: str
    facts: list[Quantity]
    articles: list[Quantity]

    def written(self, fact: Quantity) -> str:
        return self.folded[fact.start : fact.end]

    def shown(self, fact: Quantity, text: str) -> str:
        """As the text has it, with its accents, and with the `-feira` of a weekday."""
        end = fact.end + len("-feira") * self.folded.startswith("feira", fact.end + 1)
        return (text if len(text) == len(self.folded) else self.folded)[fact.start : end]

    def is_weekday(self, fact: Quantity) -> bool:
        """`quinta` is a day unless it counts the next word, as in `quinta parcela`."""
        following = re.match(r"[ -](\w+)", self.folded[fact.end :])
        counts = following and following[1] != "feira" and following[1] not in PLAIN_STOP_WORDS
        return self.written(fact) in _ONLY_DAYS or (
            self.written(fact) in _DAYS_OR_RANKS and not counts
        )

    def counted(self, fact: Quantity) -> str:
        """The start of the next word: enough to join `um filho` to `dois filhos`."""
        return self.folded[fact.end : fact.end + 4]


@lru_cache(maxsize=CACHED_TEXTS)
def _read(text: str) -> _Reading:
    folded = fold(text)
    found = {
        (q.kind, q.value, q.start if q.kind == "article" else 0): q for q in find_quantities(folded)
    }
    facts = [q for q in found.values() if q.kind != "article"]
    articles = [q for q in found.values() if q.kind == "article"]
    return _Reading(folded, facts, articles)


def _agree(x: Quantity, y: Quantity) -> bool:
    if x.kind == y.kind == "code":
        shorter, longer = sorted((str(x.value), str(y.value)), key=len)
        return shorter == longer or (
            len(shorter) >= _LONG_CODE and not shorter.isdigit() and shorter in longer
        )
    if x.kind == y.kind:
        return x.value == y.value
    if "code" in (x.kind, y.kind):  # "loja12" and "loja 12"
        code, other = (x, y) if x.kind == "code" else (y, x)
        return other.figure in [
            float(digits) for digits in re.findall(r"\d{1,15}", str(code.value))
        ]
    # "50" and "R$ 50"; "dia 12" and "12 de maio"
    return "number" in (x.kind, y.kind) and (x.figure == y.figure or x.value == y.value)


def _found_in(fact: Quantity, other: _Reading) -> bool:
    if fact.kind == "code":
        code = str(fact.value)
        spaced = not code.isdigit() and code in re.sub(r"[^a-z0-9]", "", other.folded)
        if spaced and (
            len(code) >= _LONG_CODE or re.search(r"\b" + r"\W?".join(code) + r"\b", other.folded)
        ):
            return True
        return any(_agree(fact, y) for y in other.facts if y.kind == "code" or code.isdigit())
    return any(_agree(fact, y) for y in other.facts) or (fact.figure == 1 and bool(other.articles))


class _Comparison(NamedTuple):
    shared: list[Quantity]  # from both sides
    only_a: list[Quantity]
    only_b: list[Quantity]
    conflicts: list[tuple[Quantity, Quantity]]


def _compare(a: _Reading, b: _Reading) -> _Comparison:
    only_a = [x for x in a.facts if not _found_in(x, b)]
    only_b = [y for y in b.facts if not _found_in(y, a)]
    shared = [x for x in a.facts if x not in only_a] + [y for y in b.facts if y not in only_b]
    conflicts = [
        (x, y)
        for x in only_a + a.articles
        for y in only_b + b.articles
        if (
            "number" in (x.kind, y.kind) and a.counted(x) == b.counted(y)
            if "article" in (x.kind, y.kind)
            else x.kind == y.kind
            or (x.figure is not None and x.figure == y.figure)
            or _comparable(x, y)
        )
    ]
    return _Comparison(shared, only_a, only_b, conflicts)


def _comparable(x: Quantity, y: Quantity) -> bool:
    kinds = {x.kind, y.kind}
    return kinds == {"duration", "months"} or (
        "number" in kinds and not kinds & {"code", "month", "ordinal"}
    )


def _difference(*facts: Quantity) -> str:
    """What a difference in these facts is called: code, date or number."""
    return next((_DIFFERENCES[fact.kind] for fact in facts if fact.kind in _DIFFERENCES), "number")


class Numbers(FeatureGroup):
    name = "numbers"
    columns = (
        "number_overlap",
        "number_shared",
        "number_missing",
        "number_conflict",
        "date_conflict",
        "code_shared",
        "code_missing",
        "code_conflict",
    )
    description = "numbers, measures, dates and codes that agree or conflict"

    def transform(self, pairs: Pairs) -> np.ndarray:
        readings, rows = list(map(_read, pairs.texts)), np.zeros((len(pairs), len(self.columns)))
        for row, (i, j) in enumerate(pairs.indices()):
            if not readings[i].facts and not readings[j].facts:
                continue
            shared, only_a, only_b, conflicts = _compare(readings[i], readings[j])
            codes = [len(str(fact.value)) for fact in shared if fact.kind == "code"]
            unmatched_codes = sum(fact.kind == "code" for fact in only_a + only_b)
            agreeing, unmatched = (
                len(shared) - len(codes),
                len(only_a) + len(only_b) - unmatched_codes,
            )
            kinds = {_difference(x, y) for x, y in conflicts}
            rows[row] = (
                ratio(agreeing, agreeing + unmatched),
                min(agreeing, 6) / 6,
                min(unmatched, 4) / 4,
                "number" in kinds,
                "date" in kinds,
                min(max(codes, default=0), 8) / 8,
                min(unmatched_codes, 2) / 2,
                "code" in kinds,
            )
        return rows

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        a, b = _read(text_a), _read(text_b)
        _, only_a, only_b, conflicts = _compare(a, b)
        found, paired_a, paired_b = [], set(), set()

        def kind(*facts: tuple[_Reading, Quantity]) -> str:
            is_date = any(reading.is_weekday(fact) for reading, fact in facts)
            return "date" if is_date else _difference(*(fact for _, fact in facts))

        for x, y in conflicts:
            if x not in paired_a and y not in paired_b:
                found.append((kind((a, x), (b, y)), a.shown(x, text_a), b.shown(y, text_b)))
                paired_a.add(x)
                paired_b.add(y)
        found += [(kind((a, x)), a.shown(x, text_a), "") for x in only_a if x not in paired_a]
        found += [(kind((b, y)), "", b.shown(y, text_b)) for y in only_b if y not in paired_b]
        return list(dict.fromkeys(found))

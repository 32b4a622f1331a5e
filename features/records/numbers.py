"""Numbers in a record, in digits, in words or in Roman numerals, with their units.

A number's token is its figure, such as `1.5`. If it has a unit, a space and the unit follow: `1.5
l`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from assin_sts.text.quantities import CARDINALS, MULTIPLIERS, UNITS, read_digits, spelled_number

_UNITS = {name: unit for name, unit in UNITS.items() if name.isalpha() or name == "%"}
_UNITS |= {
    "mcg": ("mass", 1e-6),
    "ui": ("dose", 1),
    "btu": ("heat", 1),
    "btus": ("heat", 1),
    "mah": ("charge", 1),
}
UNIT_NAMES = frozenset(_UNITS)
# "R$ 15" is read as a bare number, so "15 reais" must be one too.
_MONEY = {"reais", "dollars", "euros"}
_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
# I, V and X alone stay letters. The lexicon says that they can be numbers.
_ROMAN = {numeral: n for n in range(2, 40) if len(numeral := "x" * (n // 10) + _ONES[n % 10]) > 1}
_ORDINAL_STEMS = "primeir segund terceir quart quint sext setim oitav non decim".split()
_ORDINALS = {stem + ending: n for n, stem in enumerate(_ORDINAL_STEMS, start=1) for ending in "oa"}
_ARTICLES = ("um", "uma")
_HALVES = ("meio", "meia")
# "zero" more often names a drink.
NUMBER_WORDS = frozenset([*CARDINALS, *MULTIPLIERS, *_HALVES]) - {*_ARTICLES, "zero"}
_NUMBER_STARTS = NUMBER_WORDS | {*_ARTICLES}
_LONGEST = 30  # characters; a longer run of digits is kept as it is written


class Number(NamedTuple):
    key: str  # equal for equal quantities: 1500 ml and 1.5 l
    figure: str  # without the unit
    dimension: str  # such as mass; empty for a bare number


def figure_of(digits: str) -> list[str]:
    """`1.500,00` gives `1500`.

    Digits with marks that make no number, such as `1.2.3`, give several figures.
    """
    if digits.isdigit():
        return [digits.lstrip("0") or "0"]
    value = read_digits(digits) if len(digits) < _LONGEST else None
    return (
        [_written(value)]
        if value is not None
        else [part.lstrip("0") or "0" for part in re.split("[.,]", digits)]
    )


def _written(value: float) -> str:
    return f"{value:.15g}"


def is_figure(token: str) -> bool:
    return "0" <= token[0] <= "9"


def join_numbers(tokens: Sequence[str]) -> list[str]:
    """Make one token of each number in words, and of each number with its unit."""
    joined: list[str] = []
    place = 0
    while place < len(tokens):
        if tokens[place] not in _NUMBER_STARTS and tokens[place][0] > "9":
            joined.append(tokens[place])
            place += 1
            continue
        token, place = _next_token(tokens, place)
        unit = tokens[place] if place < len(tokens) else ""
        if is_figure(token) and token.replace(".", "").isdigit() and len(token) < _LONGEST:
            skipped = (
                unit == "de"
                and place + 1 < len(tokens)
                and tokens[place + 1] in ("reais", "euros", "dolares")
            )
            if (unit := tokens[place + 1] if skipped else unit) in _UNITS:
                token, place = (
                    token if _UNITS[unit][0] in _MONEY else f"{token} {unit}",
                    place + 1 + skipped,
                )
        joined.append(token)
    return joined


def _next_token(tokens: Sequence[str], start: int) -> tuple[str, int]:
    first, following = tokens[start], tokens[start + 1] if start + 1 < len(tokens) else ""
    counts_something = following in MULTIPLIERS or following in _UNITS
    in_digits = (
        following in MULTIPLIERS and first.replace(".", "").isdecimal() and len(first) < _LONGEST
    )
    if not (
        in_digits
        or (counts_something if first in (*_ARTICLES, *_HALVES) else first in NUMBER_WORDS)
    ):
        return first, start + 1
    end = start + 1
    while end < min(len(tokens), start + 12):
        if tokens[end] in MULTIPLIERS or (tokens[end - 1] == "mil" and tokens[end] in CARDINALS):
            end += 1
        elif (
            tokens[end] == "e"
            and end + 1 < len(tokens)
            and _continues(tokens[end - 1], tokens[end + 1])
        ):
            end += 2
        else:
            break
    words = list(tokens[start + in_digits : end])
    # Um milhão e meio.
    half = MULTIPLIERS.get(words[-3], 1) / 2 if words[-1] in _HALVES and len(words) > 2 else 0
    value = spelled_number(words[:-2] if half else words, float(first) if in_digits else 0) + half
    return _written(value), end


def _continues(before: str, after: str) -> bool:
    """`vinte e dois` is one number, and `dois e três` is two."""
    size = MULTIPLIERS.get(before) or CARDINALS.get(before, 0)
    return after in _HALVES or (size >= 20 and CARDINALS.get(after, size) < size)


def as_number(token: str) -> Number | None:
    if not is_figure(token):
        value = _ROMAN.get(token) or _ORDINALS.get(token)
        return Number(str(value), str(value), "") if value else None
    figure, _, unit = token.partition(" ")
    if not unit:
        return Number(figure, figure, "")
    dimension, size = _UNITS[unit]
    return Number(f"{float(figure) * size:.12g} {dimension}", figure, dimension)

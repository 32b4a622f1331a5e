"""Numbers, units, dates and codes in folded text (lower case, no accents).

Part of text normalisation: `normalisation.VERSION` covers what this module finds.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

CACHED_TEXTS = 1 << 18  # texts whose readings are kept


def _table(rows: dict[str, float]) -> dict[str, float]:
    return {name: value for names, value in rows.items() for name in names.split()}


def _counted(names: str, first: int, step: int = 1) -> dict[str, float]:
    return {
        name: first + i * step for i, forms in enumerate(names.split()) for name in forms.split("/")
    }


# For each kind, its units from small to large. The first name of a unit is the one that is written.
_KINDS: dict[str, dict[str, float]] = {
    "volume": {"ml mililitro mililitros": 1, "l lt lts litro litros": 1e3},
    "mass": {
        "mg miligrama miligramas": 1e-3,
        "g gr grs grama gramas": 1,
        "kg kgs quilo quilos kilo kilos quilograma quilogramas": 1e3,
        "toneladas tonelada ton": 1e6,
    },
    "length": {
        "mm milimetro milimetros": 1e-3,
        "cm centimetro centimetros": 1e-2,
        "m metro metros": 1,
        "km quilometro quilometros": 1e3,
    },
    "duration": {
        "segundos seg": 1,
        "minutos minuto min": 60,
        "horas hora h hs hrs": 3600,
        "dias dia": 86400,
        "semanas semana": 604800,
    },
    "months": {"meses mes": 1, "anos ano": 12},
    "data": {"kb": 1, "mb": 1e3, "gb": 1e6, "tb": 1e9},
    "power": {"w watt watts": 1, "kw": 1e3},
    "voltage": {"v volt volts": 1},
    "percent": {"% porcento": 1},
    "reais": {"reais real r$": 1},
    "dollars": {"dolares dolar us$ $": 1},
    "euros": {"euros euro €": 1},
}
UNITS = {
    name: (kind, size) for kind, units in _KINDS.items() for name, size in _table(units).items()
}
UNITS |= {"cl": ("volume", 10), "por cento": ("percent", 1)}
MULTIPLIERS = _table(
    {
        "mil": 1e3,
        "milhao milhoes": 1e6,
        "bilhao bilhoes": 1e9,
        "trilhao trilhoes": 1e12,
        "duzia duzias": 12,
    }
)
CARDINALS = {
    **_counted(
        "zero um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze treze", 0
    ),
    **_counted("catorze/quatorze quinze dezesseis/dezasseis dezessete/dezassete dezoito", 14),
    **_counted("dezenove/dezanove", 19),
    **_counted(
        "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem/cento", 20, 10
    ),
    **_counted("duzentos/duzentas trezentos/trezentas quatrocentos/quatrocentas", 200, 100),
    **_counted("quinhentos/quinhentas seiscentos/seiscentas setecentos/setecentas", 500, 100),
    **_counted("oitocentos/oitocentas novecentos/novecentas", 800, 100),
}
# Weekdays are ordinals in Portuguese, and "na quinta" may be either.
_ORDINALS = {
    **_counted(
        "primeiro/primeira/domingo segundo/segunda terceiro/terceira/terca quarto/quarta", 1
    ),
    **_counted(
        "quinto/quinta sexto/sexta setimo/setima/sabado oitavo/oitava nono/nona decimo/decima", 5
    ),
}
MONTHS = _counted(
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro", 1
)


def _any(names: dict[str, float] | dict[str, tuple[str, float]]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def _openings(names: Iterable[str]) -> str:
    """A pattern for the names' first three letters, arranged so that most words fail it at once."""
    rests: dict[str, set[str]] = {}
    for name in names:
        rests.setdefault(name[0], set()).add(name[1:3])
    return "|".join(f"{first}(?:{'|'.join(sorted(rest))})" for first, rest in rests.items())


# A quantity with a letter first is one of these words, a currency, or a code.
_OPENINGS = _openings([*CARDINALS, *MULTIPLIERS, *_ORDINALS, *MONTHS, "meio"])
_TIMES = rf"(?:{_any(MULTIPLIERS)})\b"
_WORD = rf"(?:{_any(CARDINALS)}|{_any(MULTIPLIERS)})\b"
_QUANTITY = rf"""(?:
      (?P<iso>\d{{4}}-[01]\d-[0-3]\d)\b
    | (?P<date>[0-3]?\d(?P<mark>[/.-])[01]?\d(?P=mark)(?:\d{{4}}|\d\d))(?![.\-/]?\d)
    | (?:(?P<day>[0-3]?\d)[º°]?\ (?:de\ )?)?(?<!rio\ de\ )(?P<month>{_any(MONTHS)})\b
    | (?P<clock>[0-2]?\d[h:][0-5]\d)(?:h|min)?\b
    | (?P<document>\d[\d.]{{6,14}}(?:/\d{{4}})?-\d{{1,2}}|\d{{4,5}}-\d{{3,4}})\b
    | (?P<rank>\d{{1,9}})\.?[ºª]
    | (?P<ordinal>(?!segundo|quarto)(?:{_any(_ORDINALS)})
        |(?<=o\ )segundo|quarto(?=\ (?:andar|lugar|ano)))\b
    | (?:(?P<currency>r\$|us\$|\$|€)\ ?)?
      (?:(?P<digits>(?:(?<!\S)-)?\d{{1,30}}(?:[.,]\d{{1,30}}){{0,6}})
        (?P<times>(?:\ {_TIMES}){{0,2}})
        |(?P<words>(?:mei[oa]\b|{_WORD})(?:\ (?:e\ |(?={_TIMES})|(?<=mil\ )){_WORD}){{0,8}}))
      (?:(?:\ de)?\ ?(?P<unit>{_any(UNITS)}))?(?![a-wyz0-9]|x[a-z]|[.,]\d)
    | (?P<code>(?=[a-z0-9/-]{{0,40}}\d)[a-z0-9]{{1,40}}(?:[-/][a-z0-9]{{1,40}}){{0,6}})
    )"""
_PATTERN = re.compile(
    rf"(?:(?<![a-z0-9])|(?<=\dx))(?={_OPENINGS}|[a-z/-]{{0,40}}+[\d$€]){_QUANTITY}",
    re.VERBOSE | re.ASCII,
)
# For a text with no digit or currency sign, where nothing else can be found.
_IN_WORDS = re.compile(rf"(?<![a-z])(?={_OPENINGS}){_QUANTITY}", re.VERBOSE | re.ASCII)
_FIGURE = re.compile(r"[0-9$€]")


class Quantity(NamedTuple):
    """`kind` is a key of `_KINDS`, or number, ordinal, day, month, code or article
    (`um`, `uma`).
    """

    kind: str
    value: float | str  # in the kind's base unit; for a code, its letters and digits
    figure: float | None  # as written, before its unit is applied
    start: int
    end: int


def read_digits(written: str) -> float | None:
    """Portuguese marks first: `1.500` is 1500 and `1,500` is 1.5; `1.5` and `1,500.00` are read
    too.
    """
    if re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?", written):
        return float(written.replace(".", "").replace(",", "."))
    if re.fullmatch(r"-?\d+([.,]\d+)?", written):
        return float(written.replace(",", "."))
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", written):
        return float(written.replace(",", ""))
    return None


def spelled_number(words: list[str], start: float = 0) -> float:
    total, part = 0.0, start
    for word in words:
        if word in MULTIPLIERS:
            size = MULTIPLIERS[word]
            total, part = (total + part * size if total > size else (total + part or 1) * size), 0
        else:
            part += 0.5 if word in ("meio", "meia") else CARDINALS.get(word, 0)
    return total + part


def _code(written: str) -> list[tuple[str, float | str, float | None]]:
    return [("code", re.sub(r"[^a-z0-9]", "", written), None)]


def _read(found: re.Match[str]) -> list[tuple[str, float | str, float | None]]:
    if found[0] in ("um", "uma"):  # by far the most frequent
        return [("article", 1, 1)]
    if written := found["iso"] or found["date"]:
        day, month, year = map(int, re.findall(r"\d+", written)[:: -1 if found["iso"] else 1])
        year += 0 if year > 99 else 1900 if year > 50 else 2000
        return [("day", day, day), ("month", month, month), ("number", year, year)]
    if found["month"]:
        days = [("day", int(found["day"]), int(found["day"]))] if found["day"] else []
        return [*days, ("month", MONTHS[found["month"]], None)]
    if found["clock"]:
        return [("duration", int(found["clock"][:-3]) * 3600 + int(found["clock"][-2:]) * 60, None)]
    if found["rank"] or found["ordinal"]:
        rank = float(found["rank"] or _ORDINALS[found["ordinal"]])
        return [("ordinal", rank, rank)]
    if found["document"] or found["code"]:
        return _code(found[0])
    unit = found["currency"] or found["unit"]
    if found["digits"]:
        figure = read_digits(found["digits"])
        if figure is None or (not unit and re.fullmatch(r"\d{7,}", found["digits"])):
            return _code(found[0])
        figure = spelled_number(found["times"].split(), figure)
    elif not unit and found["words"] in ("meio", "meia"):
        return []
    else:
        figure = spelled_number(found["words"].split())
    kind, size = UNITS[unit] if unit else ("number", 1)
    return [(kind, float(f"{figure * size:.15g}"), float(f"{figure:.15g}"))]


@lru_cache(maxsize=CACHED_TEXTS)
def find_quantities(folded: str) -> tuple[Quantity, ...]:
    matches = (_PATTERN if _FIGURE.search(folded) else _IN_WORDS).finditer(folded)
    return tuple([Quantity(*parts, *found.span()) for found in matches for parts in _read(found)])


def unify_measures(folded: str) -> str:
    """Write each volume, mass and length in one way: `1500ml` and `1.5 litros` both become
    `1,5 l`.
    """
    for quantity in reversed(find_quantities(folded)):
        if quantity.kind in ("volume", "mass", "length"):
            value = float(quantity.value)
            units = list(_KINDS[quantity.kind].items())
            names, size = next(
                (unit for unit in reversed(units) if unit[1] <= abs(value)), units[0]
            )
            written = f"{value / size:.12g} {names.split()[0]}".replace(".", ",")
            folded = folded[: quantity.start] + written + folded[quantity.end :]
    return folded

"""Cut a record's text into tokens: words in lower case without accents, numbers and
document codes.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from assin_sts.features.records.lexicon import EXPANSIONS, EXPANSIONS_IN, NUMBER_SIGNS
from assin_sts.features.records.numbers import (
    NUMBER_WORDS,
    UNIT_NAMES,
    figure_of,
    is_figure,
    join_numbers,
)
from assin_sts.text.normalisation import fold, normalise

BREAK = "|"  # ends a segment: the part of a text between commas, dashes or brackets
CODE_SIGN = "#"  # starts the token of a document's number
MAX_TOKENS = 200  # of one text, in the groups for records; saved models depend on it
_LONGEST_WORD = 60
_PART = re.compile(
    r"""(?P<code>(?<![a-z0-9])(?:
            (?=[a-z0-9./]*\d)[a-z0-9]{2}\.[a-z0-9]{3}\.[a-z0-9]{3}/[a-z0-9]{4}-\d\d  # CNPJ
          | [\d*]{3}\.[\d*]{3}\.[\d*]{3}-[\d*]{2}                                  # CPF
          | \d\d\.?\d{3}-\d{3}                                                     # CEP
          | \d{7,}(?![.,]\d))(?![a-z0-9]))
      | (?<![a-z])s[./](?P<after_s>[acsn])(?![a-z]|\.[a-z])  # S/A, S/C, S/S and s/n
      | (?<![a-z/])(?P<slashed>[csp])/(?![a-z]\b)
      | (?<![a-z])r\$
      | (?P<digits>\d+(?:[.,]\d+)*)(?:\.?[ºª°])?
      | (?P<word>[^\W\d_ºª]+|%)
      | (?P<plus>(?<=[a-z0-9])\+$)
      | (?P<pause>[,;:()\[\]|]|^[-–—/]+$)
      | (?P<ampersand>&)""",
    re.VERBOSE,
)
_SLASHED = {"c": "com", "s": "sem", "p": "para"}
_SURNAME_SA = re.compile(r"\bsá\b")
_NEED_CONTEXT = NUMBER_WORDS | {"s", "sa"}
_NEAR_NUMBERS = NUMBER_SIGNS | UNIT_NAMES  # these need their context only in a text with a number


@lru_cache(maxsize=1 << 19)
def _piece_tokens(piece: str) -> tuple[str, ...]:
    """The tokens of some characters that have no space."""
    lower = piece.lower()
    if lower.isascii() and lower.isalpha() and lower != "sa":  # by far the most frequent
        return (EXPANSIONS.get(lower, lower[:_LONGEST_WORD]),)
    lower = normalise(lower)
    if _SURNAME_SA.search(lower):  # without its accent, the surname would be the legal form
        parts = [(*_piece_tokens(part), "sá") for part in _SURNAME_SA.split(lower)]
        return tuple(chain.from_iterable(parts))[:-1]
    plain = fold(
        lower if lower.isascii() else unicodedata.normalize("NFKC", re.sub("[ºª]", "°", lower))
    )
    tokens: list[str] = []
    for found in _PART.finditer(plain):
        if found["word"]:
            tokens.append(found["word"][:_LONGEST_WORD])
        elif found["digits"]:
            tokens += (
                figure_of(found["digits"][:_LONGEST_WORD])
                if found["digits"].isascii()
                else [found["digits"]]
            )
        elif found["code"]:
            tokens.append(
                CODE_SIGN + re.sub("[./-]", "", found["code"]).lstrip("0")[:_LONGEST_WORD]
            )
        elif found["after_s"]:
            tokens.append(f"s.{found['after_s']}")
        elif found["slashed"]:
            tokens.append(_SLASHED[found["slashed"]])
        elif found.lastgroup:
            tokens.append({"plus": "plus", "pause": BREAK, "ampersand": "e"}[found.lastgroup])
    return tuple(token if token == "sa" else EXPANSIONS.get(token, token) for token in tokens)


_DIGIT = re.compile("[0-9]")


def tokens_of(text: str, kind: str = "text", limit: int | None = MAX_TOKENS) -> list[str]:
    """`kind` is the kind of column, which decides what a few short forms mean."""
    tokens = list(chain.from_iterable(map(_piece_tokens, text.split())))
    may_join = not _NEAR_NUMBERS.isdisjoint(tokens) and (
        _DIGIT.search(text) or "um" in tokens or "uma" in tokens
    )
    if may_join or not _NEED_CONTEXT.isdisjoint(tokens):
        tokens = _in_context(tokens)
    if expansions := EXPANSIONS_IN.get(kind):
        tokens = [expansions.get(token, token) for token in tokens]
    return tokens[:limit]


def _in_context(tokens: list[str]) -> list[str]:
    read: list[str] = []
    for token in join_numbers(tokens):
        before = read[-1] if read else ""
        if token == "a" and before == "s" and len(read) > 1:
            read[-1] = "s.a"
        elif token == "sa":
            read.append("sá" if before == "de" else "s.a")
        elif before in NUMBER_SIGNS and len(read) > 1 and is_figure(token):
            read[-1] = token
        else:
            read.append(token)
    return read

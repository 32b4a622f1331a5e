"""The word lists of `data/record-lexicon-1.toml`, as sets and dictionaries."""

import tomllib

from assin_sts.data import FOLDER

_LISTS = tomllib.loads((FOLDER / "record-lexicon-1.toml").read_text(encoding="utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


def _full_forms(table: dict[str, str]) -> dict[str, str]:
    return {short: full for full, shorts in table.items() for short in shorts.split()}


STOP = _words("stop")
BANK = _words("bank")
NUMBER_SIGNS = _words("number_signs")
RELATIVES = _words("relatives")
EDITIONS = _words("editions")
NEGATIONS = _words("negations")
ROLE_WORDS = _words("role_words")
GIVEN_NAMES = _words("given_names")
SURNAMES = _words("surnames")
STREET_TYPES = frozenset(_LISTS["street_types"]["words"].split())
LEGAL_FORMS = frozenset(_LISTS["legal_forms"])
OPPOSITE_BEGINNINGS: list[list[str]] = _LISTS["opposite_beginnings"]
EXPANSIONS = _full_forms(_LISTS["expansions"]) | _full_forms(_LISTS["legal_forms"])
EXPANSIONS_IN = {kind: _full_forms(table) for kind, table in _LISTS["expansions_in"].items()}
SYNONYMS = [
    (full, short) for full, shorts in _LISTS["synonyms"].items() for short in shorts.split()
]

# For each word: a bit for each of its families, and the first form of that word.
FAMILIES: dict[str, int] = {}
FAMILY_FORMS: dict[str, str] = {}
for _bit, _members in enumerate(_LISTS["families"].values()):
    for _forms in (member.split("/") for member in _members.split()):
        for _form in _forms:
            FAMILIES[_form] = FAMILIES.get(_form, 0) | 1 << _bit
            FAMILY_FORMS.setdefault(_form, _forms[0])
# A word that was cut short belongs where the whole word does, if it can be only that one: `desnat`,
# `infer`.
_WHOLE_WORDS: dict[str, set[str]] = {}
for _form, _first in FAMILY_FORMS.items():
    for _size in range(4, len(_form)):
        _WHOLE_WORDS.setdefault(_form[:_size], set()).add(_first)
for _start, (_first, *_others) in _WHOLE_WORDS.items():
    if not _others and _start not in FAMILIES and _start not in _words("whole_words"):
        FAMILIES[_start], FAMILY_FORMS[_start] = FAMILIES[_first], _first

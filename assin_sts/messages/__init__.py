"""Notices and errors as data: a code and its values. Each adapter words them for its own reader.

The sentences are in a folder for each language, beside this file. In a sentence:

- `{name}` is a value, with any format of `str.format`;
- `{rows:# row|# rows}` is the singular or the plural, with the number in place of `#`;
- `{--left-columns}` and `{--mode threshold}` are options, which the command line shows as flags and
  Python as keywords.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from string import Formatter
from typing import Any

LANGUAGES = ("en", "pt")


@dataclass(frozen=True)
class Option:
    """An option of a job, by its Python name, with the value that a message suggests for it."""

    name: str
    value: str = ""


class Message:
    def __init__(self, code: str, /, **values: Any) -> None:
        self.code, self.values = code, values

    def __str__(self) -> str:
        return PYTHON.say(self)


@cache
def sentences(language: str) -> dict[str, str]:
    """Each code's sentence. A code that has no translation keeps its English one."""
    found = {} if language == "en" else dict(sentences("en"))
    for path in sorted(Path(__file__).with_name(language).glob("*.toml")):
        found |= tomllib.loads(path.read_text(encoding="utf-8"))
    return found


@dataclass(frozen=True)
class Wording:
    """How one kind of reader is addressed: in which language, and with which names for options and
    files.
    """

    option: Callable[[Option], str]
    language: str = "en"
    path: Callable[[PurePath], str] = str

    def say(self, message: Message) -> str:
        sentence = sentences(self.language).get(message.code)
        if sentence is None:  # a plug-in raised AssinError with a sentence of its own
            return str(message.code)
        parts = []
        for text, field, specification, _ in Formatter().parse(sentence):
            parts.append(text)
            if field and field.startswith("--"):
                name, _, value = field[2:].partition(" ")
                parts.append(self.option(Option(name.replace("-", "_"), value)))
            elif field:
                parts.append(self.value(message.values[field], specification or ""))
        return "".join(parts)

    def value(self, value: Any, specification: str) -> str:
        if "|" in specification:
            return specification.split("|")[value != 1].replace("#", self.value(value, ","))
        if isinstance(value, Message):
            return self.say(value)
        if isinstance(value, Option):
            return self.option(value)
        if isinstance(value, PurePath):
            return self.path(value)
        if isinstance(value, list):
            return ", ".join(self.value(item, specification) for item in value)
        if isinstance(value, int | float) and self.language == "pt":
            return format(value, specification).translate(str.maketrans(",.", ".,"))
        return format(value, specification)


def _flag(option: Option) -> str:
    return f"--{option.name.replace('_', '-')} {option.value}".strip()


def _keyword(option: Option) -> str:
    if option.name == "replace":
        return "replace=True"
    if option.name == "freeze":
        return "tune=False"
    if option.name in ("header", "no_header"):
        return f"no_header={option.name == 'no_header'}"
    value = option.value if re.fullmatch(r"\d+|", option.value) else repr(option.value)
    return f"{option.name}={value}"


COMMAND_LINE = Wording(_flag)
PYTHON = Wording(_keyword)

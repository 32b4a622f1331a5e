"""A long text as passages, each of which is short enough for a sentence model."""

import re
from textwrap import wrap

from assin_sts.text.normalisation import MAX_CHARACTERS

_WHOLE, _PASSAGE = 60, 30  # words
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")


def passages_of(text: str) -> list[str]:
    """Whole sentences, as many as fit. A long sentence is cut, with an overlap."""
    if text.count(" ") < _WHOLE and len(text) <= MAX_CHARACTERS:
        return [text]
    passages: list[list[str]] = [[]]
    for sentence in map(str.split, _SENTENCE_END.split(text)):
        if len(sentence) > _WHOLE:
            starts = range(0, len(sentence) - _PASSAGE // 2, _PASSAGE // 2)
            passages += [sentence[start : start + _PASSAGE] for start in starts]
        elif len(passages[-1]) + len(sentence) <= _PASSAGE:
            passages[-1] += sentence
        else:
            passages.append(sentence)
    return [part for words in passages for part in wrap(" ".join(words), MAX_CHARACTERS)]

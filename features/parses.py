"""Parts of speech, dependencies and entities, from spaCy's Portuguese model."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain

MODEL = "pt_core_news_md"
_PARSER = Lock()


@cache
def pipeline() -> Any:
    if not find_spec("spacy"):
        raise AssinError("spacy_missing")
    import spacy

    return spacy.load(obtain(entry_named(MODEL))[0].parent, exclude=["senter"])


def parse(texts: Sequence[str]) -> list[Any]:
    """A spaCy `Doc` for each text."""
    with _PARSER:
        return list(pipeline().pipe(texts))

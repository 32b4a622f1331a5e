"""The fitted parts as JSON and arrays. Only the classes that are listed here can be read back."""

from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from assin_sts.data import FOLDER
from assin_sts.features.records import records
from assin_sts.matching import hashes, index, model, rows, schema, tokens
from assin_sts.matching.blocking import text_index, texts
from assin_sts.matching.comparisons.base import Field
from assin_sts.matching.scoring import (
    calibration,
    claims,
    competition,
    fellegi_sunter,
    memory,
    reliability,
    sentences,
    term_statistics,
    text_scorer,
)
from assin_sts.matching.scoring.shipped import MANIFEST, NETWORKS, SHIPPED

_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(index.Index, schema.Schema, Field, rows.Rows, tokens.Texts, tokens.Tokens, hashes.Totals),
        *(records.Records, records.TextColumn, text_index.TextIndex, text_index.View, texts.TextBlocker),
        *(model.Model, model.Settings, text_scorer.TextScorer, text_scorer.TextSettings, competition.Competition),
        *(term_statistics.TermStatistics, term_statistics.DropRates, term_statistics.FoldCounts),
        *(sentences.Sentences, sentences.Rewordings, fellegi_sunter.ColumnWeights, memory.Memory),
        *(calibration.Calibration, claims.Claims, reliability.Reliability),
    )
}
Arrays = dict[str, np.ndarray]


@cache
def fingerprint() -> str:
    """Of the code and the weights that the fitted parts depend on. Parts with another fingerprint are fitted again."""
    folders = Path(index.__file__).parent, Path(records.__file__).parent
    files = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    files += [SHIPPED / MANIFEST, SHIPPED / NETWORKS, FOLDER / "default" / "model.json", *sorted(FOLDER.glob("*.toml"))]
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def encoded(value: Any, arrays: Arrays) -> Any:
    """The arrays in `value` go into `arrays`."""
    if isinstance(value, np.ndarray):
        name = next((name for name, known in arrays.items() if known is value), str(len(arrays)))
        arrays[name] = np.ascontiguousarray(value)
        return {"array": name}
    if issparse(value):
        return {"sparse": encoded([value.data, value.indices, value.indptr, list(value.shape)], arrays)}
    if type(value) in _CLASSES.values():
        parts = [getattr(value, one.name) for one in fields(value)] if is_dataclass(value) else list(value)
        return {type(value).__name__: encoded(parts, arrays)}
    if isinstance(value, dict):
        return {"dict": {key: encoded(one, arrays) for key, one in value.items()}}
    if isinstance(value, tuple):
        return {"tuple": encoded(list(value), arrays)}
    if isinstance(value, list):
        return (
            {"texts": value} if all(isinstance(one, str) for one in value) else [encoded(one, arrays) for one in value]
        )
    return value.item() if isinstance(value, np.generic) else value


def decoded(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [decoded(one, arrays) for one in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind in ("array", "texts"):
        return arrays[content] if kind == "array" else content
    if kind == "dict":
        return {key: decoded(one, arrays) for key, one in content.items()}
    parts = decoded(content, arrays)
    if kind == "sparse":
        return csr_array(tuple(parts[:3]), tuple(parts[3]))
    return tuple(parts) if kind == "tuple" else _CLASSES[kind](*parts)

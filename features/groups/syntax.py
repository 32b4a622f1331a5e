"""Agreement in parts of speech, dependencies, roles and entities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.base import FeatureGroup, ratio
from assin_sts.features.parses import parse, pipeline
from assin_sts.text.normalisation import fold
from assin_sts.text.pairs import Pairs

_PARTS = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb"}
# A passive's subject is the object of its verb, and its agent is the subject.
_ROLES = {
    "nsubj": "subject",
    "obl:agent": "subject",
    "obj": "object",
    "nsubj:pass": "object",
    "ROOT": "root",
}
_ENTITIES = {"PER": "person", "ORG": "organisation", "LOC": "place", "MISC": "other_entity"}
_WITH_VECTORS = (*dict.fromkeys(_PARTS.values()), *dict.fromkeys(_ROLES.values()), "content")
_BAGS = (*_WITH_VECTORS, "triple", "link", *_ENTITIES.values())
_NOTHING_TO_COMPARE = -1.0
Bags = dict[str, dict[Any, np.ndarray]]  # for each bag, its members with their word vectors


def _bags(doc: Any) -> Bags:
    bags: Bags = {name: {} for name in _BAGS}
    for token in doc:
        lemma, head = fold(token.lemma_), fold(token.head.lemma_)
        vector, role = unit_rows(token.vector), _ROLES.get(token.dep_)
        if role:
            bags[role][lemma] = vector
        if token.pos_ in _PARTS:
            bags[_PARTS[token.pos_]][lemma] = bags["content"][lemma] = vector
            bags["triple"][head, role or token.dep_, lemma] = vector
            bags["link"][frozenset((head, lemma))] = vector
        if token.ent_type_ and token.pos_ == "PROPN":
            bags[_ENTITIES[token.ent_type_]][fold(token.text)] = vector
    return bags


def _dice(a: dict[Any, Any], b: dict[Any, Any]) -> float:
    return ratio(2 * len(a.keys() & b.keys()), len(a) + len(b)) if a or b else _NOTHING_TO_COMPARE


def _best_cosines(a: dict[Any, np.ndarray], b: dict[Any, np.ndarray]) -> list[np.ndarray]:
    """For each side, each member's best cosine on the other. One lemma has the cosine 1."""
    if not a or not b:
        return [np.array([_NOTHING_TO_COMPARE])] * 2
    cosines = np.array(list(a.values())) @ np.array(list(b.values())).T
    return [
        np.where([member in other for member in own], 1, cosines.max(axis=axis))
        for own, other, axis in ((a, b, 1), (b, a, 0))
    ]


def _row(a: Bags, b: Bags) -> list[float]:
    best = {name: _best_cosines(a[name], b[name]) for name in _WITH_VECTORS}
    swapped = a["subject"].keys() & b["object"].keys() and a["object"].keys() & b["subject"].keys()
    return [
        *(_dice(a[name], b[name]) for name in _BAGS),
        *(value for sides in best.values() for value in sorted(side.mean() for side in sides)),
        *sorted(side.min() for side in best["content"]),
        float(bool(swapped)),
    ]


class Syntax(FeatureGroup):
    name = "syntax"
    columns = (
        *(f"{name}_dice" for name in _BAGS),
        *(f"{name}_cosine_{side}" for name in (*_WITH_VECTORS, "worst") for side in ("min", "max")),
        "subject_object_swapped",
    )
    description = (
        "overlap by part of speech, dependency triples, subject, verb, object and entities"
    )

    def fit(self, texts: Sequence[str]) -> None:
        """It learns nothing. A missing parser is reported before the other groups are computed."""
        pipeline()

    def transform(self, pairs: Pairs) -> np.ndarray:
        bags = list(map(_bags, parse(pairs.texts)))
        rows = [_row(bags[i], bags[j]) for i, j in pairs.indices()]
        return np.array(rows).reshape(len(pairs), len(self.columns))

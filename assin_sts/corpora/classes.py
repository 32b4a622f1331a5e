"""Entailment labels. A pair's label is the place of its class in its data set's `classes`."""

from collections.abc import Iterable, Sequence

from assin_sts.text.normalisation import fold

COLUMN_NAMES = ["entailment", "entailment_judgment", "entailment_label", "inferencia", "implicacao"]
ASSIN_CLASSES = NONE, ENTAILMENT, PARAPHRASE = "None", "Entailment", "Paraphrase"
CONTRADICTION = "Contradiction"
MAX_CLASSES = 5
_BOTH_WAYS = {"paraphrase", "parafrase"}
_ONE_WAY = {
    "entailment",
    "entails",
    "inferencia",
    "implicacao",
    "implica",
    "1",
    "yes",
    "sim",
    "true",
    "verdadeiro",
}


def strength(name: str) -> int:
    """2 if each text follows from the other, 1 if the second follows from the first, and else 0."""
    return 2 if fold(name) in _BOTH_WAYS else int(fold(name) in _ONE_WAY)


def is_contradiction(name: str) -> bool:
    return fold(name) in ("contradiction", "contradicao")


def classes_of(labels: Iterable[str]) -> tuple[str, ...]:
    """Labels that differ in capitals or accents are one class. The strongest class is the last."""
    spellings = {fold(label): label for label in sorted(set(labels), reverse=True)}
    return tuple(sorted(spellings.values(), key=lambda name: (strength(name), fold(name))))


def place_in(classes: Sequence[str], label: str) -> int | None:
    """The class that a label of any corpus stands for.

    With no class of its own, a paraphrase is an entailment.
    """
    names = list(map(fold, classes))
    if fold(label) in names:
        return names.index(fold(label))
    alike = [
        place for place, name in enumerate(classes) if bool(strength(name)) == bool(strength(label))
    ]
    if len(alike) > 1:  # with a class of its own, a contradiction is no longer one of the rest
        alike = [
            place for place in alike if is_contradiction(classes[place]) == is_contradiction(label)
        ]
    is_known = strength(label) or fold(label) in (
        "none",
        "neutral",
        "contradiction",
        "contradicao",
        "0",
        "no",
        "nao",
        "false",
    )
    return alike[0] if is_known and len(alike) == 1 else None


def class_of_grade(grade: float) -> str:
    """The sample's pairs were written in bands: paraphrases, then entailments, then all others."""
    return PARAPHRASE if grade >= 4.5 else ENTAILMENT if grade >= 3.5 else NONE

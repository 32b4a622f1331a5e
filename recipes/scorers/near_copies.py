"""Generated near copies: some change the meaning, and some keep it.

The labels are set by rule, from 1 to 5.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np

from assin_sts.text.normalisation import is_content, lemmatise, rarity
from assin_sts.text.pairs import Pairs

OTHER_MEANING, SAME_MEANING = 2.9, 4.75
_UNITS = [
    "dias meses anos semanas horas minutos".split(),
    "metros quilômetros centímetros".split(),
    "reais euros dólares".split(),
    "quilos gramas toneladas".split(),
    "mil milhões bilhões".split(),
]
_ROLE_WORDS = frozenset("de do da para em no na com ao à pelo pela por".split())
_ARTICLES = frozenset("o a os as um uma".split())
_FRONTABLE = re.compile(r"(.{15,}?),? ((?:em|no|na|durante|desde|após|nesta|neste) [\w ]{3,25})\.?")
_COORDINATED = re.compile(r"\b(\w{4,}) (e|ou) (\w{4,})\b")


def _is_term(token: str) -> bool:
    """A noun, a name or an adjective, as far as a lemmatiser can tell."""
    word = token.lower()
    is_verb = lemmatise(word).endswith(("ar", "er", "ir")) and not token[0].isupper()
    return (
        token.isalpha()
        and len(word) > 3
        and is_content(word)
        and not is_verb
        and rarity(word) > 0.4
    )


class _Editor:
    def __init__(self, texts: Sequence[str], random: np.random.Generator) -> None:
        self._random = random
        # Terms with one ending fit one place.
        self._like: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for token in sorted({token for text in texts for token in text.split() if _is_term(token)}):
            self._like[token[-2:], token[0].isupper()].append(token)

    def _one_of(self, items: Sequence[object]) -> int:
        return int(self._random.integers(len(items)))

    def swap_term(self, text: str) -> str:
        tokens = text.split()
        if places := [i for i, token in enumerate(tokens) if _is_term(token)]:
            old = tokens[place := places[self._one_of(places)]]
            if others := self._like.get((old[-2:], old[0].isupper())):
                tokens[place] = others[self._one_of(others)]
        return " ".join(tokens)

    def swap_roles(self, text: str) -> str:
        """Exchange two terms that follow different prepositions, or that have a verb
        between them.
        """
        tokens = text.split()
        heads = [
            i
            for i, token in enumerate(tokens)
            if _is_term(token) and (not i or tokens[i - 1].lower() in _ROLE_WORDS | _ARTICLES)
        ]
        couples = [(i, j) for i, j in pairwise(heads) if not {"e", "ou"} & set(tokens[i:j])]
        if couples:
            i, j = couples[self._one_of(couples)]
            tokens[i], tokens[j] = tokens[j], tokens[i]
        return " ".join(tokens)

    def swap_unit(self, text: str) -> str:
        for units in _UNITS:
            if found := re.search(rf"(?<=\d )({'|'.join(units)})\b", text):
                return text[: found.start()] + units[self._one_of(units)] + text[found.end() :]
        return text

    def move_phrase(self, text: str) -> str:
        """`Choveu muito na serra` becomes `Na serra, choveu muito`."""
        found = _FRONTABLE.fullmatch(text)
        return f"{found[2].capitalize()}, {found[1][0].lower()}{found[1][1:]}" if found else text

    def swap_coordinated(self, text: str) -> str:
        found = _COORDINATED.search(text)
        is_list = (
            found and _is_term(found[1]) and _is_term(found[3]) and found[1][-1] == found[3][-1]
        )
        return _COORDINATED.sub(r"\3 \2 \1", text, count=1) if is_list else text


def near_copies(texts: Sequence[str], size: int, seed: int) -> Pairs:
    """About `size` pairs.

    Only short texts are used, because one word changes little of a long one.
    """
    random = np.random.default_rng(seed)
    editor, short = (
        _Editor(texts, random),
        [text.rstrip(".") for text in texts if 4 <= len(text.split()) <= 20],
    )
    recipes = [
        (editor.swap_term, OTHER_MEANING, 0.25),
        (editor.swap_roles, OTHER_MEANING, 0.4),
        (editor.swap_unit, OTHER_MEANING, 0.08),
        (editor.move_phrase, SAME_MEANING, 0.2),
        (editor.swap_coordinated, SAME_MEANING, 0.07),
    ]
    rows: list[tuple[str, str, float]] = []
    for edit, label, share in recipes:
        made = ((short[i], edit(short[i]), label) for i in random.permutation(len(short)))
        rows += islice(
            (row for row in made if row[0].lower() != row[1].lower()), round(share * size)
        )
    return Pairs.of(*zip(*rows, strict=True))

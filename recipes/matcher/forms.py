"""Tables whose rows share most of their words: form letters, or a word that ends every left row."""

import random
from functools import cache

from assin_sts.matching.word_table import word_table
from recipes.matcher import things
from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.retyping import Habits


@cache
def _frequent_words() -> list[str]:
    return list(word_table().rows)[:9000]


def _phrase(draw: random.Random, size: int) -> str:
    """Frequent words come more often, as in real text."""
    words = _frequent_words()
    return " ".join(words[int(len(words) ** draw.random()) - 1] for _ in range(size))


def form_table(draw: random.Random, size: int) -> LabelledTables:
    return _letters(draw, size) if draw.random() < 0.6 else _with_a_constant(draw, size)


def _letters(draw: random.Random, size: int) -> LabelledTables:
    """One form or a few, each with a gap. Two letters are the same only if their gaps are too."""
    length = draw.choice([4, 10, 25, 50])
    forms = [
        (_phrase(draw, length), _phrase(draw, draw.choice([0, length])))
        for _ in range(draw.choice([1, 1, 3]))
    ]
    subjects = [_phrase(draw, 1) + " " + draw.choice(_frequent_words()[300:]) for _ in range(size)]

    def letter() -> str:
        start, end = draw.choice(forms)
        gap = draw.choice([things.invented_word(draw), *[draw.choice(_frequent_words()[300:])] * 2])
        return (
            f"{start} {draw.choice(subjects)} {gap} {_phrase(draw, draw.choice([0, 0, 3]))} {end}"
        )

    habits = Habits(draw).mistyping()
    right: list[Entry] = [((text,), text) for text in (letter() for _ in range(size + 1))]
    left: list[Entry] = [((habits.write({"name": text}),), text) for _, text in right]
    tables = LabelledTables("forms", left, right)
    if draw.random() < 0.6:
        return tables.as_list(draw, len(right), draw.choice([0, 0.05, 0.2, 0.6]))
    return tables.sampled(draw, size, size, draw.choice([0.1, 0.5, 0.9]))


def _with_a_constant(draw: random.Random, size: int) -> LabelledTables:
    """Every left row has words that a few right rows have too, such as the name of its town."""
    maker = draw.choice([things.firm, things.institution, things.product])
    constant = " ".join(things.invented_word(draw) for _ in range(draw.choice([1, 1, 2])))
    known = [maker(draw) for _ in range(3 * size)]
    known += [maker(draw) | {"name": constant} for _ in range(2)]
    habits = Habits(draw, 0.5, is_statement=False)
    left: list[Entry] = [((f"{habits.write(one)} {constant}",), str(one)) for one in known[:-2]]
    right: list[Entry] = [((" ".join(one.values()),), str(one)) for one in known]
    tables = LabelledTables("forms", left, [*right, ((constant,), constant)])
    return tables.sampled(draw, 2 * size, len(right) + 1, draw.choice([0.1, 0.5, 0.9]))

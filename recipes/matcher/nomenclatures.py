"""Official lists, as of occupations, diseases or places, in which each entry has close siblings."""

import random

from recipes.matcher.labelled import Entry, LabelledTables
from recipes.matcher.retyping import Habits
from recipes.matcher.things import frequent_words, invented_word, near_words

_LINKS = ["de", "de", "do", "da", "em", "com", "por", "e", "", "", ""]
_RESIDUES = ("outros {}", "outras formas de {}", "{} nao especificado", "{} em geral")
_NEGATING = ("a", "in", "des", "sub", "pre", "extra")
_SYLLABLES = [consonant + vowel for consonant in "bcgjmprt" for vowel in "aiu"]


def _sibling(draw: random.Random, entry: list[str], words: list[str]) -> list[str]:
    """One word is replaced, or one is added."""
    place = draw.choice([n for n, word in enumerate(entry) if word not in _LINKS] or [0])
    word = entry[place]
    others = [
        *draw.choices(words, k=3),
        *draw.choices(near_words(word) or words, k=2),
        draw.choice(_NEGATING) + word,
        word + "".join(draw.choices(_SYLLABLES, k=2)),
    ]
    changes = [
        [*entry[:place], draw.choice(others), *entry[place + 1 :]],
        [*entry[: place + 1], draw.choice(words), *entry[place + 1 :]],
        draw.choice(_RESIDUES).format(" ".join(entry)).split(),
    ]
    return draw.choices(changes, [7, 2, len(entry) > 1])[0]


def nomenclature_table(draw: random.Random, size: int) -> LabelledTables:
    short = [word for word in frequent_words()[:8000] if len(word) < 5]
    words = [*draw.sample(frequent_words(), 2 * size + 8), *draw.sample(short, size // 4 + 2)]
    length, sibling_rate = draw.choice([1, 1, 2, 2, 3, 5]), draw.choice([0.3, 0.6, 0.8])
    if length == 1:  # places, whose names are seldom words
        words += [invented_word(draw) for _ in range(3 * size)]
        words += [
            "".join(draw.choices(_SYLLABLES, k=2))[draw.randrange(2) :] for _ in range(2 * size)
        ]
    entries: list[list[str]] = []
    for _ in range(size):
        new = [
            part
            for word in draw.sample(words, draw.randint(max(length - 1, 1), length + 1))
            for part in (draw.choice(_LINKS), word)
        ]
        is_sibling = entries and draw.random() < sibling_rate
        entries.append(
            _sibling(draw, draw.choice(entries), words)
            if is_sibling
            else list(filter(None, new[1:]))
        )
    texts, habits = (
        sorted({" ".join(entry) for entry in entries}),
        Habits(draw, 0.3, is_statement=False),
    )
    habits = habits.keeping_words()
    left: list[Entry] = [((habits.write({"name": text}),), text) for text in texts]
    tables = LabelledTables("nomenclatures", left, [((text,), text) for text in texts])
    if draw.random() < 0.45:
        return tables.as_list(draw, size, draw.choice([0, 0.05, 0.2, 0.6]))
    return tables.sampled(draw, size // 2 + 1, size, draw.choice([0.1, 0.3, 0.6, 1]))

"""Fit the linear model that blends the networks with the default scorer on sentences."""

import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from assin_sts.features.groups.negation import COUPLES
from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.texts import DEPTH
from assin_sts.matching.model.shipped import Coefficients
from assin_sts.matching.model.text import TextModel, TextSettings, sentence_inputs
from assin_sts.matching.word_table import word_table
from assin_sts.tables import read_table
from assin_sts.text.normalisation import fold, is_content
from recipes import DATA
from recipes.matcher.blend import Rated, fit_blend
from recipes.matcher.labelled import Entry, LabelledTables, are_partners, texts_of
from recipes.matcher.real import read_paraphrases

FILES = ("questions.csv", "question_parts.csv")
_AGAINST = ("conflict", "antonyms", "substitution")  # any other input speaks for a pair
_OPPOSITE = {a: b for couple in COUPLES for a, b in (couple, couple[::-1])}
_LONE_QUESTIONS = 400
_ASKED = 0.6  # the share of a topic's possible questions that its FAQ has


def questions() -> LabelledTables:
    rows = [
        (str(question), str(rewording)) for question, rewording in read_table(DATA / FILES[0]).rows
    ]
    return LabelledTables(
        "questions", [((b,), a) for a, b in rows], [((a,), a) for a in dict(rows)]
    )


def one_topic_faqs(draw: random.Random) -> Iterator[LabelledTables]:
    """Each question is a frame with an object, so it has neighbours that differ in either."""
    topics: dict[str, list[list[str]]] = {}
    for topic, wordings in read_table(DATA / FILES[1]).rows:
        topics.setdefault(str(topic), []).append(str(wordings).split("|"))
    frames = topics.pop("")
    for topic, objects in topics.items():
        left: list[Entry] = []
        right: list[Entry] = []
        for frame, thing in ((frame, thing) for frame in frames for thing in objects):
            question = frame[0].format(thing[0])
            if draw.random() < _ASKED:
                right.append(((question,), question))
                left += [
                    ((draw.choice(frame[1:]).format(draw.choice(thing)),), question)
                    for _ in range(2)
                ]
        yield LabelledTables(topic, left, right)


def _nearest_word(word: str) -> str:
    """By the static vectors. It is most often a synonym."""
    table = word_table()
    likeness = table.vectors[:10_000].astype(np.float32) @ table.vectors[
        table.rows.get(word, -1)
    ].astype(np.float32)
    words = list(table.rows)
    return next(words[row] for row in np.argsort(-likeness) if words[row][:2] != word[:2])


def _with_near_copies(table: LabelledTables, draw: random.Random, count: int) -> LabelledTables:
    """Some right sentences come on the left with one word changed.

    Only a synonym keeps the partner.
    """
    assert table.right
    vocabulary = sorted(
        {word for (text,), _ in table.right for word in text.split() if is_content(word.lower())}
    )
    opposable = [
        entry for entry in table.right if not _OPPOSITE.keys().isdisjoint(fold(entry[0][0]).split())
    ]
    copies: list[Entry] = []
    for (text,), thing in [
        *draw.choices(table.right, k=count),
        *draw.choices(opposable or table.right, k=count // 4),
    ]:
        words, other = text.split(), "another meaning"
        opposed = [place for place, word in enumerate(words) if fold(word) in _OPPOSITE]
        place = draw.choice(
            opposed or [place for place, word in enumerate(words) if word in vocabulary] or [0]
        )
        word = fold(words[place]).strip("?.,")
        changes = [
            (_nearest_word(word), thing),
            *[(draw.choice(vocabulary), other)] * 2,
            (f"não {word}", other),
        ]
        words[place], meaning = (_OPPOSITE[word], other) if opposed else draw.choice(changes)
        copies.append(((" ".join(words),), meaning))
    return replace(table, left=[*table.left, *copies])


def sentence_tables(draw: random.Random, with_corpora: bool) -> Iterator[LabelledTables]:
    """The default scorer was trained on none of these, as it was not on a user's sentences."""
    sets = [questions(), *one_topic_faqs(draw)]
    for _ in range(_LONE_QUESTIONS if with_corpora else 2):
        faq, other = draw.sample(sets, 2)
        lone = _among_strangers(faq, other.right or [], draw)
        yield lone if draw.random() < 0.5 else lone.as_one_table()
    if with_corpora:
        sets += [questions(), read_paraphrases("stsb-pt", lowest=3.8, split="dev")]
    for one in sets:
        for share in (0, 0.2, 0.6) if with_corpora else (0.2,):
            table = one.sampled(draw, 200, 600, share)
            yield _with_near_copies(table, draw, len(table.left) // 10)
            yield one.as_list(draw, 300, repeated=0.1 + share / 2)
            for size in (15, 40):
                yield one.sampled(draw, size // 3, size, share).as_one_table()
                yield one.sampled(draw, size, size, share)


def _among_strangers(
    faq: LabelledTables, strangers: list[Entry], draw: random.Random
) -> LabelledTables:
    """A question's only near candidate is its partner as often as it is a neighbour of that
    partner.
    """
    assert faq.right
    cells, thing = draw.choice(faq.left)
    words = set(fold(thing).split())
    near = sorted(
        faq.right, key=lambda entry: (entry[1] != thing, -len(words & set(fold(entry[1]).split())))
    )
    candidate = near[0] if draw.random() < 0.5 else draw.choice(near[1:12])
    return LabelledTables(
        faq.source, [(cells, thing)], [candidate, *draw.sample(strangers, draw.choice([1, 2, 8]))]
    )


def _rated(table: LabelledTables, networks: str) -> Rated | None:
    is_one_table = table.right is None
    left, left_things = texts_of(table.left, table.kind)
    right, right_things = texts_of(table.right or table.left, table.kind)
    settings = TextSettings(DEPTH, is_one_table=is_one_table, networks=networks)
    own = np.arange(len(left)) if is_one_table else None
    pairs = TextModel.fit(TextIndex.build(right), left, settings, own)[1]
    if not pairs.get("meaning.is_read").any():  # they do not look like sentences
        return None
    pairs = pairs.take(pairs["meaning.is_read"])
    is_partner = are_partners(left_things, right_things, pairs)
    return Rated(
        sentence_inputs(pairs), pairs.left, is_partner, is_one_table, weight=len(left) ** -0.5
    )


def fit_sentences(networks: str, with_corpora: bool, seed: int = 0) -> dict[str, Coefficients]:
    """A table counts as the square root of its size."""
    rated = [
        _rated(table, networks) for table in sentence_tables(random.Random(seed), with_corpora)
    ]
    return fit_blend("sentences", list(filter(None, rated)), against=_AGAINST)

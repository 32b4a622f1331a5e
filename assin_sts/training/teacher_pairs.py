"""Extra pairs for a teacher to label, made from the training texts alone."""

from dataclasses import replace

import numpy as np

from assin_sts.models.model import Model
from assin_sts.text.nearest import nearest_dense
from assin_sts.text.normalisation import is_content
from assin_sts.text.pairs import Pairs

_NEAREST = 6
# The teacher must encode every varied text, so their total length is bounded.
_VARIED_WORDS = 150_000


def _neighbour_pairs(
    texts: list[str], teacher: Model, random: np.random.Generator
) -> list[tuple[str, str]]:
    """Each text with its nearest ones, which are the hard cases, and with a random one."""
    vectors, found = teacher.network.vectors(texts), []
    for start in range(0, len(texts), 1024):
        ranked = nearest_dense(vectors[start : start + 1024], vectors, _NEAREST + 1)[:, 1:]
        for i, nearest in enumerate(ranked, start=start):
            found += [(texts[i], texts[j]) for j in (*nearest, random.integers(len(texts)))]
    return found


def _vary(text: str, donor: str, random: np.random.Generator) -> str:
    """Swap a word for one of another text, drop a few words, or end the way that another
    text ends.
    """
    tokens, others = text.split(), donor.split()
    place, way = int(random.integers(len(tokens))), random.random()
    content = [i for i, token in enumerate(tokens) if is_content(token.lower())]
    if way < 0.5 and content:
        new = [
            token for token in others if is_content(token.lower()) and token not in tokens
        ] or others
        tokens[random.choice(content)] = new[random.integers(len(new))]
    elif way < 0.75:
        del tokens[place : place + random.integers(1, 2 + len(tokens) // 3)]
    else:
        tokens[max(place, len(tokens) // 2) :] = others[len(others) // 2 :]
    return " ".join(tokens) or text


def teacher_pairs(
    train: Pairs, held_out: np.ndarray, teacher: Model, seed: int, varied_words: int = _VARIED_WORDS
) -> Pairs:
    """Pairs with a label from 0 to 1, or a class.

    None is a training pair, or has a key in `held_out`.
    """
    random, texts = np.random.default_rng(seed), train.texts
    found = _neighbour_pairs(texts, teacher, random)
    mean_length = np.mean([len(text.split()) for text in texts])
    for row in random.integers(
        len(train), size=min(4 * len(train), int(varied_words / mean_length))
    ):
        first, second = (texts[i] for i in random.permutation([train.a[row], train.b[row]]))
        varied = _vary(first, texts[random.integers(len(texts))], random)
        found += [(first, varied), (second, varied)]
    pairs = Pairs.of(*zip(*found, strict=True))
    keys = pairs.keys()
    first_seen = np.sort(np.unique(keys, return_index=True)[1])
    pairs = pairs.take(first_seen[~np.isin(keys[first_seen], np.append(train.keys(), held_out))])
    if teacher.classes:
        return replace(
            pairs,
            labels=np.array(list(map(teacher.classes.index, teacher.columns(pairs)["entailment"]))),
        )
    low, high = teacher.scale
    return replace(pairs, labels=(teacher.score(pairs) - low) / (high - low))

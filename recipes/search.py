"""Fit the weights of the search's relevance, and print them: `python -m recipes.search`.

No text of AIA-BDE is used, and none that the scorers were trained on.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from assin_sts.models.bulk import BulkScorer
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.arrays import group_sum
from assin_sts.text.normalisation import is_content, normalise, rarity, split_words
from assin_sts.workflows.search import candidates
from recipes.chat import as_chat
from recipes.matcher.real import read_paraphrases
from recipes.matcher.sentences import one_topic_faqs, questions

Task = dict[str, str]  # each query with its text
_PENALTY = 1e-3  # it spreads the weight over signals that say nearly the same
_SAMPLE = 120
_FRAMES = ("{}", "{}", "há {}?", "vocês têm {}?", "informações sobre {}")


def _keyword_queries(texts: list[str], draw: random.Random) -> tuple[Task, list[str]]:
    """One or two words that a single text has, alone or in a question.

    Short texts ask the same question about other words.
    """
    task, others = {}, []
    for text in draw.sample(texts, _SAMPLE):
        own, strangers = (
            [word for word in split_words(one.lower()) if is_content(word) and rarity(word) > 0.5]
            for one in (text, " ".join(draw.sample(texts, 5)))
        )
        query, frame = draw.sample(own, min(len(own), draw.choice([1, 2]))), draw.choice(_FRAMES)
        if query and sum(all(word[:5] in other.lower() for word in query) for other in texts) == 1:
            task[frame.format(" ".join(query))] = text
            others += [frame.format(word) for word in strangers[:1] if frame != "{}"]
    return task, others


def _code_queries(texts: list[str], draw: random.Random) -> tuple[Task, list[str]]:
    """The text with the code is long, and short ones have nearly the same code."""
    task, others = {}, []
    for text in draw.sample(texts, _SAMPLE // 3):
        label = draw.choice(["erro ", "pedido ", "modelo KT-", "art. ", "ref. Z"])
        digits = "".join(draw.sample("123456789", draw.choice([3, 4])))
        task[label + digits] = f"{text} {label}{digits}"
        others += [f"{label}{near}" for near in (digits[::-1], digits[:-1], digits[1:] + digits[0])]
    return task, others


def tasks(draw: random.Random) -> Iterator[tuple[Task, list[str], float]]:
    """The queries, further texts, and the task's weight."""
    typist = np.random.default_rng(0)
    faqs = list(one_topic_faqs(draw))
    sentences = read_paraphrases("stsb-pt", lowest=3.8, split="dev")
    for table, weight in [
        (questions(), 2.0),
        (sentences, 1.0),
        *((faq, 2 / len(faqs)) for faq in faqs),
    ]:
        texts = {thing: normalise(text) for (text,), thing in table.right or ()}
        task = {normalise(text): texts[thing] for (text,), thing in table.left if thing in texts}
        mistyped = {normalise(as_chat(query, typist)): text for query, text in task.items()}
        yield task, list(texts.values()), weight
        yield mistyped, list(texts.values()), weight / 2
    texts_only = [normalise(text) for (text,), _ in sentences.right or ()]
    passages = list(map(" ".join, zip(texts_only[::2], texts_only[1::2], strict=False)))
    task, others = _keyword_queries(passages, draw)
    yield task, passages + others, 1.0
    yield *_code_queries(texts_only, draw), 0.5


def fit_weights(scorer: BulkScorer) -> dict[str, float]:
    """A softmax over each query's candidates. No weight is negative, and they add up to 1."""
    lists = []
    for task, others, weight in tasks(random.Random(0)):
        queries, texts = list(task), sorted({*task.values(), *others})
        found = candidates(scorer, queries, texts, 10, None)
        is_right = np.array(
            [task[queries[i]] == texts[j] for i, j in zip(found.query, found.passage, strict=True)]
        )
        lists.append((np.column_stack(list(found.signals.values())), found.query, is_right, weight))

    def loss(weights: np.ndarray) -> float:
        total = _PENALTY * weights @ weights
        for signals, query, is_right, weight in lists:
            odds, size = np.exp(signals @ weights), query.max() + 1
            right = group_sum(query, odds * is_right, size) / group_sum(query, odds, size)
            total -= weight * np.log(right + 0.01).mean()
        return float(total)

    weights = minimize(loss, np.ones(len(found.signals)), bounds=[(0, 40)] * len(found.signals)).x
    return dict(zip(found.signals, (weights / weights.sum()).round(3).tolist(), strict=True))


if __name__ == "__main__":
    for name in ("default", "fast"):
        print(name, fit_weights(BulkScorer(ModelHandle(Path(name)))))

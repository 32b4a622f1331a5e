"""The text that the small encoder learns from.

It has no labels, and no text that a model is measured on.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from assin_sts.corpora.datasets import load_dataset, sts_benchmark
from assin_sts.features.base import unpack_words
from assin_sts.features.wordnet_index import wordnet_index
from assin_sts.text.normalisation import common_words, fold, is_content, normalise, rarity, respell
from recipes import DATA
from recipes.chat import as_chat

# Each source's share of the words. The user's text is more often news or speech than a novel or a
# manual.
SHARES = {
    "news": 0.33,
    "sentence pairs": 0.17,
    "everyday": 0.05,
    "parliament": 0.11,
    "novels": 0.07,
    "sayings": 0.02,
    "manuals": 0.08,
    "English": 0.02,
    "words": 0.15,
}
# Of the texts that the student reads in chat spelling, while the teacher reads them as they were.
_CHAT_SHARES = {"everyday": 0.5, "novels": 0.2, "sayings": 0.3, "sentence pairs": 0.08}
_WRITTEN = {
    "answers.csv": ("text", "rewording", "near_copy"),
    "everyday.csv": ("text_a", "text_b"),
    "requests.csv": ("complaint", "wish", "question", "report"),
    "topics.csv": ("text", "rewording"),
}
_FREQUENT_WORDS = 100_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZÀ-Ú—])")
_TAG, _TRANSLATED = re.compile(r"<[^>]+>"), re.compile(r" (?:de|do|da|para|que|um|uma|em) ")
_ARTICLES = {"de": "d", "em": "n", "por": "pel"}
_MOST_WORDS = 70


def _contracted(preposition: str, word: str) -> str:
    """The treebanks write `da` as `de a`."""
    if preposition.lower() != "a":
        return _ARTICLES.get(preposition.lower(), f"{preposition} ") + word
    return f"à{word[1:]}" if word.startswith("a") else f"a{word}"


def _untagged(lines: Iterable[str]) -> str:
    """Mac-Morpho has a token and its tag on each line."""
    tokens, joins = list[str](), False
    for token, _, tag in (line.rpartition("_") for line in lines):
        tokens.append(_contracted(tokens.pop(), token) if joins else token)
        joins = tag.startswith("PREP") and tag.endswith("|+")
    return " ".join(tokens)


def _sentences(paragraphs: Iterable[str]) -> list[str]:
    tidy = (
        re.sub(r" (?=[,.;:!?)%])|(?<=\() ", "", normalise(paragraph)) for paragraph in paragraphs
    )
    found = dict.fromkeys(
        sentence for paragraph in tidy for sentence in _SENTENCE_END.split(paragraph)
    )
    return [sentence for sentence in found if 2 <= sentence.count(" ") < _MOST_WORDS]


def _read(folder: Path, pattern: str, encoding: str = "latin-1") -> Iterator[str]:
    return (path.read_text(encoding, errors="ignore") for path in sorted(folder.glob(pattern)))


def _sentence_pairs() -> list[str]:
    """Training sentences that are in no other split.

    ASSIN 2 is left out, because it shares sentences with SICK.
    """
    news, stsb = load_dataset("assin1").splits, sts_benchmark(with_test=False)
    measured = [
        news["dev"],
        news["test"],
        stsb["dev"],
        *(load_dataset(n).everything() for n in ("assin2", "sick-br")),
    ]
    excluded = {fold(text).strip(".") for pairs in measured for text in pairs.texts}
    return [
        text
        for text in [*news["train"].texts, *stsb["train"].texts]
        if fold(text).strip(".") not in excluded
    ]


def written_texts() -> list[str]:
    """The training rows of the model-written tables: law, health, shopping and help desks."""
    tables = {name: pd.read_csv(DATA / name).query("split == 'train'") for name in _WRITTEN}
    return sorted(
        {
            text
            for name, columns in _WRITTEN.items()
            for column in columns
            for text in tables[name][column]
        }
    )


def read_sources(corpora: Path, manuals: Path) -> dict[str, list[str]]:
    """`corpora` is NLTK's folder of that name, and `manuals` has Debian's manuals, unpacked."""
    pages = (
        page
        for pattern in (
            "**/pt[-_]BR/**/*.html",
            "**/help/pt/**/*.html",
            "**/*.pt-br.html",
            "**/pt*/**/*.page",
        )
        for page in _read(manuals, pattern, "utf-8")
    )
    paragraphs = (
        found
        for page in pages
        for found in re.findall(r'<(?:p\b[^>]*|div class="para")>(.*?)</(?:p|div)>', page, re.S)
    )
    sayings = (
        saying.partition("--")[0]  # its author follows
        for text in _read(manuals, "**/fortunes/brasil", "utf-8")
        for saying in text.split("\n%\n")
    )
    return {
        "news": _sentences(_untagged(text.split()) for text in _read(corpora, "mac_morpho/*.txt")),
        "sentence pairs": _sentence_pairs(),
        "everyday": written_texts(),
        "parliament": _sentences(_read(corpora, "europarl_raw/portuguese/*", "utf-8")),
        "novels": _sentences(_read(corpora, "machado/*/*.txt")),
        "manuals": list(
            filter(
                _TRANSLATED.search, _sentences(html.unescape(_TAG.sub("", p)) for p in paragraphs)
            )
        ),
        "sayings": _sentences(sayings),
        "English": _sentences(_read(corpora, "europarl_raw/english/*", "utf-8")),
        "words": list(
            dict.fromkeys(
                [*common_words(_FREQUENT_WORDS), *unpack_words(wordnet_index(True)["words"])]
            )
        ),
    }


class Variation:
    """The corpora are old and small.

    Replacing some of their words shows the student today's words in a sentence.
    """

    def __init__(self, words: Sequence[str], random: np.random.Generator) -> None:
        self._random = random
        # Words with one ending often fit one place.
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._by_ending[word[-2:]].append(word)

    def _like(self, word: str) -> str:
        others = self._by_ending.get(word[-2:]) if word.isalpha() and is_content(word) else None
        return (
            others[int(len(others) * self._random.random() ** 2.5)]
            if others and rarity(word) > 0.4
            else word
        )

    def __call__(self, text: str) -> str:
        random = self._random
        tokens = (fold(text) if random.random() < 0.05 else respell(text)).split()
        # A phrase, as in a title or in a cell of a table.
        if len(tokens) > 6 and random.random() < 0.3:
            start = random.integers(len(tokens) - 3)
            tokens = tokens[start : start + random.integers(2, 12)]
        share = random.choice([0, 0.15, 0.4]) * (len(tokens) > 2)
        return " ".join(self._like(token) if random.random() < share else token for token in tokens)


def training_texts(sources: dict[str, list[str]], words: int, seed: int) -> list[tuple[str, str]]:
    """About that number of words. Each text is given as the student and as the teacher read it.

    A small source is read several times, and varied in another way each time.
    """
    random = np.random.default_rng(seed)
    vary, texts = Variation(sources["words"][:_FREQUENT_WORDS], random), []
    for name, source in sources.items():
        wanted = SHARES[name] * words
        while wanted > 0:
            for row in random.permutation(len(source)):
                text = vary(source[row]) if name != "English" else source[row].lower()
                is_chat = random.random() < _CHAT_SHARES.get(name, 0) and text.count(" ") < 14
                texts.append((respell(as_chat(text, random)) if is_chat else text, text))
                # A text's two marks count too.
                if (wanted := wanted - text.count(" ") - 3) <= 0:
                    break
    return texts

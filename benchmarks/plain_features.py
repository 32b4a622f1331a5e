"""The paper's five feature groups as a plain loop over NLTK and NetworkX.

The tests hold the product to it too.
"""

import math
import shutil
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import networkx
import nltk
import numpy as np
import simplemma
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.locate import obtain
from assin_sts.text.normalisation import is_content


class _Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """These are WordNet 3.0's own offsets."""


def nltk_wordnet(folder: Path) -> Any:
    """NLTK's reader on the product's files, which are copied into `folder` in the shape that it
    wants.
    """
    *english, portuguese = obtain(entry_named("wordnet"))
    for path in english:
        shutil.copyfile(path, folder / path.name)
    (folder / "lexnames").write_text("".join(f"{i:02d} name{i} 1\n" for i in range(45)))
    for part in ("noun", "verb", "adj", "adv"):
        (folder / f"{part}.exc").touch()
    for path in folder.iterdir():
        path.chmod(0o600)
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"), portuguese.open(encoding="utf-8") as lemmas:
        reader = _Reader(str(folder), None)
        reader.custom_lemmas(lemmas, "por")
    return reader


def tokens(text: str) -> list[str]:
    return nltk.NLTKWordTokenizer().tokenize(text.lower())


def wordnet_measures(reader: Any, text_a: str, text_b: str) -> list[float]:
    def synsets(text: str) -> list[set[Any]]:
        forms = [
            (w, simplemma.lemmatize(w, "pt").lower())
            for w in dict.fromkeys(tokens(text))
            if is_content(w)
        ]
        return [
            {synset for form in both for synset in reader.synsets(form, lang="por")}
            for both in forms
        ]

    def one_way(ours: list[set[Any]], theirs: list[set[Any]]) -> list[np.ndarray]:
        others = set().union(*theirs)
        words = [[(s, t) for s in word for t in others if s.pos() == t.pos()] for word in ours]
        return [
            np.max(
                [
                    (s.wup_similarity(t), s.lch_similarity(t), s.path_similarity(t))
                    for s, t in couples
                ],
                axis=0,
            )
            for couples in words
            if couples
        ]

    a, b = synsets(text_a), synsets(text_b)
    forth, back = one_way(a, b), one_way(b, a)
    if not forth:
        return [0, 0, 0, 0]
    return [
        *(np.mean(forth, axis=0) + np.mean(back, axis=0)) / 2,
        (len(forth) + len(back)) / (len(a) + len(b)),
    ]


class PlainFeatures:
    def __init__(self, texts: Sequence[str], vectors: dict[str, np.ndarray], folder: Path) -> None:
        self.reader, self.vectors, self.graph = nltk_wordnet(folder), vectors, networkx.DiGraph()
        for words in map(tokens, texts):
            self.graph.add_nodes_from(words)
            self.graph.add_edges_from(pairwise(words))

    def row(self, text_a: str, text_b: str) -> list[float]:
        both = tokens(text_a), tokens(text_b)
        a, b = map(Counter, both)
        shared = a.keys() & b.keys()
        cosine = (
            sum(a[word] * b[word] for word in shared)
            / math.hypot(*a.values())
            / math.hypot(*b.values())
        )
        known = [[self.vectors[word] for word in words if word in self.vectors] for words in both]
        u, v = (np.mean(found, axis=0, dtype=float) for found in known)
        nodes = [[word for word in words if word in self.graph] for words in both]
        near = [
            {other for word in words for other in networkx.all_neighbors(self.graph, word)}
            for words in nodes
        ]
        return [
            *(len(shared) / len(a | b), 2 * len(shared) / (len(a) + len(b)), cosine),
            *wordnet_measures(self.reader, text_a, text_b),
            *(
                u @ v / np.linalg.norm(u) / np.linalg.norm(v),
                sum(map(len, known)) / sum(map(len, both)),
            ),
            *sorted(sum(self.graph.degree[word] for word in words) for words in nodes),
            len(near[0] & near[1]) / (len(near[0]) + len(near[1])),
        ]

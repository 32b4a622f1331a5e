"""The contributions of the main text: "prior", "text" and, for sentences, "meaning"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit

from assin_sts.matching.candidates.text_index import TextIndex
from assin_sts.matching.candidates.texts import Queries, Search, TextBlocker
from assin_sts.matching.compare import meaning
from assin_sts.matching.compare.differences import differences_of, terms_of
from assin_sts.matching.compare.meaning import MAX_SENTENCES, Meanings
from assin_sts.matching.compare.term_statistics import TermStatistics
from assin_sts.matching.compare.texts import ComparedPairs, chunks_of
from assin_sts.matching.model.prior import seed_probabilities, table_prior
from assin_sts.matching.model.scale import Scale
from assin_sts.matching.model.shipped import Coefficients, load_shipped
from assin_sts.matching.pairs import (
    MEANING,
    MISSING,
    PRIOR,
    SURE,
    TEXT,
    Columns,
    Pairs,
    best_other,
    list_max,
)
from assin_sts.matching.tokens import Texts
from assin_sts.runtime.cores import in_threads
from assin_sts.runtime.notices import notice

# Candidates by words, and as many by meaning. A sentence model is far slower than the networks.
_SENTENCE_DEPTH = 5
_MODEL_DEPTH = 10
_SHORT_TEXT = 3  # words, without articles and prepositions
_MODEL_PROBABILITIES = (1e-7, 0.999)  # even a top score is less sure than an identical text


@dataclass(frozen=True)
class TextSettings:
    depth: int  # candidates for each record
    top: int = 1  # the fewest candidates
    is_one_table: bool = False
    reads_all_sentences: bool = False
    keeps_terms: bool = False  # whether the pairs get the column that labels give weights to
    networks: str = ""  # a folder that the recipe wrote, in place of the shipped weights
    scorer: Any = None  # the `BulkScorer` of `--model`


def word_inputs(first_pass: np.ndarray, second_pass: np.ndarray) -> dict[str, np.ndarray]:
    """On tables that training has not seen, a blend of both networks does better than either."""
    return {"bias": np.ones(len(first_pass)), "first_pass": first_pass, "second_pass": second_pass}


def _is_doubtful(features: Columns) -> np.ndarray:
    """Short texts that agree only if a word of the language is read as another one.

    `Ubá` ends in a vowel, so it is no abbreviation of `Ubatuba`, and its text was not cut for want
    of room. `Lima` is no slip for `Lins`. The networks have seen too few such pairs to doubt them.
    """
    found = []
    for side in ("left", "right"):
        words = np.expm1(features[f"{side}_words"]).round()
        found.append(features[f"{side}_cut_after_vowel"] & (words < _SHORT_TEXT))
        found.append(features[f"{side}_known_words_mistyped"] & (words <= _SHORT_TEXT))
    return np.asarray(np.any(found, axis=0))


def sentence_inputs(pairs: Pairs) -> dict[str, np.ndarray]:
    """A score says that two questions are related.

    These tell whether they are the same question.
    """
    by_spelling = pairs["by_spelling"]
    likeness = (
        pairs["meaning.score"] / 4
        + pairs["meaning.cosine"]
        + pairs["meaning.coverage"]
        + by_spelling
    )
    # An encoder gives a near copy a high score, even if the one word that differs changes its
    # meaning.
    nearly_equal = by_spelling**2
    is_substituted = (pairs["text.only_left"] != "") & (pairs["text.only_right"] != "")
    doubt = nearly_equal * is_substituted
    # A doubt about a row's most alike candidate is no reason to prefer a less alike one.
    doubt = np.maximum(
        doubt, list_max(pairs.left, doubt * (likeness == list_max(pairs.left, likeness)))
    )
    return {
        "bias": np.ones(len(pairs)),
        "text": 4 * np.arcsinh(pairs.contributions[TEXT] / 4),
        "by_spelling": by_spelling,
        "score": pairs["meaning.score"],
        "high_score": (pairs["meaning.score"] - 4).clip(0),
        "cosine": pairs["meaning.cosine"],
        "coverage": pairs["meaning.coverage"],
        "lead_over_neighbours": pairs["meaning.lead"].clip(max=0.3),
        "lead_over_candidates": (likeness - best_other(pairs.left, likeness)).clip(-0.5, 0.5),
        "conflict": nearly_equal * (pairs["text.conflict"] != MISSING),
        "antonyms": nearly_equal * pairs["meaning.antonyms"],
        "substitution": doubt,
    }


def linear(inputs: dict[str, np.ndarray], coefficients: Coefficients) -> np.ndarray:
    return np.asarray(sum(coefficients[name] * values for name, values in inputs.items()))


def first_pass(chunks: Sequence[ComparedPairs], networks: str = "") -> np.ndarray:
    """The probability of each pair in the chunks, before anything is learned about the tables."""
    network, is_one_table = load_shipped(networks).first_pass, chunks[0].tables.is_self_join
    rated = np.vstack(
        list(in_threads(lambda chunk: network.rate(chunk.columns, chunk.lists), chunks))
    )
    left = np.concatenate([chunk.candidates.left for chunk in chunks])
    return seed_probabilities(rated[:, int(is_one_table)], left, is_one_table)


@dataclass(frozen=True, eq=False)
class TextModel:
    settings: TextSettings
    blocker: TextBlocker
    meanings: Meanings | None  # None if no sentence model reads the texts
    statistics: TermStatistics | None = None  # None with `--model`
    prior: float = 0.0

    @classmethod
    def fit(
        cls,
        index: TextIndex,
        texts: Texts,
        settings: TextSettings,
        own: np.ndarray | None = None,
        more: Sequence[np.ndarray] = (),
    ) -> tuple["TextModel", Pairs]:
        """Also gives what `rate` would give for these texts."""
        queries = Queries(index, texts, own)
        model = cls(settings, TextBlocker.fit(index, queries), _meanings(index, texts, settings))
        search = Search(index, model.blocker, queries)
        candidates, vectors = model._propose(search, more)
        chunks = list(
            in_threads(lambda chunk: chunk(), chunks_of(search, candidates, settings.is_one_table))
        )
        if not settings.scorer:
            model = replace(
                model, statistics=TermStatistics.fit(chunks, first_pass(chunks, settings.networks))
            )
        pairs = model._with_meaning(
            search, Pairs.joined(list(in_threads(model._by_words, chunks))), vectors
        )
        if not settings.scorer:
            model = replace(
                model, prior=table_prior(pairs.log_odds, pairs.left, settings.is_one_table)
            )
        return model, model._with_prior(pairs)

    def search(self, index: TextIndex, texts: Texts, own: np.ndarray | None = None) -> Search:
        """`own` is as in `Queries`."""
        return Search(index, self.blocker, Queries(index, texts, own))

    def rate(
        self, search: Search, more: Sequence[np.ndarray] = (), near: Pairs | None = None
    ) -> Pairs:
        """Each record with its candidates.

        `more` and `near` are as in `Search.find`.
        """
        candidates, vectors = self._propose(search, more, near)
        chunks = chunks_of(search, candidates, self.settings.is_one_table)
        pairs = Pairs.joined(list(in_threads(lambda chunk: self._by_words(chunk()), chunks)))
        return self._with_prior(self._with_meaning(search, pairs, vectors))

    def _propose(
        self, search: Search, more: Sequence[np.ndarray], near: Pairs | None = None
    ) -> tuple[Pairs, np.ndarray | None]:
        settings = self.settings
        if not self.meanings:
            return search.find(max(settings.depth, settings.top), more, near), None
        depth = max(
            min(settings.depth, _MODEL_DEPTH if settings.scorer else _SENTENCE_DEPTH), settings.top
        )
        vectors = (settings.scorer or meaning.default_scorer()).vectors(search.queries.texts.joined)
        return search.find(
            depth, [*more, search.by_vectors(vectors, self.meanings.vectors, depth)], near
        ), vectors

    def _coefficients(self, name: str) -> Coefficients:
        return load_shipped(self.settings.networks).linear(name, self.settings.is_one_table)

    def _by_words(self, chunk: ComparedPairs) -> Pairs:
        pairs = chunk.candidates.with_columns(differences_of(chunk))
        if self.settings.keeps_terms:
            pairs = pairs.with_columns({"text.terms": terms_of(chunk)})
        if not self.statistics:
            return pairs
        shipped = load_shipped(self.settings.networks)
        features = chunk.columns | self.statistics.columns(chunk)
        first, second = (
            one.rate(features, chunk.lists) for one in (shipped.first_pass, shipped.second_pass)
        )
        output = int(self.settings.is_one_table)
        log_odds = linear(
            word_inputs(first[:, output], second[:, output]), self._coefficients("words")
        )
        at_most_even = -np.logaddexp(0, -log_odds)
        log_odds = np.where(_is_doubtful(features), at_most_even, log_odds)
        columns = {
            "text.coverage": np.maximum(
                features["left_coverage"], features["right_coverage"]
            ).astype(np.float32),
            # The log odds that the two are one thing, whatever the other candidates are.
            "text.same": ((first[:, 1] + second[:, 1]) / 2).astype(np.float32),
        }
        return pairs.with_columns(columns).adding({TEXT: log_odds})

    def _with_meaning(self, search: Search, pairs: Pairs, vectors: np.ndarray | None) -> Pairs:
        if scorer := self.settings.scorer:
            pairs = meaning.compare_by_model(scorer, search, pairs)
            probability = Scale.of(scorer.handle.model).probability(pairs["meaning.score"])
            log_odds = logit(probability.clip(*_MODEL_PROBABILITIES))
            return pairs.adding({TEXT: np.where(pairs["meaning.is_same"], SURE, log_odds)})
        if not self.meanings or vectors is None:
            return pairs
        pairs = self.meanings.compare_sentences(search, pairs, vectors)
        log_odds = linear(sentence_inputs(pairs), self._coefficients("sentences"))
        is_read = pairs["meaning.is_read"]
        pairs = pairs.with_columns({"text.same": np.where(is_read, log_odds, pairs["text.same"])})
        return pairs.adding({MEANING: (log_odds - pairs.log_odds) * is_read})

    def _with_prior(self, pairs: Pairs) -> Pairs:
        return replace(
            pairs, contributions={PRIOR: np.full(len(pairs), self.prior), **pairs.contributions}
        )


def _meanings(index: TextIndex, texts: Texts, settings: TextSettings) -> Meanings | None:
    if settings.scorer:
        return Meanings.of(settings.scorer, index.texts.joined, with_crowding=False)
    if not meaning.has_sentences(texts.joined) and not meaning.has_sentences(index.texts.joined):
        return None
    if len(texts) + len(index) > MAX_SENTENCES and not settings.reads_all_sentences:
        notice("too_many_sentences", limit=MAX_SENTENCES)
        return None
    return Meanings.of(meaning.default_scorer(), index.texts.joined, with_crowding=True)

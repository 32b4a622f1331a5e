"""The text stage of the matcher: from left records to their candidates, each with its log odds."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from assin_sts.matching.blocking.text_index import TextIndex
from assin_sts.matching.blocking.texts import Candidates, Queries, Search, TextBlocker
from assin_sts.matching.scoring.rating import Ranker, RatedPairs, compare
from assin_sts.matching.scoring.sentences import Sentences, has_sentences
from assin_sts.matching.scoring.shipped import SHIPPED, Networks, load_networks
from assin_sts.matching.scoring.term_statistics import TermStatistics
from assin_sts.matching.tokens import Texts

Extra = tuple[np.ndarray, np.ndarray]  # pairs of records that must be among the candidates


@dataclass(frozen=True)
class TextSettings:
    depth: int
    is_self_join: bool = False
    reads_all_sentences: bool = False
    networks: str = ""  # a folder that a recipe wrote, in place of the shipped networks

    def loaded(self) -> Networks:
        return load_networks(Path(self.networks) if self.networks else SHIPPED)


@dataclass(frozen=True, eq=False)
class TextScorer:
    settings: TextSettings
    blocker: TextBlocker
    statistics: TermStatistics
    sentences: Sentences | None

    @classmethod
    def fit(
        cls, index: TextIndex, texts: Texts, settings: TextSettings, own: np.ndarray | None = None
    ) -> tuple["TextScorer", RatedPairs]:
        """Also gives what `rate` would give for these texts. `own` is as in `Queries`."""
        queries, networks = Queries(index, texts, own), settings.loaded()
        search = Search(index, blocker := TextBlocker.fit(index, queries, settings.depth), queries)
        compared = compare(search, search.find(), settings.is_self_join)
        scorer = cls(settings, blocker, TermStatistics.fit(compared, networks.first_pass), None)
        ranker = scorer.ranker(search)
        rated = ranker.rate_compared(compared)
        if not (has_sentences(texts.joined) or has_sentences(index.texts.joined)):
            return scorer, rated
        sentences, rated = Sentences.fit(ranker, rated, networks.sentence_weights, settings.reads_all_sentences)
        return replace(scorer, sentences=sentences), rated

    def search(self, index: TextIndex, texts: Texts, own: np.ndarray | None = None) -> Search:
        return Search(index, self.blocker, Queries(index, texts, own))

    def ranker(self, search: Search, for_learning: bool = False) -> Ranker:
        return Ranker(search, self.statistics, self.settings.loaded(), self.settings.is_self_join, for_learning)

    def rate(
        self, search: Search, candidates: Candidates, extra: Extra | None = None, for_learning: bool = False
    ) -> RatedPairs:
        if extra is not None:
            candidates = search.measured(np.append(candidates.left, extra[0]), np.append(candidates.right, extra[1]))
        ranker = self.ranker(search, for_learning)
        rated = ranker.rate(candidates)
        return self.sentences.reread(ranker, rated, extra) if self.sentences else rated

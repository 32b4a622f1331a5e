"""Some left records and their candidates under one vocabulary, with the weight of each word."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from assin_sts.features.records.records import Records
from assin_sts.features.records.spans import SpanFinder, Spans
from assin_sts.matching.candidates.texts import Search
from assin_sts.matching.tokens import Words
from assin_sts.runtime.arrays import distinct
from assin_sts.text.normalisation import fold

# A model's code, such as KX-TG9344T, is typed with any marks inside. A quantity, such as 20mg/ml,
# is no code.
_MARKS = re.compile(r"[^a-z\d\s+,;()]")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"\b(?=[a-z]*\d)(?!\d+[a-z]+\b|\d{1,5}\b|\d+x\d+[a-z]*\b)[a-z\d]{4,24}\b")


@dataclass(frozen=True, eq=False)
class TextSide:
    """The arrays of objects have a text for each record."""

    records: Records
    spans: Spans
    # For each word, the number of records in this side's whole table that have it.
    rows_with: np.ndarray
    compact: np.ndarray  # the content words, joined with no spaces
    typed: np.ndarray  # the text without marks and spaces
    code: np.ndarray  # the longest code, if it has one


class TextTables:
    """Arrays that are not in `left` or `right` have a value for each word, unless stated."""

    def __init__(self, search: Search, candidates: np.ndarray, is_self_join: bool) -> None:
        """`candidates` are the right records that will be compared."""
        index, blocker, queries = search.index, search.blocker, search.queries
        self.is_self_join, self.right_records = is_self_join, distinct(candidates)
        self.left_hashes = queries.texts.hashes
        self.kind = index.texts.columns[0].kind

        right = index.tokens.take(self.right_records)
        numbers = {
            word: place
            for place, word in enumerate(dict.fromkeys([*queries.tokens.words, *right.words]))
        }
        self.words = words = (
            Words(list(numbers)) if len(numbers) > len(queries.tokens.words) else queries.words
        )
        self.vocabulary, finder = (
            words.vocabulary,
            SpanFinder(words.vocabulary, with_numerals=False),
        )
        renumbered = np.fromiter(map(numbers.__getitem__, right.words), np.int32, len(right.words))
        texts = [index.texts.joined[record] for record in self.right_records.tolist()]
        self.left = self._side(
            queries.tokens.records, queries.texts.joined, blocker.rows_with[words.term], finder
        )
        records = replace(right.records, word=renumbered[right.records.word])
        self.right = self._side(records, texts, index.rows_with[words.term], finder)

        # How much a shared word narrows the search.
        self.weight = words.weights(self.right.rows_with, len(index))
        # This one is low for either table's boilerplate.
        self.weight_if_unmatched = np.minimum(
            self.weight, words.weights(self.left.rows_with, blocker.rows)
        )
        # By right token.
        self.rivals = index.rivals[index.tokens.records.places(self.right_records)]
        # In one table, the pair that is being compared is one of the word's rivalries.
        rivalled = (index.rivalled[words.term] - is_self_join).clip(0)
        self.variant_count = np.log1p(rivalled).astype(np.float32)
        self.variant_rate = (rivalled / (self.right.rows_with + 1)).astype(np.float32)

    def _side(
        self, records: Records, texts: list[str], rows_with: np.ndarray, finder: SpanFinder
    ) -> TextSide:
        letters = np.where(self.vocabulary.is_content, self.vocabulary.words, "")[
            records.word
        ].tolist()
        compact = ["".join(letters[a:b]) for a, b in pairwise(records.starts.tolist())]
        bare = _MARKS.sub("", fold("\n".join(texts))).split("\n")[: len(texts)]
        codes = [
            max(_CODE.findall(text), key=len, default="") if _DIGIT.search(text) else ""
            for text in bare
        ]
        strings = compact, [text.replace(" ", "") for text in bare], codes
        return TextSide(
            records,
            finder.find(records),
            rows_with,
            *(np.array(one, dtype=object) for one in strings),
        )

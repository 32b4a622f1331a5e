"""A table's texts as the matcher reads them: tokens with their symbols, and what is known about
each word.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from assin_sts.data import FOLDER
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features.records import lexicon
from assin_sts.features.records.alignment import Alignment
from assin_sts.features.records.records import Records, TextColumn, read_words
from assin_sts.features.records.spans import SpanFinder
from assin_sts.features.records.tokens import tokens_of
from assin_sts.features.records.vocabulary import Kind, Vocabulary
from assin_sts.matching.hashes import Totals, hashes
from assin_sts.matching.word_table import word_table
from assin_sts.runtime.arrays import distinct

NICKNAMES = [
    (name, short)
    for name, shorts in tomllib.loads(
        (FOLDER / "matcher-nicknames.toml").read_text(encoding="utf-8")
    ).items()
    for short in shorts.split()
]
_SYMBOLS = {
    "+": "+",
    "-": "−",
    "−": "−",
    "++": "++",
    "#": "♯",
    "<": "<",
    ">": ">",
    "≤": "<",
    "≥": ">",
}
_SIGNS = frozenset(_SYMBOLS.values())
# Pictographs and flags. Skin tones are left out, because they do not change what an emoji says.
EMOJI = re.compile("([\u2600-\u27bf\u2b50\u2b55\U0001f1e6-\U0001f3fa\U0001f400-\U0001faff])")
_SYNONYMS = [*lexicon.SYNONYMS, *NICKNAMES]
# But not the marks of S/A and of a-b.
_MAY_HAVE_SYMBOL = re.compile(r"[-−+#<>≤≥/½¼¾](?<![-/](?=\D))")
# The sign of a number, or a sign that ends a short name: +2,00, C++, A-. A hyphen between words is
# no symbol.
_SYMBOL = re.compile(
    r"((?<![^\s(])[-−+](?=\d)|[<>≤≥](?= ?\d)|(?<=[a-zA-Z])(?:\+\+|#)(?!\w)|(?<=\b[a-zA-Z])[-+]$)"
)
_FRACTION = re.compile(
    r"(?<![\w/,.])(?:([1-9]\d?)[ .-](?=\d))?(1/[248]|3/[48]|[57]/8|"
    r"1?[13579]/(?:16|32))(?![\d/]|[.,]\d)"
)
_VULGAR = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
_PRIOR_ROWS = 50  # the general frequency of a word counts as much as this many rows of the table
_WORDS_IN_A_ROW = 8
_STEM = 5  # letters
_RAREST = 1e-4  # the share of rows that an unknown word is expected in
_SHARE_OF_ROWS = {Kind.LETTER: 0.02, Kind.STOP: 0.2, Kind.LEGAL_FORM: 0.2, Kind.BANK: 0.03}
_BOILERPLATE_WEIGHT = 0.3


def _as_decimal(found: re.Match[str]) -> str:
    above, below = map(int, found[2].split("/"))
    return (
        f"{int(found[1] or 0) + above / below:.5f}".replace(".", ",") if above < below else found[0]
    )


def tokenise(text: str, kind: str = "text") -> list[str]:
    """As `tokens_of`, on which saved models depend.

    Here no word is left out, a fraction is one number, and a sign or an emoji is a token.
    """
    if not text.isascii() and len(parts := EMOJI.split(text)) > 1:
        return [
            t for n, part in enumerate(parts) for t in ([part] if n % 2 else tokenise(part, kind))
        ]
    if _MAY_HAVE_SYMBOL.search(text):
        parts = _SYMBOL.split(
            _FRACTION.sub(_as_decimal, text.translate(_VULGAR) if not text.isascii() else text)
        )
        tokens = [
            t
            for n, part in enumerate(parts)
            for t in ([_SYMBOLS[part]] if n % 2 else tokens_of(part, kind, limit=None))
        ]
    else:
        tokens = tokens_of(text, kind, limit=None)
    return _with_cents(tokens) if "centavos" in tokens else tokens


def _with_cents(tokens: list[str]) -> list[str]:
    """`10 e 50 centavos` is 10.5."""
    end = tokens.index("centavos")
    if not end or not tokens[end - 1].isdecimal():
        return tokens
    has_whole = end > 2 and tokens[end - 2] == "e" and tokens[end - 3].isdecimal()
    value = int(tokens[end - 1]) / 100 + (int(tokens[end - 3]) if has_whole else 0)
    return [*tokens[: end - 1 - 2 * has_whole], f"{value:.15g}", *tokens[end + 1 :]]


@dataclass(frozen=True, eq=False)
class Texts:
    """A table's distinct texts, which are its records. Only records of one block are compared."""

    columns: list[TextColumn]
    blocks: np.ndarray

    def __len__(self) -> int:
        return len(self.blocks)

    def take(self, records: np.ndarray) -> "Texts":
        places = records.tolist()
        return Texts(
            [c._replace(cells=[c.cells[i] for i in places]) for c in self.columns],
            self.blocks[records],
        )

    @cached_property
    def joined(self) -> list[str]:
        if len(self.columns) == 1:
            return list(self.columns[0].cells)
        return [
            " ".join(filter(None, cells))
            for cells in zip(*(c.cells for c in self.columns), strict=True)
        ]

    @cached_property
    def hashes(self) -> np.ndarray:
        return (
            hashes(map("\t".join, zip(*(column.cells for column in self.columns), strict=True)))
            + self.blocks
        )


class Words:
    """Each array has a value for each word."""

    def __init__(self, words: list[str]) -> None:
        self.vocabulary = vocabulary = Vocabulary(words, _SYNONYMS)
        self.term = hashes(vocabulary.key_texts)  # equal for 1500 ml and 1.5 l
        table = word_table()
        known = table.find(words)
        self._expected = self._expected_share(table.frequency[known])
        self.general_rarity = (np.log(self._expected) / np.log(_RAREST)).astype(
            np.float32
        ) * vocabulary.is_content
        self.is_frequent = (known >= 0) & (vocabulary.kind == Kind.WORD)
        self.is_known = (
            self.is_frequent | vocabulary.is_given_name | vocabulary.among(lexicon.SURNAMES)
        )
        self.is_symbol = np.array(
            [len(word) < 3 and (word in _SIGNS or bool(EMOJI.match(word))) for word in words], bool
        )
        self.ends_in_vowel = np.array([word[-1:] in "aeiou" for word in words], dtype=bool)
        self._known = known

    def _expected_share(self, frequency: np.ndarray) -> np.ndarray:
        """The share of rows that would have each word in a table that we know nothing about."""
        vocabulary, share = self.vocabulary, np.clip(_WORDS_IN_A_ROW * frequency, _RAREST, 0.2)
        numbers = vocabulary.kind == Kind.NUMBER
        share[numbers] = np.maximum(0.2 ** (1.0 + vocabulary.length[numbers]), 10 * _RAREST)
        for kind, rows in _SHARE_OF_ROWS.items():
            share[vocabulary.kind == kind] = rows
        return np.asarray(share)

    def weights(self, rows_with: np.ndarray, rows: int) -> np.ndarray:
        """Inverse document frequency, from 0 to 1.

        One record is not counted, so a tiny table is not misled.
        """
        share = (np.maximum(rows_with - 1, 0) + _PRIOR_ROWS * self._expected) / (rows + _PRIOR_ROWS)
        rarity = np.clip(np.log(share) / np.log(_RAREST), 0.02, 1)
        return np.asarray(
            rarity * np.where(self.vocabulary.is_content, 1, _BOILERPLATE_WEIGHT), dtype=np.float32
        )

    @cached_property
    def sounds(self) -> np.ndarray:
        return hashes(self.vocabulary.sound_texts)

    @cached_property
    def search_keys(self) -> np.ndarray:
        """Two for each word: its sound and its first letters; or a number's quantity and figure."""
        vocabulary = self.vocabulary
        loose = hashes(
            f" {number.figure if number else word[:_STEM] if word.isalpha() else word}"
            for word, number in zip(vocabulary.words, vocabulary.numbers, strict=True)
        )
        return np.array([np.where(vocabulary.kind == Kind.WORD, self.sounds, self.term), loose])

    @cached_property
    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row among the static vectors, and those vectors. Row 0 is zeros."""
        table, known, is_word = word_table(), self._known.copy(), self.vocabulary.kind == Kind.WORD
        known[is_word & (known < 0)] = table.find_by_stem(
            self.vocabulary.words[is_word & (known < 0)].tolist()
        )
        has_vector = (known >= 0) & is_word
        vectors = unit_rows(table.vectors[np.append(-1, known[has_vector])].astype(np.float32))
        return np.where(has_vector, has_vector.cumsum(), 0), vectors

    def meaning(self, words: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """A unit vector for each run of words: the weighted sum of their static vectors."""
        rows, vectors = self.vectors
        sums = csr_array(
            (weights, rows[words], starts), shape=(len(starts) - 1, len(vectors)), copy=True
        )
        sums.data[sums.indices == 0] = 0
        sums.eliminate_zeros()  # most words have no weight or no vector
        sums = sums @ vectors
        sums /= np.sqrt(np.vecdot(sums, sums)).clip(1e-12)[:, None]
        return np.asarray(sums)


@dataclass(frozen=True, eq=False)
class Tokens:
    words: list[str]
    records: Records

    @classmethod
    def of(cls, texts: Texts) -> "Tokens":
        words, (records,) = read_words([texts.columns], tokenise)
        return cls(words, records)

    def take(self, records: np.ndarray) -> "Tokens":
        """Some records, with their own words alone."""
        taken = self.records.take(records)
        used = distinct(taken.word)
        words = np.searchsorted(used, taken.word).astype(np.int32)
        renumbered = Records(taken.starts, words, taken.column, taken.field, taken.opens_segment)
        return Tokens([self.words[word] for word in used.tolist()], renumbered)

    def rows_with(self, words: Words) -> Totals:
        """For each term, the number of records that have it."""
        key, size = words.vocabulary.key, max(len(self.words), 1)
        counts = np.bincount(
            distinct(self.records.owner.astype(np.int64) * size + key[self.records.word]) % size
        )
        first = np.unique(key, return_index=True)[1][: len(counts)]
        return Totals.of(words.term[first], counts)


def aligned(texts_a: np.ndarray, texts_b: np.ndarray, kind: str) -> tuple[Words, Alignment]:
    """Each text of one array, aligned with the text in the same place of the other."""
    (cells_a, rows_a), (cells_b, rows_b) = (
        np.unique(texts, return_inverse=True) for texts in (texts_a, texts_b)
    )
    listed, (a, b) = read_words(
        [[TextColumn(cells.tolist(), 0, kind)] for cells in (cells_a, cells_b)], tokenise
    )
    words = Words(listed)
    finder = SpanFinder(words.vocabulary, with_numerals=False)
    return words, Alignment(
        words.vocabulary, (a, b), (finder.find(a), finder.find(b)), (rows_a, rows_b)
    )

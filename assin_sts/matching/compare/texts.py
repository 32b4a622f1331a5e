"""What the network reads about each candidate, before anything is learned about the tables."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Prefix
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cpdist

from assin_sts.features.base import ratios
from assin_sts.features.records.alignment import Alignment, Side
from assin_sts.features.records.contrasts import Contrast, contrast_table, find_contrasts
from assin_sts.features.records.relations import Relation
from assin_sts.features.records.vocabulary import Kind
from assin_sts.matching.candidates.texts import Search
from assin_sts.matching.compare.words import TextSide, TextTables
from assin_sts.matching.pairs import Columns, Pairs, best_other
from assin_sts.runtime.arrays import (
    distinct,
    group_max,
    group_sum,
    opens_group,
    rank_in_group,
    rolled,
)

_CHUNK = 60_000  # tokens that are aligned at once
_MOST_COUNTED = 60  # higher counts are alike, so that a long text looks like those of training
_SHORT_WORD = 4  # letters


def log_count(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.log1p(np.minimum(counts, _MOST_COUNTED)))


class ComparedPairs:
    """Some left records with all their candidates, aligned word by word. `a` is the left side."""

    def __init__(self, tables: TextTables, candidates: Pairs) -> None:
        self.tables, self.candidates, self.size = tables, candidates, len(candidates)
        left, right = tables.left, tables.right
        rows = candidates.left, np.searchsorted(tables.right_records, candidates.right)
        self.alignment = Alignment(
            tables.vocabulary, (left.records, right.records), (left.spans, right.spans), rows
        )
        self.a, self.b = self.alignment.a, self.alignment.b
        # Each pair's left record, counted from 0.
        self.lists = opens_group(candidates.left).cumsum() - 1
        self.found = find_contrasts(self.alignment)
        self.contrasts = contrast_table(self.found, self.size)

    @cached_property
    def identical(self) -> np.ndarray:
        """Which pairs have the same words in the same order, with capitals, accents and punctuation
        aside.
        """
        a, b, key = self.a, self.b, self.tables.vocabulary.key
        same = np.diff(a.starts) == np.diff(b.starts)
        differ = key[a.word[same[a.pair]]] != key[b.word[same[b.pair]]]
        same[a.pair[same[a.pair]][differ]] = False
        return np.asarray(same & (np.diff(a.starts) > 0))

    @cached_property
    def relation_masses(self) -> np.ndarray:
        """For each pair and each relation, the weight of the words that it aligns."""
        masses = [
            group_sum(
                s.pair * len(Relation) + s.relation,
                self.tables.weight[s.word],
                self.size * len(Relation),
            )
            for s in (self.a, self.b)
        ]
        return (masses[0] + masses[1]).reshape(self.size, len(Relation))

    @cached_property
    def columns(self) -> Columns:
        tables = self.tables
        related_a, related_b = self._related_meanings()
        sides = {
            "left": (self.a, self.b, tables.right, related_a),
            "right": (self.b, self.a, tables.left, related_b),
        }
        columns: Columns = {}
        for name, (side, other, other_table, related) in sides.items():
            parts = (
                self._coverage(side, related)
                | self._unmatched_words(side, other_table)
                | self._parts(side)
            )
            parts |= self._small_differences(side, other)
            columns |= {f"{name}_{key}": values for key, values in parts.items()}
        columns |= {
            f"by_{kind.name.lower()}": log_count(self.relation_masses[:, kind])
            for kind in list(Relation)[2:]
        }
        columns |= {f"contrast_{kind.name.lower()}": self.contrasts[:, kind] for kind in Contrast}
        columns["symbols_differ"] = (
            columns["left_unmatched_symbol"] & columns["right_unmatched_symbol"]
        )
        # The rare kinds of conflict learn their weight from the frequent ones.
        columns["conflict"] = (
            self.contrasts[:, : Contrast.NUMBER].any(axis=1) | columns["symbols_differ"]
        )
        columns |= {
            f"main_is_{kind}": np.full(self.size, tables.kind == kind)
            for kind in ("name", "address")
        }
        columns |= self._substitutions() | self._whole_texts() | self._codes()
        return columns | self._against_competitors()

    def _substitutions(self) -> Columns:
        """Each text has a word that the other lacks.

        That tells two things apart, and an omission may not.
        """
        tables, a, b = self.tables, self.a, self.b
        i, j = self.alignment.unmatched_a, self.alignment.unmatched_b
        in_one_slot = self.alignment.unmatched_in_one_slot
        word_a, word_b, owners = a.word[i], b.word[j], a.pair[i]

        def of_both(values: np.ndarray) -> np.ndarray:
            return np.asarray(np.minimum(values[word_a], values[word_b]))

        weight = of_both(tables.weight_if_unmatched)
        is_short = of_both(tables.vocabulary.length <= _SHORT_WORD)
        # A slip seldom makes another word or name of the language.
        is_known = of_both(tables.words.is_known)
        other_rivals = log_count((tables.rivals[b.place].astype(int) - tables.is_self_join).clip(0))
        found = {
            "substituted_word": weight,
            "substituted_known_word": weight * is_known,
            "replaced_word": weight * in_one_slot,
            "replaced_short_word": weight * in_one_slot * is_short,
            "replaced_known_word": weight * in_one_slot * is_known,
            "substituted_variant_rate": of_both(tables.variant_rate),
            "substituted_variant_count": of_both(tables.variant_count),
        }
        columns = {name: group_max(owners, values, self.size) for name, values in found.items()}
        is_inexact = b.relation > Relation.PLURAL
        lengths = (
            tables.vocabulary.length[b.word],
            np.append(tables.vocabulary.length[a.word], 1)[b.partner],
        )
        cut = 1 - np.minimum(*lengths) / np.maximum(*lengths)
        return columns | {
            "rivals_of_unmatched": b.greatest(other_rivals * b.is_unmatched),
            "rivals_of_inexact": b.greatest(other_rivals * is_inexact),
            "letters_cut": b.greatest(cut * is_inexact * tables.weight[b.word]),
        }

    def _coverage(self, side: Side, related: np.ndarray) -> Columns:
        """How much of this side's text the other side accounts for."""
        tables = self.tables
        weight, letters = tables.weight[side.word], tables.vocabulary.length[side.word]
        total, shared = side.total(weight), weight * side.strength
        telling = tables.weight_if_unmatched[side.word] ** 2
        content = np.flatnonzero(side.is_content)
        first, last = np.zeros(self.size), np.zeros(self.size)
        first[side.pair[content[::-1]]], last[side.pair[content]] = (
            side.strength[content[::-1]],
            side.strength[content],
        )
        in_order = (
            (rolled(side.partner, 1) + 1 == side.partner) & (side.partner > 0) & ~side.opens_record
        )
        return {
            "coverage": ratios(side.total(shared), total),
            "exact_coverage": ratios(side.total(weight * (side.relation == Relation.SAME)), total),
            "letter_coverage": ratios(side.total(letters * side.strength), side.total(letters)),
            "meaning_coverage": ratios(side.total(weight * related), total),
            "shared_weight": log_count(side.total(shared)),
            # This weight is low for a word that most rows of either table have.
            "telling_weight": log_count(side.total(telling * side.strength)),
            "telling_coverage": ratios(side.total(telling * side.strength), side.total(telling)),
            "rarest_shared": side.greatest(shared),
            "rarest_shared_in_general": side.greatest(
                tables.words.general_rarity[side.word] * side.strength
            ),
            "shared_numbers": log_count(side.total((side.kind == Kind.NUMBER) * side.strength)),
            "words": log_count(np.bincount(side.pair[content], minlength=self.size)),
            "first_word": first,
            "last_word": last,
            "in_order": ratios(side.total(in_order), side.total(side.partner >= 0)),
        }

    def _unmatched_words(self, side: Side, other_table: TextSide) -> Columns:
        """What this side has and the other lacks."""
        tables, unmatched = self.tables, np.flatnonzero(side.is_unmatched)
        pairs, words, kinds = side.pair[unmatched], side.word[unmatched], side.kind[unmatched]
        weight, is_word = tables.weight_if_unmatched[words], kinds == Kind.WORD
        shared = np.flatnonzero((side.partner >= 0) & side.is_content)
        last_shared = group_max(side.pair[shared], shared, self.size, -1)[pairs]
        first_shared = -group_max(side.pair[shared], -shared, self.size, -len(side.word))[pairs]
        # A word that both tables use is a word of its own, and less likely a slip for another one.
        inexact = np.flatnonzero(side.relation > Relation.GLUED)
        established = other_table.rows_with[side.word[inexact]] > tables.is_self_join
        doubt = (1 - side.strength[inexact]) * (
            established + tables.words.is_frequent[side.word[inexact]] / 2
        )

        def total(values: np.ndarray) -> np.ndarray:
            return log_count(group_sum(pairs, values, self.size))

        return {
            "unmatched_weight": total(weight),
            "unmatched_words": total(is_word),
            "unmatched_numbers": total(kinds == Kind.NUMBER),
            "unmatched_letters": total(kinds == Kind.LETTER),
            "unmatched_before": total(weight * (unmatched < first_shared)),
            "unmatched_between": total(
                weight * (unmatched > first_shared) * (unmatched < last_shared)
            ),
            "unmatched_in_other_table": total(
                weight * (other_table.rows_with[words] > tables.is_self_join)
            ),
            "rarest_unmatched": group_max(pairs, weight * is_word, self.size),
            "rarest_unmatched_in_general": group_max(
                pairs, tables.words.general_rarity[words] * is_word, self.size
            ),
            "unmatched_name": total(tables.vocabulary.is_given_name[words] & is_word),
            "unmatched_variant": group_max(pairs, tables.variant_rate[words], self.size),
            "inexact_variant": group_max(
                side.pair[inexact], tables.variant_rate[side.word[inexact]], self.size
            ),
            "doubtful_relations": log_count(group_sum(side.pair[inexact], doubt, self.size)),
        }

    def _parts(self, side: Side) -> Columns:
        """The coverage of single segments and columns.

        One of them may be a whole name, and the rest a remark.
        """
        weight = self.tables.weight[side.word]
        columns = {}
        for name, opens in (
            ("segment", side.opens_segment),
            ("column", side.opens_record | opens_group(side.column)),
        ):
            part, pairs = opens.cumsum() - 1, side.pair[opens]
            total = group_sum(part, weight, len(pairs))
            shared = group_sum(part, weight * side.strength, len(pairs))
            first = np.zeros(self.size)
            first[pairs[::-1]] = ratios(shared, total)[::-1]
            columns[f"first_{name}"] = first
            columns[f"best_{name}"] = group_max(pairs, shared / (total + 0.2), self.size)
            columns[f"worst_{name}"] = group_max(pairs, (total - shared) / (total + 0.2), self.size)
        return columns

    def _small_differences(self, side: Side, other: Side) -> Columns:
        """Tokens that weigh little and can name another thing: a sign, the A of 172A, or the 12 of
        12x350.
        """
        vocabulary, words = self.tables.vocabulary, self.tables.words
        aligned, is_number = side.partner >= 0, side.kind == Kind.NUMBER
        after = rolled(aligned, 1) & ~side.opens_segment
        before = rolled(aligned, -1) & ~side.closes_segment
        length, inexact = vocabulary.length[side.word], side.relation > Relation.PLURAL
        starts_text = rank_in_group(side.pair) < 2
        partner_word = np.append(other.word, 0)[side.partner]
        next_is_x = rolled(vocabulary.among(["x"])[side.word], -1)
        # An abbreviation nearly always ends in a consonant. `chá` is no short form of `charutos`.
        is_cut = (side.relation == Relation.PREFIX) & (length < vocabulary.length[partner_word])
        is_cut_after_vowel = is_cut & words.ends_in_vowel[side.word]
        found = {
            "cut_after_vowel": is_cut_after_vowel,
            "cut_to_known_word": is_cut_after_vowel & words.is_known[side.word],
            "unmatched_symbol": side.is_unmatched & words.is_symbol[side.word],
            "unmatched_suffix": side.is_unmatched
            & (length == 1)
            & ~is_number
            & after
            & rolled(is_number, 1),
            "unmatched_number_first": side.is_unmatched & is_number & starts_text & before,
            "unmatched_factor": side.is_unmatched & is_number & next_is_x,
            "unmatched_short_first": side.is_unmatched
            & side.opens_record
            & side.is_content
            & (length <= 3),
            "short_inexact": inexact & (np.maximum(length, vocabulary.length[partner_word]) <= 4),
            "tiny_inexact": (side.relation > Relation.GLUED)
            & (side.kind == Kind.WORD)
            & (np.maximum(length, vocabulary.length[partner_word]) <= 3),
            "short_respelled": (side.relation == Relation.SOUND)
            & (length <= 4)
            & ~words.is_known[side.word],
            "known_words_inexact": inexact
            & words.is_known[side.word]
            & words.is_known[partner_word],
            "known_words_mistyped": (side.relation >= Relation.TYPO)
            & words.is_known[side.word]
            & words.is_known[partner_word],
            "first_two_swapped": side.opens_record
            & aligned
            & (rolled(side.partner, -1) == side.partner - 1)
            & before,
        }
        return {
            name: np.bincount(side.pair[tokens], minlength=self.size) > 0
            for name, tokens in found.items()
        }

    def _codes(self) -> Columns:
        """Whether each side's code is in the other text, however the two are cut into tokens."""
        sides = (self.tables.left, self.a.rows), (self.tables.right, self.b.rows)
        codes = [table.code[rows] for table, rows in sides]
        has_code, columns = [code != "" for code in codes], Columns()
        for name, code, some, (other, rows) in zip(
            ("left", "right"), codes, has_code, sides[::-1], strict=True
        ):
            length, near = np.zeros((2, self.size))
            if some.any():
                length[some] = np.fromiter(map(len, code[some]), int)
                near[some] = (
                    cpdist(
                        code[some], other.typed[rows[some]], scorer=partial_ratio, score_cutoff=60
                    )
                    / 100
                )
            columns |= {
                f"{name}_code_found": log_count(length * (near == 1)),
                f"{name}_code_near": near * (near < 1),
                f"{name}_code_missing": log_count(length * (near < 1)),
            }
        both, alike = has_code[0] & has_code[1], np.zeros(self.size)
        if both.any():
            alike[both] = cpdist(codes[0][both], codes[1][both], scorer=Indel.normalized_similarity)
        return columns | {"codes_equal": alike == 1, "codes_alike": alike * (alike < 1)}

    def _related_meanings(self) -> tuple[np.ndarray, np.ndarray]:
        """For each unmatched word of each side, its greatest cosine with an unmatched word of the
        other side.
        """
        tables, a, b, i, j = (
            self.tables,
            self.a,
            self.b,
            self.alignment.unmatched_a,
            self.alignment.unmatched_b,
        )
        vector_row, vectors = tables.words.vectors
        rows_a, rows_b = vector_row[a.word][i], vector_row[b.word][j]
        known = np.flatnonzero((rows_a > 0) & (rows_b > 0))
        cosines = np.zeros(len(known), dtype=np.float32)
        for start in range(0, len(known), 2048):  # small enough for the processor's cache
            part = known[start : start + 2048]
            cosines[start : start + 2048] = np.vecdot(vectors[rows_a[part]], vectors[rows_b[part]])
        return group_max(i[known], cosines, len(a.word)), group_max(j[known], cosines, len(b.word))

    def _whole_texts(self) -> Columns:
        tables, candidates = self.tables, self.candidates
        texts = (
            tables.left.compact[self.a.rows].tolist(),
            tables.right.compact[self.b.rows].tolist(),
        )
        shorter, longer = np.sort(
            [np.fromiter(map(len, side), int, self.size) for side in texts], axis=0
        )
        in_order, prefix = (
            cpdist(*texts, scorer=one.similarity, dtype=np.int32) for one in (LCSseq, Prefix)
        )
        whole = [
            tables.words.meaning(s.word, tables.weight[s.word], s.starts) for s in (self.a, self.b)
        ]
        unmatched = [
            tables.words.meaning(s.word, tables.weight[s.word] * s.is_unmatched, s.starts)
            for s in (self.a, self.b)
        ]
        return {
            "by_spelling": candidates["by_spelling"],
            "by_words": candidates["by_words"],
            "by_meaning": np.vecdot(*whole),
            "unmatched_meanings": np.vecdot(*unmatched),
            "left_unmatched_meaning": np.vecdot(unmatched[0], whole[1]),
            "right_unmatched_meaning": np.vecdot(unmatched[1], whole[0]),
            "letters_of_shorter": ratios(in_order, shorter),
            "letters_of_longer": ratios(in_order, longer),
            "edits": log_count(longer - in_order),
            "common_start": ratios(prefix, shorter),
            "shorter_length": log_count(shorter),
            "identical": self.identical,
            "self_join": np.full(self.size, tables.is_self_join),
        }

    def _against_competitors(self) -> Columns:
        """Words that decide the choice: left words that a competitor has, and right words that set
        this row apart.
        """
        tables, a, b = self.tables, self.a, self.b
        place = np.flatnonzero(opens_group(self.lists))[self.lists]
        # The same token in the row's first pair.
        token = a.starts[place][a.pair] + rank_in_group(a.pair)
        best = group_max(token, a.strength, len(token))[token]
        competitors = np.bincount(self.lists)[self.lists]
        holders = group_sum(token, a.strength, len(token))[token] / competitors[a.pair]
        weight = tables.weight[a.word]
        nearness = self.candidates["nearness"]
        sets_apart = (tables.rivals[b.place] > 0) * tables.weight[b.word]
        return {
            "margin": (nearness - best_other(self.lists, nearness)).clip(-0.4, 0.4),
            "left_to_competitors": log_count(a.total(weight * (best - a.strength))),
            "left_to_no_one": log_count(a.total(tables.weight_if_unmatched[a.word] * (1 - best))),
            "left_own": log_count(a.total(weight * a.strength * (1 - holders))),
            "right_apart_unmatched": log_count(b.total(sets_apart * b.is_unmatched)),
            "right_apart_shared": log_count(b.total(sets_apart * b.strength)),
        }


def chunks_of(
    search: Search, candidates: Pairs, is_self_join: bool
) -> list[Callable[[], ComparedPairs]]:
    """The work of comparing, in parts of about equal size. A record's candidates stay together."""
    tables = TextTables(search, candidates.right, is_self_join)
    tokens = search.queries.tokens.records.lengths[candidates.left]
    tokens = tokens + search.index.tokens.records.lengths[candidates.right]
    firsts = candidates.left[opens_group(tokens.cumsum() // _CHUNK)]
    cuts = distinct(np.searchsorted(candidates.left, firsts)).tolist() or [0]
    parts = [slice(start, end) for start, end in zip(cuts, [*cuts[1:], None], strict=False)]
    return [partial(ComparedPairs, tables, candidates.take(part)) for part in parts]

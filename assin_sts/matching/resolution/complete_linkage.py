"""Clusters in which every two rows match, so that nothing chains."""

from itertools import count, product

from assin_sts.matching.blocking.by_model import DEPTH, find_candidates
from assin_sts.matching.resolution.rule import DecisionRule
from assin_sts.matching.rows import KeyedText, Rows
from assin_sts.matching.scoring.bulk import BulkScorer


def cluster_rows(scorer: BulkScorer, rule: DecisionRule, rows: Rows, exact: bool) -> list[int]:
    """Each row's cluster, from 1. The work is done on sorted texts, so the order of the rows has no effect."""
    copies: dict[KeyedText, tuple[KeyedText, list[int]]] = {}
    for item, numbers in sorted(rows.groups().items()):
        spelled = KeyedText(item.block, rule.model.network.spelled(item.text))
        copies.setdefault(spelled, (item, []))[1].extend(numbers)
    items, members = [item for item, _ in copies.values()], [numbers for _, numbers in copies.values()]

    clusters, numbering = [0] * len(rows.texts), count(1)
    for group, number in zip(_link(scorer, rule, items, exact), numbering, strict=False):
        for row in (row for item in group for row in members[item]):
            clusters[row] = number
    return [cluster or next(numbering) for cluster in clusters]


def _link(scorer: BulkScorer, rule: DecisionRule, items: list[KeyedText], exact: bool) -> list[list[int]]:
    """Complete linkage: from the best pair down, two clusters join only if all their pairs match."""
    matches: dict[tuple[int, int], float | None] = {}

    def score_pairs(pairs: list[tuple[int, int]]) -> None:
        texts = [(items[i].text, items[j].text) for i, j in pairs]
        for pair, (a, b), score in zip(pairs, texts, scorer.scores(texts), strict=True):
            matches[pair] = score if rule.is_match(a, b, score) else None

    found = find_candidates(scorer, items, items, DEPTH + 1, exact)
    score_pairs(sorted({(min(i, j), max(i, j)) for i, near in enumerate(found) for j in near if i != j}))
    cluster = [[i] for i in range(len(items))]
    for _, (i, j) in sorted((-score, pair) for pair, score in matches.items() if score is not None):
        if cluster[i] is cluster[j]:
            continue
        across = [(min(pair), max(pair)) for pair in product(cluster[i], cluster[j])]
        if any(matches.get(pair, 0) is None for pair in across):
            continue
        score_pairs([pair for pair in across if pair not in matches])
        if all(matches[pair] is not None for pair in across):
            joined = sorted(cluster[i] + cluster[j])
            for item in joined:
                cluster[item] = joined
    return [group for i, group in enumerate(cluster) if group[0] == i]

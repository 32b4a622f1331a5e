"""One page about a result: its precision and recall, the cut-off, what each column weighs, and the worst errors."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.process import cpdist

from assin_sts.errors import AssinError
from assin_sts.matching.comparisons.base import MISSING
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.resolution.cutoffs import as_score
from assin_sts.matching.resolution.links import DECISIONS, MATCH
from assin_sts.matching.review.labels import plain
from assin_sts.matching.review.placing import UNLABELLED
from assin_sts.matching.review.quality import expected, say_share
from assin_sts.messages import PYTHON, Message, Wording
from assin_sts.runtime.arrays import codes_of, look_up
from assin_sts.runtime.atomic import check_writable
from assin_sts.runtime.notices import notice
from assin_sts.tables.replacing import replacing

_ERRORS, _PAIRS = 10, 20_000
_SIMILAR = 80  # the lowest likeness, from 0 to 100, at which two cells of text count as agreeing


def check_destination(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() not in (".html", ".json"):
        raise AssinError("output_format", path=path, formats=[".html", ".json"])
    check_writable(path)


def write_report(outcome: Outcome, path: Path) -> None:
    text = report_page(outcome) if path.suffix.lower() == ".html" else json.dumps(report_data(outcome), indent=1) + "\n"
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    notice("report_written", path=path)


def report_data(outcome: Outcome, language: str = "en") -> dict[str, Any]:
    quality, data = outcome.quality, dict[str, Any]()
    shares = {"precision": quality.precision, "recall": quality.recall} if quality else {}
    if quality and quality.basis != "guess":
        data |= quality.figures()
        data |= {f"{name}_interval": share and [share.low, share.high] for name, share in shares.items()}
    elif quality and quality.precision:
        data = {"guessed_precision": quality.precision.value}
    return data | {
        "basis": quality.basis if quality else None,
        "answers": quality.rows if quality else 0,
        "files": [table.path.name for table in outcome.tables[: 2 - outcome.schema.is_one_table] if table.path],
        "rows": dict(zip(DECISIONS, np.bincount(outcome.row_decisions(), minlength=3).tolist(), strict=True)),
        "cutoffs": outcome.links.cutoffs._asdict(),
        "curve": _curve(outcome),
        "columns": _columns(outcome),
        "errors": _errors(outcome, language),
    }


def report_page(outcome: Outcome, language: str = "en") -> str:
    import jinja2

    wording, quality = Wording(PYTHON.option, language), outcome.quality
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    )
    measured = quality if quality and quality.basis != "guess" else None
    return template.render(
        report_data(outcome, language),
        language=language,
        is_one_table=outcome.schema.is_one_table,
        shares=[wording.say(say_share(share)) for share in (measured.precision, measured.recall)] if measured else [],
        say=lambda code, **values: wording.say(Message(code, **values)),
        number=wording.value,
    )


def _curve(outcome: Outcome) -> list[dict[str, float | None]]:
    """Precision and recall of each row's first candidate, if the cut-off were each of these scores."""
    links, truth = outcome.links, outcome.truth
    firsts, rightness, partners = expected(links, outcome.reliability)
    wanted, score = partners.sum(), links.entries.score[firsts]
    if truth:
        rightness, wanted = truth.judge(links.left[firsts], links.right[firsts]), truth.with_partner.sum()
    if not len(firsts) or not (truth or links.has_probability):
        return []
    cutoffs = as_score(np.arange(0.02, 1, 0.02)) if links.has_probability else np.linspace(score.min(), score.max(), 50)
    points = [(float(cutoff), rightness[(score >= cutoff) & ~np.isnan(rightness)]) for cutoff in cutoffs]
    return [
        {
            "score": cutoff,
            "precision": float(kept.mean()),
            "recall": float(min(kept.sum() / wanted, 1)) if wanted else None,
        }
        for cutoff, kept in points
        if len(kept)
    ]


def _columns(outcome: Outcome) -> list[dict[str, Any]]:
    """Fellegi and Sunter's weight of an agreement: how much more often matches agree than other candidates, in bits."""
    pairs, schema, links = outcome.pairs, outcome.schema, outcome.links
    size = [len(table.rows) for table in outcome.tables]
    chosen = np.flatnonzero(
        (pairs.left < size[0]) & (pairs.right < size[1]) & (pairs.left % (len(pairs.left) // _PAIRS + 1) == 0)
    )
    left, right = pairs.left[chosen], pairs.right[chosen]
    is_match = np.isin(codes_of(left, right), codes_of(links.left, links.right)[links.decision == MATCH])
    is_match = is_match if outcome.cluster is None else outcome.cluster[left] == outcome.cluster[right]
    tables, found = (schema.arranged(outcome.tables[0]), outcome.tables[1]), []
    for number, field in enumerate(schema.compared if len(chosen) else ()):
        if number < len(schema.texts):
            a, b = (
                [
                    plain(" ".join(str(tables[side].rows[row][c] or "") for c in field.columns(side)))
                    for row in rows.tolist()
                ]
                for side, rows in enumerate((left, right))
            )
            is_known, agrees = (
                np.array([bool(x and y) for x, y in zip(a, b, strict=True)]),
                cpdist(a, b, scorer=token_set_ratio) >= _SIMILAR,
            )
        else:
            levels = pairs.levels[chosen, number - len(schema.texts)]
            is_known, agrees = levels != MISSING, (levels == 0) | (levels == 1)
        m, u = (
            float((agrees[rows].sum() + 0.5) / (rows.sum() + 1)) for rows in (is_known & is_match, is_known & ~is_match)
        )
        names = dict.fromkeys(" + ".join(schema.headers[side][c] for c in field.columns(side)) for side in (0, 1))
        weights = {"weight_if_agrees": float(np.log2(m / u)), "weight_if_differs": float(np.log2((1 - m) / (1 - u)))}
        found.append({"name": " / ".join(names), "kind": field.kind, "in_matches": m, "in_others": u, **weights})
    return found


def _errors(outcome: Outcome, language: str) -> dict[str, list[dict[str, Any]]]:
    """Against the answers or the labels. With neither, the matches that are least sure."""
    links, pairs, truth, label = outcome.links, outcome.pairs, outcome.truth, outcome.links.entries.label
    score, is_match = links.entries.score, links.decision == MATCH
    if truth:
        firsts = expected(links, None)[0]
        missed = firsts[truth.with_partner[links.left[firsts]] & ~np.isin(links.left[firsts], links.left[is_match])]
        found = {"wrong": np.flatnonzero(is_match & (truth.judge(links.left, links.right) == 0)), "missed": missed}
    else:
        order = np.argsort(codes := codes_of(pairs.left, pairs.right))
        before = np.append(pairs.probability[order], 0)[look_up(codes[order], codes_of(links.left, links.right))]
        score = as_score(before) if links.has_probability else before
        is_high = score >= links.cutoffs.match
        found = {"wrong": np.flatnonzero((label == 0) & is_high), "missed": np.flatnonzero((label == 1) & ~is_high)}
        found["doubtful"] = np.flatnonzero(is_match & (label == UNLABELLED))
    errors = {}
    for kind, places in found.items():
        worst = places[np.argsort(score[places] * (-1 if kind == "wrong" else 1), kind="stable")[:_ERRORS]]
        rows = zip(
            links.left[worst].tolist(),
            links.right[worst].tolist(),
            score[worst].tolist(),
            outcome.reasons(language, worst),
            strict=True,
        )
        errors[kind] = [
            {
                "left_row": i + 1,
                "right_row": j + 1,
                "text_a": outcome.rows[0].texts[i],
                "text_b": outcome.rows[1].texts[j],
                "score": own,
                "reason": reason,
            }
            for i, j, own, reason in rows
        ]
    return errors

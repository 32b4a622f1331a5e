"""One page about a result: its precision and recall, the cut-off, the contributions, and the worst
errors.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from assin_sts.errors import AssinError
from assin_sts.matching.decide.links import DECISIONS, MATCH
from assin_sts.matching.decide.verdicts import UNLABELLED
from assin_sts.matching.output.outcome import Outcome
from assin_sts.matching.output.reasons import contribution_name
from assin_sts.messages import COMMAND_LINE, Message
from assin_sts.runtime.arrays import opens_group
from assin_sts.runtime.atomic import check_writable
from assin_sts.runtime.notices import notice
from assin_sts.tables.replacing import replacing

_ERRORS = 10


def check_destination(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() not in (".html", ".json"):
        raise AssinError("output_format", path=path, formats=[".html", ".json"])
    check_writable(path)


def write_report(outcome: Outcome, path: Path, language: str = "en") -> None:
    text = (
        report_page(outcome, language)
        if path.suffix.lower() == ".html"
        else json.dumps(report_data(outcome, language), indent=1) + "\n"
    )
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    notice("report_written", path=path)


def report_data(outcome: Outcome, language: str = "en") -> dict[str, Any]:
    quality, links = outcome.quality, outcome.links
    shares = {"precision": quality.precision, "recall": quality.recall}
    data: dict[str, Any] = {
        f"{name}_interval": [one.low, one.high] for name, one in shares.items() if one
    }
    if quality.at_least is not None:
        data["precision_at_least"] = quality.at_least
    return (
        quality.figures()
        | data
        | {
            "basis": quality.basis,
            "answers": quality.rows,
            "files": [
                table.path.name
                for table in outcome.tables[: 2 - outcome.schema.is_one_table]
                if table.path
            ],
            "rows": dict(
                zip(
                    DECISIONS,
                    np.bincount(outcome.row_decisions(), minlength=3).tolist(),
                    strict=True,
                )
            ),
            "cutoffs": {
                name: float(links.scale.score(one)) for name, one in links.cutoffs._asdict().items()
            },
            "curve": _curve(outcome),
            "contributions": _contributions(outcome, language),
            "errors": _errors(outcome, language),
        }
    )


def report_page(outcome: Outcome, language: str = "en") -> str:
    import jinja2

    wording, quality = replace(COMMAND_LINE, language=language), outcome.quality
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    )
    return template.render(
        report_data(outcome, language),
        language=language,
        is_one_table=outcome.schema.is_one_table,
        figures=list(map(wording.say, quality.messages())),
        is_measured=quality.basis == "truth",
        say=lambda code, **values: wording.say(Message(code, **values)),
        number=wording.value,
    )


def _curve(outcome: Outcome) -> list[dict[str, float | None]]:
    """Precision and recall of each row's first candidate, if the cut-off were each of
    these scores.
    """
    links, truth = outcome.links, outcome.truth if outcome.quality.basis == "truth" else None
    firsts = np.flatnonzero(opens_group(links.left))
    rightness, score = links.probability[firsts], links.score[firsts]
    wanted = np.bincount(links.left, links.probability).clip(max=1).sum()
    if truth:
        rightness, wanted = (
            truth.judge(links.left[firsts], links.right[firsts]),
            truth.with_partner.sum(),
        )
    cutoffs = links.scale.score(np.arange(0.02, 1, 0.02))
    points = [
        (float(cutoff), rightness[(score >= cutoff) & ~np.isnan(rightness)]) for cutoff in cutoffs
    ]
    return [
        {
            "score": cutoff,
            "precision": float(kept.mean()),
            "recall": float(min(kept.sum() / wanted, 1)) if wanted else None,
        }
        for cutoff, kept in points
        if len(kept)
    ]


def _contributions(outcome: Outcome, language: str) -> list[dict[str, Any]]:
    """The mean of each one, in the matches and in each row's best candidate that is no match."""
    links = outcome.links
    is_free = links.label == UNLABELLED
    others = np.flatnonzero(is_free & (links.decision != MATCH))
    groups = {
        "in_matches": np.flatnonzero(is_free & (links.decision == MATCH)),
        "in_others": others[opens_group(links.left[others])],
    }
    return [
        {"name": contribution_name(name, language)}
        | {
            key: float(values[places].mean()) if len(places) else None
            for key, places in groups.items()
        }
        for name, values in links.pairs.in_order()
        if values.any()
    ]


def _errors(outcome: Outcome, language: str) -> dict[str, list[dict[str, Any]]]:
    """Against the answers or the labels. With neither, the matches that are least sure."""
    links, truth, label = outcome.links, outcome.truth, outcome.links.label
    score, is_match = links.score, links.decision == MATCH
    if truth:
        firsts = np.flatnonzero(opens_group(links.left))
        missed = firsts[
            truth.with_partner[links.left[firsts]]
            & ~np.isin(links.left[firsts], links.left[is_match])
        ]
        found = {
            "wrong": np.flatnonzero(is_match & (truth.judge(links.left, links.right) == 0)),
            "missed": missed,
        }
    else:
        before = expit(links.pairs.log_odds)  # as if no label had decided the pair
        score, is_high = links.scale.score(before), before >= links.cutoffs.match
        found = {
            "wrong": np.flatnonzero((label == 0) & is_high),
            "missed": np.flatnonzero((label == 1) & ~is_high),
        }
        found["doubtful"] = np.flatnonzero(is_match & (label == UNLABELLED))
    errors = {}
    for kind, places in found.items():
        worst = places[
            np.argsort(score[places] * (-1 if kind == "wrong" else 1), kind="stable")[:_ERRORS]
        ]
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

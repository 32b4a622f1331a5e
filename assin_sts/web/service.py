"""The routes for programs."""

import heapq
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.matching.matcher import Matcher
from assin_sts.messages import Wording
from assin_sts.models import explanation
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import as_columns
from assin_sts.tables import Cell, ReadOptions, Table
from assin_sts.tables.json_lines import json_objects
from assin_sts.tables.table import as_cell
from assin_sts.web.guard import Guard
from assin_sts.web.limits import check_answer_size
from assin_sts.web.page import page_routes
from assin_sts.web.schemas import (
    MAX_TOP,
    Batch,
    Entailment,
    Health,
    Matches,
    Pair,
    Score,
    Scores,
    Tables,
    Verdict,
)
from assin_sts.web.work import while_wanted
from assin_sts.web.workspaces import Workspaces
from assin_sts.workflows import match as match_workflow
from assin_sts.workflows import score as score_workflow

_WORDING = Wording(lambda option: f'"{option.name}"')  # an option is a key of the request


def _table(name: str, rows: list[str] | list[dict[str, Any]]) -> Table:
    objects = [{"text": row} if isinstance(row, str) else row for row in rows]
    header = list({key: None for item in objects for key in item}) or ["text"]
    cells: list[list[Cell]] = [[as_cell(item.get(key)) for key in header] for item in objects]
    return Table(header, cells, Path(name), list(range(1, len(cells) + 1)))


def _refuse(_: Request, error: Exception) -> JSONResponse:
    """Answer bad input with one message, which never repeats the whole request."""
    message = _WORDING.say(error.message) if isinstance(error, AssinError) else ""
    if isinstance(error, RequestValidationError):
        found = max(
            error.errors(),
            key=lambda one: (one["type"] not in ("missing", "extra_forbidden"), len(one["loc"])),
        )
        place = [
            str(part)
            for part in found["loc"]
            if part not in ("Pair", "Batch") and "[" not in str(part)
        ]
        message = f"{'.'.join(place)}: {found['msg']}. Send JSON, as /openapi.json describes."
    return JSONResponse({"detail": message.encode("utf-8", "backslashreplace").decode()}, 422)


@dataclass(frozen=True)
class ServiceOptions:
    scorer: ModelHandle
    matching_model: ModelHandle | None  # None is the matcher
    job: Path | None
    max_answer: int  # MB
    fitted: match_workflow.Fitted | None = None  # for requests with no right table


def create_app(options: ServiceOptions, local: bool = True, token: str | None = None) -> FastAPI:
    handle = options.scorer
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="assin-sts", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, local=local, token=token)
    app.add_exception_handler(AssinError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.include_router(page_routes(handle, Workspaces(options.matching_model, options.job, local)))
    app.state.is_stopping = lambda: False

    @app.get("/health")
    async def health() -> Health:
        return Health(
            status="ok", version=__version__, mode=handle.model.mode, scale=handle.model.scale
        )

    @app.post("/score", response_model=Score | Verdict | Entailment | Scores)
    async def score(request: Request, body: Pair | Batch) -> Any:
        """One pair, or a list of them. In a list, a pair with an empty text gets null."""
        if isinstance(body, Pair):
            score_workflow.one_pair(body.text_a, body.text_b)
        pairs = [body] if isinstance(body, Pair) else body.pairs
        firsts, seconds = [pair.text_a for pair in pairs], [pair.text_b for pair in pairs]
        scored = await while_wanted(
            request,
            lambda: score_workflow.score_texts(
                firsts, seconds, score_workflow.ScoreOptions(handle)
            ),
        )
        columns = as_columns(scored)
        results = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        return results[0] if isinstance(body, Pair) else {"results": results}

    @app.post("/explain")
    def explain(body: Pair) -> explanation.EntailmentExplanation | explanation.Explanation:
        """Why two texts get their score."""
        return score_workflow.explain(body.text_a, body.text_b, score_workflow.ScoreOptions(handle))

    @app.post("/match", response_model=Matches)
    async def match(request: Request, body: Tables) -> Response:
        """A row for each candidate, as `assin-sts match` writes."""
        return await while_wanted(request, lambda: _match(body, options))

    return app


@cache
def _longest_rows(matcher: Matcher) -> list[dict[str, Any]]:
    rows = heapq.nlargest(MAX_TOP, matcher.right.rows, key=lambda row: len(str(row)))
    return [dict(zip(matcher.right.distinct_header(), row, strict=True)) for row in rows]


def _match(body: Tables, service: ServiceOptions) -> Response:
    given, left = (
        body.model_dump(exclude={"left", "right"}, exclude_unset=True),
        _table("left", body.left),
    )
    given["reading"] = ReadOptions(
        decimal=given.pop("decimal", None), date_order=given.pop("date_order", None)
    )
    if body.right:
        check_answer_size(body.left, body.right, body.top, service.max_answer)
        result = match_workflow.match(
            left,
            _table("right", body.right),
            match_workflow.MatchOptions(service.matching_model, **given),
        )
    elif service.fitted:
        top = given.get("top") or service.fitted.options.top or body.top
        check_answer_size(
            body.left, _longest_rows(service.fitted.matcher)[:top], top, service.max_answer
        )
        result = match_workflow.match(left, service.fitted, match_workflow.MatchOptions(**given))
    else:
        raise AssinError("right_table_missing")
    answer = {
        "rows": json_objects(result.table),
        "notices": [found.worded(_WORDING) for found in result.notices],
    }
    # The answer is ASCII, because a cell can hold a lone surrogate, which must come back unchanged.
    return Response(json.dumps(answer), media_type="application/json")

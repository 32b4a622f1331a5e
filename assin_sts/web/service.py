"""The routes for programs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.jobs import match as match_job
from assin_sts.jobs import score as score_job
from assin_sts.messages import Wording
from assin_sts.models import explanation
from assin_sts.models.handle import ModelHandle
from assin_sts.models.model import as_columns
from assin_sts.tables import Cell, Table
from assin_sts.tables.json_lines import json_objects
from assin_sts.tables.table import as_cell
from assin_sts.web.guard import Guard
from assin_sts.web.limits import check_answer_size
from assin_sts.web.page import page_routes
from assin_sts.web.schemas import Batch, Entailment, Health, Matches, Pair, Score, Scores, Tables, Verdict
from assin_sts.web.work import while_wanted
from assin_sts.web.workspaces import Workspaces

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
            error.errors(), key=lambda one: (one["type"] not in ("missing", "extra_forbidden"), len(one["loc"]))
        )
        place = [str(part) for part in found["loc"] if part not in ("Pair", "Batch") and "[" not in str(part)]
        message = f"{'.'.join(place)}: {found['msg']}. Send JSON, as /openapi.json describes."
    return JSONResponse({"detail": message.encode("utf-8", "backslashreplace").decode()}, 422)


@dataclass(frozen=True)
class ServiceOptions:
    scorer: ModelHandle
    matching_model: ModelHandle | None  # None is the matcher
    job: Path | None
    max_answer: int  # MB


def create_app(options: ServiceOptions, local: bool = True) -> FastAPI:
    handle = options.scorer
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="assin-sts", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, local=local)
    app.add_exception_handler(AssinError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.include_router(page_routes(handle, Workspaces(options.matching_model, options.job, local)))
    app.state.is_stopping = lambda: False

    @app.get("/health")
    async def health() -> Health:
        return Health(status="ok", version=__version__, mode=handle.model.mode, scale=handle.model.scale)

    @app.post("/score", response_model=Score | Verdict | Entailment | Scores)
    async def score(request: Request, body: Pair | Batch) -> Any:
        """One pair, or a list of them. In a list, a pair with an empty text gets null."""
        if isinstance(body, Pair):
            score_job.one_pair(body.text_a, body.text_b)
        pairs = [body] if isinstance(body, Pair) else body.pairs
        firsts, seconds = [pair.text_a for pair in pairs], [pair.text_b for pair in pairs]
        scored = await while_wanted(
            request, lambda: score_job.score_texts(firsts, seconds, score_job.ScoreOptions(handle))
        )
        columns = as_columns(scored.columns)
        results = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return results[0] if isinstance(body, Pair) else {"results": results}

    @app.post("/explain")
    def explain(body: Pair) -> explanation.EntailmentExplanation | explanation.Explanation:
        """Why two texts get their score."""
        return score_job.explain(body.text_a, body.text_b, score_job.ScoreOptions(handle))

    @app.post("/match", response_model=Matches)
    async def match(request: Request, body: Tables) -> Response:
        """A row for each candidate, as `assin-sts match` writes."""
        return await while_wanted(request, lambda: _match(body, options))

    return app


def _match(body: Tables, service: ServiceOptions) -> Response:
    check_answer_size(body.left, body.right, body.top, service.max_answer)
    options = match_job.MatchOptions(service.matching_model, **body.model_dump(exclude={"left", "right"}))
    result = match_job.match(_table("left", body.left), _table("right", body.right), options)
    answer = {"rows": json_objects(result.table), "notices": [found.worded(_WORDING) for found in result.notices]}
    # The answer is ASCII, because a cell can hold a lone surrogate, which must come back unchanged.
    return Response(json.dumps(answer), media_type="application/json")

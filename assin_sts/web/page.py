"""The page, and the routes that serve it alone. They are not public, so OpenAPI leaves them out."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response, UploadFile
from fastapi.responses import FileResponse

from assin_sts.errors import AssinError
from assin_sts.jobs import score as score_job
from assin_sts.jobs.match import MatchResult
from assin_sts.jobs.outputs import match_output
from assin_sts.messages import Message, Wording
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.watching import Watch
from assin_sts.tables import write_table
from assin_sts.tables.table import for_spreadsheet
from assin_sts.web.preview import described, preview
from assin_sts.web.review import Review
from assin_sts.web.schemas import PageMarks, PageOptions, Pair
from assin_sts.web.wording import page_wording
from assin_sts.web.work import while_wanted
from assin_sts.web.workspace import Workspace
from assin_sts.web.workspaces import Workspaces

_STATIC = Path(__file__).with_name("static")
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
Group = Literal["review", "match", "none", "marked"]


def _language(request: Request) -> str:
    return "pt" if request.query_params.get("language") == "pt" else "en"


def _summary(review: Review, wording: Wording) -> dict[str, Any]:
    return {
        "token": review.token,
        "tally": review.tally(),
        "precision": review.outcome.estimated_precision,
        "plot": review.plot(),
        "headers": [review.tables[0].header, review.tables[-1].header],
        "compared": described(review.result.compared),
        "notices": [found.worded(wording) for found in review.notices],
    }


def _download(workspace: Workspace, file_format: str, merged: bool, language: str) -> Response:
    review = workspace.current()
    result = (review if review.changes == workspace.job.changes() else workspace.run()).result
    if isinstance(result, MatchResult):
        table = match_output(result, f".{file_format}", language)
    else:
        table = result.merged() if merged else result.source.with_columns(result.columns(language))
    with TemporaryDirectory() as folder:
        write_table(for_spreadsheet(table), path := Path(folder, f"result.{file_format}"))
        return Response(path.read_bytes(), media_type="application/octet-stream")


def page_routes(scorer: ModelHandle, workspaces: Workspaces) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    async def answer(
        request: Request, job: str | None, work: Callable[[Any, Wording], Any], watch: Watch | None = None
    ) -> Response:
        """Run `work` with the job's workspace, and word any error for the page."""

        def worded() -> Response:
            wording = page_wording(_language(request), {})
            try:
                workspace = workspaces.get(job) if job else None
                wording = page_wording(_language(request), workspace.file_names() if workspace else {})
                result, status = work(workspace, wording), 200
            except AssinError as error:
                result, status = {"detail": wording.say(error.message)}, 422
            except OSError as error:
                result, status = {"detail": wording.say(Message("file_error", cause=error.strerror))}, 500
            # The answer is ASCII, because a cell can hold a lone surrogate.
            return (
                result
                if isinstance(result, Response)
                else Response(json.dumps(result), status, media_type="application/json")
            )

        return await while_wanted(request, worded, watch)

    @router.get("/")
    @router.get("/static/{name}")
    async def static(name: str = "index.html") -> FileResponse:
        if name not in {path.name for path in _STATIC.iterdir()}:
            raise HTTPException(404)
        return FileResponse(
            _STATIC / name, headers=_POLICY, media_type="text/javascript" if name[-3:] == ".js" else None
        )

    @router.post("/page/explain")
    async def explain(request: Request, pair: Pair) -> Response:
        options = score_job.ScoreOptions(scorer)
        return await answer(request, None, lambda *_: asdict(score_job.explain(pair.text_a, pair.text_b, options)))

    @router.get("/page/jobs")
    async def jobs(request: Request) -> Response:
        return await answer(request, None, lambda *_: workspaces.listing())

    @router.post("/page/jobs")
    async def create(request: Request, kind: Literal["match", "dedupe"]) -> Response:
        return await answer(request, None, lambda *_: workspaces.create(kind))

    @router.delete("/page/jobs/{job}")
    async def delete(request: Request, job: str) -> Response:
        return await answer(request, None, lambda *_: workspaces.delete(job))

    @router.get("/page/jobs/{job}")
    async def state(request: Request, job: str) -> Response:
        def work(workspace: Workspace, _: Wording) -> dict[str, Any]:
            about = {"kind": workspace.kind, "usesMatcher": workspace.uses_matcher, "ran": workspace.job.setting("ran")}
            return about | {"options": workspace.job.options()}

        return await answer(request, job, work)

    @router.put("/page/jobs/{job}/tables/{side}")
    async def upload(request: Request, job: str, side: Literal["left", "right"], file: UploadFile) -> Response:
        return await answer(
            request, job, lambda workspace, _: workspace.save_table(side, file.filename or "", file.file)
        )

    @router.post("/page/jobs/{job}/preview")
    async def show_tables(request: Request, job: str, options: PageOptions) -> Response:
        return await answer(request, job, lambda workspace, wording: preview(workspace, options.given(), wording))

    watches: dict[str, Watch] = {}

    @router.post("/page/jobs/{job}/run")
    async def run(request: Request, job: str, options: PageOptions | None = None) -> Response:
        """With no options, give the last result."""

        def work(workspace: Workspace, wording: Wording) -> dict[str, Any]:
            return _summary(workspace.run_with(options.given()) if options else workspace.current(), wording)

        try:
            return await answer(
                request, job, work, watches.setdefault(job + request.query_params.get("tab", ""), Watch())
            )
        finally:
            watches.pop(job + request.query_params.get("tab", ""), None)

    @router.get("/page/jobs/{job}/progress")
    async def progress(job: str, tab: str = "") -> dict[str, Any]:
        return asdict(watches.get(job + tab) or Watch())

    @router.get("/page/jobs/{job}/rows")
    async def rows(request: Request, job: str, token: str, group: Group) -> Response:
        return await answer(request, job, lambda workspace, _: workspace.current(token).rows(group))

    @router.get("/page/jobs/{job}/rows/{row}")
    async def card(request: Request, job: str, token: str, row: int) -> Response:
        return await answer(
            request, job, lambda workspace, wording: workspace.current(token).card(row, wording.language)
        )

    @router.post("/page/jobs/{job}/marks")
    async def mark(request: Request, job: str, marks: PageMarks) -> Response:
        return await answer(request, job, lambda workspace, _: workspace.mark(marks.token, marks.changes).tally())

    @router.get("/page/jobs/{job}/download")
    async def download(
        request: Request, job: str, format: Literal["xlsx", "csv", "parquet", "jsonl"], merged: bool = False
    ) -> Response:
        return await answer(
            request, job, lambda workspace, wording: _download(workspace, format, merged, wording.language)
        )

    return router

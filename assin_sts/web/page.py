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
from assin_sts.matching.output.report import report_page
from assin_sts.messages import Message, Wording
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.watching import Watch
from assin_sts.tables import write_chunks
from assin_sts.tables.table import for_spreadsheet
from assin_sts.web import cards
from assin_sts.web.preview import preview
from assin_sts.web.review import Group, Review
from assin_sts.web.schemas import PageAction, PageName, PageOptions, Pair
from assin_sts.web.wording import page_wording
from assin_sts.web.work import while_wanted
from assin_sts.web.workspace import Workspace, job_name
from assin_sts.web.workspaces import Workspaces
from assin_sts.workflows import score as score_workflow
from assin_sts.workflows.match import MatchResult
from assin_sts.workflows.outputs import dedupe_output, match_output

_STATIC = Path(__file__).with_name("static")
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
Format = Literal["xlsx", "csv", "parquet", "jsonl", "html"]


def _language(request: Request) -> str:
    return "pt" if request.query_params.get("language") == "pt" else "en"


def _download(review: Review, file_format: str, merged: bool, language: str) -> Response:
    if file_format == "html":
        return Response(
            report_page(review.outcome, language).encode(errors="backslashreplace"),
            media_type="application/octet-stream",
        )
    if isinstance(result := review.result, MatchResult):
        chunks = match_output(result.outcome, f".{file_format}", language)
    else:
        chunks = [dedupe_output(result, f".{file_format}", merged, language)]
    with TemporaryDirectory() as folder:
        write_chunks(map(for_spreadsheet, chunks), path := Path(folder, f"result.{file_format}"))
        return Response(path.read_bytes(), media_type="application/octet-stream")


def page_routes(scorer: ModelHandle, workspaces: Workspaces) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    async def answer(
        request: Request,
        job: str | None,
        work: Callable[[Any, Wording], Any],
        watch: Watch | None = None,
    ) -> Response:
        """Run `work` with the job's workspace, and word any error for the page."""

        def worded() -> Response:
            wording = page_wording(_language(request), {})
            try:
                workspace = workspaces.get(job) if job else None
                wording = page_wording(
                    _language(request), workspace.uploads.names() if workspace else {}
                )
                result, status = work(workspace, wording), 200
            except AssinError as error:
                result, status = {"detail": wording.say(error.message)}, 422
            except OSError as error:
                result, status = (
                    {"detail": wording.say(Message("file_error", cause=error.strerror))},
                    500,
                )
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
            _STATIC / name,
            headers=_POLICY,
            media_type="text/javascript" if name[-3:] == ".js" else None,
        )

    @router.post("/page/explain")
    async def explain(request: Request, pair: Pair) -> Response:
        options = score_workflow.ScoreOptions(scorer)
        return await answer(
            request,
            None,
            lambda *_: asdict(score_workflow.explain(pair.text_a, pair.text_b, options)),
        )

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
            about = {
                "kind": workspace.kind,
                "usesMatcher": workspace.uses_matcher,
                "ran": workspace.job.setting("ran"),
            }
            return about | {
                "options": workspace.options(),
                "name": job_name(workspace.job),
                "files": {slot: file["name"] for slot, file in workspace.uploads.files().items()},
            }

        return await answer(request, job, work)

    @router.put("/page/jobs/{job}/name")
    async def rename(request: Request, job: str, body: PageName) -> Response:
        return await answer(
            request, job, lambda workspace, _: workspace.job.keep_settings(name=body.name.strip())
        )

    @router.put("/page/jobs/{job}/tables/{side}")
    async def upload(
        request: Request,
        job: str,
        side: Literal["left", "right", "examples"],
        file: UploadFile,
        add: bool = False,
    ) -> Response:
        def work(workspace: Workspace, _: Wording) -> None:
            workspace.uploads.save(side, file.filename or "", file.file, workspace.options(), add)

        return await answer(request, job, work)

    @router.delete("/page/jobs/{job}/tables/examples")
    async def forget_examples(request: Request, job: str, name: str) -> Response:
        return await answer(request, job, lambda workspace, _: workspace.forget_examples(name))

    @router.post("/page/jobs/{job}/preview")
    async def show_tables(request: Request, job: str, options: PageOptions) -> Response:
        def work(workspace: Workspace, wording: Wording) -> dict[str, Any]:
            shown = preview(
                workspace.uploads, workspace.sides, workspace.uses_matcher, options.given(), wording
            )
            return shown | {"examples": workspace.sources()}

        return await answer(request, job, work)

    watches: dict[str, Watch] = {}

    @router.post("/page/jobs/{job}/run")
    async def run(request: Request, job: str, options: PageOptions | None = None) -> Response:
        """With no options, give the last result."""

        def work(workspace: Workspace, wording: Wording) -> dict[str, Any]:
            return (
                workspace.run_with(options.given()) if options else workspace.current()
            ).summary(wording)

        # A run that was cancelled may still be ending, so each has a watch of its own.
        key = job + request.query_params.get("tab", "")
        watch = watches[key] = Watch()
        try:
            return await answer(request, job, work, watch)
        finally:
            if watches.get(key) is watch:
                del watches[key]

    @router.get("/page/jobs/{job}/progress")
    async def progress(job: str, tab: str = "") -> dict[str, Any]:
        return asdict(watches.get(job + tab) or Watch())

    async def about_result(
        request: Request, job: str, version: str, work: Callable[[Review, str], Any]
    ) -> Response:
        return await answer(
            request,
            job,
            lambda workspace, wording: work(workspace.current(version), wording.language),
        )

    @router.get("/page/jobs/{job}/rows")
    async def rows(
        request: Request, job: str, version: str, group: Group, search: str = "", order: str = ""
    ) -> Response:
        return await about_result(
            request, job, version, lambda review, _: review.rows(group, search, order)
        )

    @router.post("/page/jobs/{job}/lines")
    async def lines(request: Request, job: str, version: str, rows: list[int]) -> Response:
        return await about_result(
            request, job, version, lambda review, _: [cards.line(review, row) for row in rows[:200]]
        )

    @router.get("/page/jobs/{job}/rows/{row}")
    async def card(request: Request, job: str, version: str, row: int) -> Response:
        return await about_result(
            request, job, version, lambda review, language: cards.card(review, row, language)
        )

    @router.get("/page/jobs/{job}/find")
    async def find(request: Request, job: str, version: str, search: str) -> Response:
        return await about_result(
            request,
            job,
            version,
            lambda review, language: cards.found_rows(review, search, language),
        )

    @router.post("/page/jobs/{job}/labels")
    async def label(request: Request, job: str, action: PageAction) -> Response:
        def work(workspace: Workspace, wording: Wording) -> dict[str, Any]:
            review, changes = workspace.act(action)
            return {"summary": review.summary(wording), "changes": changes}

        return await answer(request, job, work)

    @router.get("/page/jobs/{job}/download")
    async def download(
        request: Request, job: str, version: str, format: Format, merged: bool = False
    ) -> Response:
        return await about_result(
            request,
            job,
            version,
            lambda review, language: _download(review, format, merged, language),
        )

    return router

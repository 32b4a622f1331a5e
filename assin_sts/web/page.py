"""The page, and the routes that serve it alone. They are not public, so OpenAPI leaves them out."""

import secrets
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from fastapi.responses import FileResponse

from assin_sts.errors import AssinError
from assin_sts.jobs import match as job
from assin_sts.jobs.columns import open_table
from assin_sts.messages import Wording
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.notices import collected, muted
from assin_sts.tables import ReadOptions, Table, write_table
from assin_sts.web.schemas import MAX_ROWS, Review

_STATIC = Path(__file__).with_name("static")
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_KEPT = 20  # results that can still be downloaded
_SHOWN = ("left_row", "right_row", "score", "decision", "text_a", "text_b")
Field = Annotated[str, Form()]


def _saved(upload: UploadFile, stem: Path) -> Path:
    """Copy an upload under a name of ours. Only its extension is kept, because that can decide the format."""
    suffix = Path(upload.filename or "").suffix[:10]
    path = stem.with_suffix(suffix if suffix[1:].isalnum() else "")
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


def _within_limit(table: Table) -> Table:
    if len(table.rows) > MAX_ROWS:
        raise AssinError("page_row_limit", path=table.path, limit=MAX_ROWS)
    return table


def page_routes(handle: ModelHandle) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    results: dict[str, Table] = {}

    @router.get("/")
    @router.get("/static/{name}")
    async def static(name: str = "index.html") -> FileResponse:
        if name not in {path.name for path in _STATIC.iterdir()}:
            raise HTTPException(404)
        return FileResponse(
            _STATIC / name, headers=_POLICY, media_type="text/javascript" if name[-3:] == ".js" else None
        )

    @router.post("/page/match")
    def match(
        left: UploadFile,
        right: UploadFile,
        left_columns: Field = "",
        right_columns: Field = "",
        left_sheet: Field = "",
        right_sheet: Field = "",
        require_equal: Field = "",
        ignore_words: Field = "",
        one_to_one: Annotated[bool, Form()] = False,
    ) -> dict[str, Any]:
        options = job.MatchOptions(
            handle, left_columns, right_columns, require_equal, ignore_words, one_to_one=one_to_one
        )
        with TemporaryDirectory() as folder, muted(), collected() as notices:
            paths = _saved(left, Path(folder, "left")), _saved(right, Path(folder, "right"))
            names = {
                str(path): Path(upload.filename or "table").name
                for path, upload in zip(paths, (left, right), strict=True)
            }
            wording = Wording(
                lambda option: f"the option '{option.name.replace('_', ' ')}'",
                path=lambda path: names.get(str(path), str(path)),
            )
            try:
                first = open_table(paths[0], ReadOptions(sheet=left_sheet or None), [left_columns, require_equal])
                second = open_table(
                    paths[1], ReadOptions(sheet=right_sheet or None), [right_columns, require_equal], side=1
                )
                result = job.match(_within_limit(first), _within_limit(second), options)
            except AssinError as error:
                raise HTTPException(422, wording.say(error.message)) from None
        results[key := secrets.token_urlsafe()] = table = result.table
        for old in list(results)[:-_KEPT]:
            results.pop(old, None)
        places = {name: table.header.index(name) for name in _SHOWN}
        rows = [{name: row[place] for name, place in places.items()} for row in table.rows]
        worded = [found.worded(wording) for found in notices if found.message.code != "match_tally"]
        return {"key": key, "rows": rows, "tally": result.tally, "notices": worded}

    @router.post("/page/download/{key}")
    def download(key: str, review: Review) -> Response:
        if (table := results.get(key)) is None:
            raise HTTPException(404, "The service no longer holds this result. Match the tables again.")
        place = table.header.index("reviewed")
        rows = [[*row[:place], review.reviewed.get(i, ""), *row[place + 1 :]] for i, row in enumerate(table.rows)]
        with TemporaryDirectory() as folder:
            write_table(replace(table, rows=rows), path := Path(folder, f"matches.{review.format}"))
            return Response(path.read_bytes(), media_type="application/octet-stream")

    return router

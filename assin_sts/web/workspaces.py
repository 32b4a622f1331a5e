"""The jobs that the page can open: those that it made, and the one that `serve --job` names."""

import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.matching.labels.job_folder import DATABASE, JobFolder
from assin_sts.models.handle import ModelHandle
from assin_sts.resources.home import jobs_home
from assin_sts.web.workspace import Workspace, job_name

SHARED = "shared"
_IN_MEMORY = 4  # jobs whose last result is kept; any other is run again when it is opened


class Workspaces:
    def __init__(self, model: ModelHandle | None, shared: Path | None, local: bool) -> None:
        """Unless the service is `local`, a job is listed to no one, and only its random id opens
        it.
        """
        self._model, self._shared, self._local = model, shared and JobFolder(shared).folder, local
        self._open: dict[str, Workspace] = {}
        self._lock = Lock()

    def _folder(self, name: str) -> Path:
        folder = (
            self._shared
            if name == SHARED
            else jobs_home() / name
            if re.fullmatch("[0-9a-f]{32}", name)
            else None
        )
        if not folder or not (folder / DATABASE).is_file():
            raise AssinError("page_job_missing")
        return folder

    def get(self, name: str) -> Workspace:
        with self._lock:
            folder = self._folder(name)
            workspace = self._open.pop(name, None) or Workspace(
                folder, JobFolder(folder).setting("kind", "match"), self._model
            )
            self._open[name] = workspace
            for old in list(self._open)[:-_IN_MEMORY]:
                del self._open[old]
            return workspace

    def create(self, kind: str) -> str:
        """The job that `--job` names is the new one only while nothing has used it."""
        is_shared = self._shared and not JobFolder(self._shared).setting("kind")
        name = SHARED if is_shared else secrets.token_hex(16)
        JobFolder(self._shared if is_shared and self._shared else jobs_home() / name).keep_settings(
            kind=kind
        )
        self._open.pop(name, None)
        return name

    def delete(self, name: str) -> None:
        """The folder that `--job` names is the user's own, so it stays."""
        if name != SHARED:
            shutil.rmtree(self._folder(name))
            self._open.pop(name, None)

    def listing(self) -> list[dict[str, Any]]:
        """The latest first.

        The job that `--job` names leads, and has no kind until it gets a table.
        """
        own = (
            sorted(jobs_home().glob(f"*/{DATABASE}"), key=lambda path: -path.stat().st_mtime)
            if self._local
            else []
        )
        jobs = []
        for name in [SHARED] * bool(self._shared) + [path.parent.name for path in own]:
            with suppress(AssinError):  # one damaged job must not hide the others
                job = JobFolder(folder := self._folder(name))
                about = {"name": job_name(job), "changed": (folder / DATABASE).stat().st_mtime}
                if (kind := job.setting("kind")) or name == SHARED:
                    jobs.append({"id": name, "kind": kind, **about})
        return jobs

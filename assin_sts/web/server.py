"""Run the service."""

import socket
from contextlib import suppress

import uvicorn

from assin_sts.errors import AssinError
from assin_sts.jobs.score import ScoreOptions, score_texts
from assin_sts.models.handle import ModelHandle
from assin_sts.runtime.notices import notice, warn
from assin_sts.web.guard import is_loopback
from assin_sts.web.service import create_app


def run(handle: ModelHandle, host: str, port: int) -> None:
    score_texts(
        ["um teste"], ["outro texto"], ScoreOptions(handle)
    )  # any download or failure comes now, and not in a request
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise AssinError("cannot_listen", host=host, port=port, cause=error.strerror) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not is_loopback(host):
        warn("service_is_open")
    notice("serving", host=f"[{host}]" if ":" in host else host, port=listener.getsockname()[1])
    config = uvicorn.Config(create_app(handle, is_loopback(host)), log_level="warning", timeout_keep_alive=75)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

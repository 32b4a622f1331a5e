"""Run the service."""

import secrets
import socket
from contextlib import suppress
from urllib.parse import urlencode

import uvicorn

from assin_sts.errors import AssinError
from assin_sts.runtime.notices import notice, warn
from assin_sts.web.guard import is_loopback
from assin_sts.web.service import ServiceOptions, create_app
from assin_sts.workflows.score import ScoreOptions, score_texts


def run(options: ServiceOptions, host: str, port: int, token: str | None = None) -> None:
    """On any address but loopback, every route needs a token. It is random if none is given."""
    if not token and not is_loopback(host):
        token = secrets.token_hex(24)
    try:  # any download or failure comes now, and not in a request
        score_texts(["um teste"], ["outro texto"], ScoreOptions(options.scorer))
    except AssinError as error:
        if options.matching_model:
            raise
        warn("serving_without_encoder", cause=error.message)
    if options.fitted:  # what a first request would prepare
        options.fitted.matcher.score(
            options.fitted.matcher.sample.take([0][: len(options.fitted.matcher.sample.rows)]),
            options.fitted.options.settings,
        )
    app = create_app(options, is_loopback(host), token)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise AssinError("cannot_listen", host=host, port=port, cause=error.strerror) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    query = f"/?{urlencode({'token': token})}" if token else ""
    notice(
        "serving",
        host=f"[{host}]" if ":" in host else host,
        port=listener.getsockname()[1],
        query=query,
    )
    server = uvicorn.Server(
        uvicorn.Config(
            app, log_level="warning", timeout_keep_alive=75, timeout_graceful_shutdown=30
        )
    )
    app.state.is_stopping = lambda: server.should_exit
    with listener, suppress(KeyboardInterrupt):
        server.run([listener])

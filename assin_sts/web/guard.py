"""What a request must meet before any route sees it: its token, its size, and where it
comes from.
"""

import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assin_sts.web.limits import MAX_TOKENS, has_too_many_tokens
from assin_sts.web.schemas import MAX_PAIRS

MAX_REQUEST = 64 << 20
_TOO_LARGE = (
    f"The request is over the limit of {MAX_REQUEST >> 20} MB. Split it, or use the command line."
)
_TOO_MANY = (
    f"The request has too many items. Send {MAX_PAIRS:,} pairs or 3 million cells "
    "at most, or use the command line."
)
_NEEDS_TOKEN = (
    "This service needs its token. Open the address that it printed when it started, "
    "or send the header `Authorization: Bearer TOKEN`."
)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _hostname(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{address}").hostname or ""
    return ""


def _cookie_name(request: HTTPConnection) -> str:
    """A browser sends a cookie to every port of a host, so each service has a name of its own."""
    return f"assin-sts-{request.scope['server'][1]}"


class Guard:
    def __init__(self, app: ASGIApp, local: bool, token: str | None) -> None:
        self._app = app
        self._local = local
        self._token = token

    def _is_token(self, given: str) -> bool:
        return bool(self._token) and secrets.compare_digest(
            given.encode(), str(self._token).encode()
        )

    def _has_token(self, request: HTTPConnection) -> bool:
        given = [
            request.query_params.get("token", ""),
            request.headers.get("authorization", "").partition(" ")[2],
            unquote(request.cookies.get(_cookie_name(request), "")),
        ]
        return any(map(self._is_token, given))

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        if self._token and not self._has_token(request):
            return 401, _NEEDS_TOKEN
        headers = request.headers
        host, length = headers.get("host", ""), headers.get("content-length", "")
        # Any page that the user visits can send requests to this machine, or point its own name at
        # it.
        if self._local and not is_loopback(_hostname(host)):
            return (
                403,
                "This service answers as localhost alone. To reach it by "
                "another name, start it with --host.",
            )
        if headers.get("origin", f"//{host}").partition("//")[2] != host:
            return (
                403,
                "A page on another site may not call this service. Use the service's own page.",
            )
        return (413, _TOO_LARGE) if length.isdecimal() and int(length) > MAX_REQUEST else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, body, limit = 0, bytearray(), MAX_TOKENS.get(scope.get("path", ""))

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_REQUEST:  # a chunked request does not say its size first
                raise HTTPException(413, _TOO_LARGE)
            if limit:
                body.extend(message.get("body", b""))
                if not message.get("more_body") and has_too_many_tokens(body, limit):
                    raise HTTPException(422, _TOO_MANY)
            return message

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{_cookie_name(request)}={quote(str(self._token), safe='')}"
                MutableHeaders(scope=message).append(
                    "Set-Cookie", f"{cookie}; HttpOnly; SameSite=Lax"
                )
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(request := HTTPConnection(scope)):
            status, detail = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
            await JSONResponse({"detail": detail}, status, challenge)(scope, receive, send)
        else:
            opens_page = scope["path"] == "/" and self._is_token(
                request.query_params.get("token", "")
            )
            await self._app(scope, counted, with_cookie if opens_page else send)

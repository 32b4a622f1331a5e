"""What a request must meet before any route sees it: its size, and where it comes from."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assin_sts.web.limits import MAX_TOKENS, has_too_many_tokens
from assin_sts.web.schemas import MAX_PAIRS

MAX_REQUEST = 64 << 20
_TOO_LARGE = f"The request is over the limit of {MAX_REQUEST >> 20} MB. Split it, or use the command line."
_TOO_MANY = (
    f"The request has too many items. Send {MAX_PAIRS:,} pairs or 3 million cells at most, or use the command line."
)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _hostname(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{address}").hostname or ""
    return ""


class Guard:
    def __init__(self, app: ASGIApp, local: bool) -> None:
        self._app, self._local = app, local

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host, length = headers.get("host", ""), headers.get("content-length", "")
        # Any page that the user visits can send requests to this machine, or point its own name at it.
        if self._local and not is_loopback(_hostname(host)):
            return 403, "This service answers as localhost alone. To reach it by another name, start it with --host."
        if headers.get("origin", f"//{host}").partition("//")[2] != host:
            return 403, "A page on another site may not call this service. Use the service's own page."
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

        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        else:
            await self._app(scope, counted, send)

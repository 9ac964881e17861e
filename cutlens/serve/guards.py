"""What every request must pass, and what every response carries."""

import ipaddress
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def guard(
    request: Request, call_next: Callable[[Request], Awaitable[Response]], *, is_local: bool
) -> Response:
    """Any site open in the same browser can aim a request at this port. Those are refused."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if is_local and not _names_this_machine(host):
        response: Response = JSONResponse({"detail": "Use localhost or 127.0.0.1"}, 403)
    elif origin is not None and origin.partition("://")[2] != host:
        response = JSONResponse({"detail": "Other sites' pages may not call this one"}, 403)
    else:
        response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


def _names_this_machine(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False

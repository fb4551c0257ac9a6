"""Who may talk to the server: the holder of the token, from the page itself, by a loopback name.

The token travels in the address and never in a cookie, which a browser would send to every port of the host.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
#: Bytes. A lasso round every sounding that is shown takes a twentieth of this.
_LONGEST_REQUEST = 32_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under "no-referrer" a browser may give the page's own origin as null.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Lets through `/?token=TOKEN` and what lies under `/TOKEN/`."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        answer = PlainTextResponse(refusal, 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
        # A foreign name that resolves to this computer is how a web site would get round the origin check.
        if host not in self._hosts:
            return "Leadline answers only at the address that it printed."
        own = f"http://{host}"
        if any(origin != own for origin in headers.getlist("origin")):
            return "Leadline answers only its own page."
        if headers.get("upgrade", "").lower() == "websocket":
            return "Leadline has no WebSocket."
        first = scope["path"].removeprefix("/").partition("/")[0]
        token = first or QueryParams(scope["query_string"]).get("token", "")
        if not compare_digest(token.encode(errors="replace"), self._token):
            return "Open the whole address that 'leadline review' printed, with its token."
        if "transfer-encoding" in headers or int(length) > _LONGEST_REQUEST:
            return f"A request must state its length, which is at most {_LONGEST_REQUEST:,} bytes."
        return None

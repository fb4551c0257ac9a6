"""Every address that the server answers. None names a file: the page's own are read once, at the start."""

import json
from collections.abc import Callable
from importlib.resources import files
from pathlib import PurePath

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from leadline.model.errors import LeadlineError, OptionError
from leadline.web import deciding, evidence, products
from leadline.web.desk import Desk
from leadline.web.wire import Fields

Answer = Callable[[Desk, Fields], Response]

_GET: dict[str, Answer] = {
    "/api/survey": products.survey,
    "/api/reviewer": products.reviewer,
    "/api/queue": deciding.queue,
    "/api/soundings": evidence.soundings,
    "/api/sightings": evidence.sightings,
    "/api/lines": evidence.lines,
    "/api/waterfall": evidence.waterfall,
    "/api/swath": evidence.swath,
    "/api/passes": evidence.passes,
    "/api/measure": evidence.measure,
    "/api/tracks": evidence.tracks,
    "/api/spot": evidence.spot,
    "/api/range": evidence.colour_range,
    "/tiles/{layer}/{level}/{row}/{column}": evidence.tile,
    "/report.html": products.report,
    "/contacts.{extension}": products.contacts,
}
_POST: dict[str, Answer] = {
    "/api/decide": deciding.decide,
    "/api/edit": deciding.edit,
    "/api/remeasure": deciding.remeasure,
    "/api/add": deciding.add,
    "/api/undo": deciding.undo,
    "/api/publish": products.publish,
    "/api/ranking": products.ranking,
}
#: Not the system's table, which on Windows may call a script plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def application(desk: Desk, token: str) -> Starlette:
    page = files("leadline.web") / "page"
    index = (page / "index.html").read_bytes().replace(b"$token", token.encode())
    routes = [
        *(_route(desk, "GET", *row) for row in _GET.items()),
        *(_route(desk, "POST", *row) for row in _POST.items()),
        *(
            _fixed(f"/page/{file.name}", file.read_bytes(), media_type)
            for file in page.iterdir()
            if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
        ),
    ]
    return Starlette(routes=[_fixed("/", index, "text/html"), Mount(f"/{token}", routes=routes)])


def _fixed(path: str, content: bytes, media_type: str) -> Route:
    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(path, endpoint)


def _route(desk: Desk, method: str, path: str, answer: Answer) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            given = _content(await request.body()) if method == "POST" else request.query_params
            return await run_in_threadpool(answer, desk, Fields({**given, **request.path_params}))
        except LeadlineError as error:
            return _refusal(str(error), 400 if isinstance(error, OptionError) else 409)
        except OSError as error:
            return _refusal(f"{error.filename or desk.folder}: {error.strerror or error}", 409)

    return Route(path, endpoint, methods=[method])


def _content(body: bytes) -> dict[str, object]:
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise OptionError("the request must be a JSON object")
    return content


def _refusal(message: str, status: int) -> Response:
    # A file's name need not be valid Unicode.
    return PlainTextResponse(message.encode(errors="replace"), status)

"""The playground's server. It answers only its own page, on this machine.

Every address starts with a secret, which keeps out other users of the machine. A page from
elsewhere is refused by its Origin, or by its Host if it has pointed its own name at loopback.
"""

import html
import json
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from nandnet.draw.page import around_live_network
from nandnet.playground.jobs import Job, Setup, Version
from nandnet.playground.workers import Workers
from nandnet.support.errors import NandnetError
from nandnet.support.files import cause, read_text

_HERE = Path(__file__).parent
_EXAMPLES = next(filter(Path.is_dir, (_HERE / "examples", _HERE.parents[2] / "examples")))
"""The wheel has its own copy of a clone's folder."""
_MOST_BYTES_SHOWN = 200_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; connect-src 'self'; img-src data:;"
    " style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def serve(setup: Setup, port: int, announce: Callable[[str], object]) -> None:
    """Run until interrupted. `announce` gets the address. Port 0 is any that is free."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = cause(error).partition(" (")[0]
        hint = "leave out --port to get a free one"
        raise NandnetError(f"cannot listen on port {port}: {reason}", hint=hint) from None
    secret = secrets.token_urlsafe(16)
    with listener, closing(Workers(setup)) as workers:
        app = _guarded(_application(setup, workers), secret)
        config = uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=1)
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/")
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, secret: str) -> ASGIApp:
    def allows(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, given = headers.get("host", ""), scope["path"].removeprefix("/").partition("/")[0]
        return (
            bool(re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host))
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(given.encode(), secret.encode())
        )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = PlainTextResponse("Open the address that `nandnet play` printed.", 403)
        is_welcome = scope["type"] == "lifespan" or allows(scope)
        await (app if is_welcome else refusal)(scope, receive, send)

    return guard


def _application(setup: Setup, workers: Workers) -> Starlette:
    def page(_: Request) -> Response:
        return HTMLResponse(_document(setup), headers=_HEADERS)

    def followed(request: Request) -> Response:
        """The text comes only with a stamp that is new to the browser."""
        stamp = _stamp({*setup.files, *setup.files_read})
        is_new = stamp != request.query_params.get("stamp")
        return JSONResponse({"stamp": stamp, "text": _text_of(setup)} if is_new else None)

    async def job(request: Request) -> Response:
        try:
            body = await request.json()
            asked = Job(Version(**body.pop("version")), **body)
        except (ValueError, TypeError, KeyError, AttributeError):
            return PlainTextResponse("This is not a job.", 400)
        return StreamingResponse(workers.replies(asked), media_type="application/x-ndjson")

    return Starlette(
        routes=[
            Route("/{secret}/", page),
            Route("/{secret}/followed", followed),
            Route("/{secret}/job", job, methods=["POST"]),
        ]
    )


def _document(setup: Setup) -> str:
    def asset(name: str) -> str:
        return (_HERE / "web" / name).read_text(encoding="utf-8")

    start = {
        "followed": ", ".join(file.name for file in setup.files),
        "text": setup.text,
        "options": setup.options,
        "examples": {path.stem: _example(path) for path in sorted(_EXAMPLES.glob("*.bool"))},
    }
    return around_live_network(
        asset("playground.html"),
        "\n".join(map(asset, ("editor.js", "requests.js", "playground.js"))),
        own_styles=asset("playground.css"),
        start=html.escape(json.dumps(start)),
    )


def _example(path: Path) -> str:
    """What it imports is written out, since the editor's text imports from the user's folder."""
    return re.sub(
        r'(?m)^import "(.*)"\n', lambda found: _example(path.with_name(found[1])), read_text(path)
    )


def _stamp(paths: set[Path]) -> str:
    states = []
    for path in sorted({path.resolve() for path in paths}):
        with suppress(OSError):  # An editor may remove a file for a moment as it saves.
            status = path.stat()
            states.append((status.st_mtime_ns, status.st_size, status.st_ino))
    return f"{hash(tuple(states)):x}"


def _text_of(setup: Setup) -> str:
    """Nothing, if the file is long or is not text."""
    with suppress(NandnetError, IndexError):
        return read_text(setup.files[0], _MOST_BYTES_SHOWN)
    return ""

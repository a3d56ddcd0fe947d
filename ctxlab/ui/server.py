"""What the server adds to Streamlit's: a content policy, and compressed scripts."""

import gc
import gzip
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from mimetypes import guess_type
from pathlib import Path
from threading import Lock

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: Whatever a page is made to show, the browser then asks no other host for anything.
CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'"
)
_COMPRESSING = Lock()


def content_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_header(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = CONTENT_POLICY
            await send(message)

        await app(scope, receive, with_header if scope["type"] == "http" else send)

    return guarded


def compressed_scripts(app: ASGIApp) -> ASGIApp:
    """Each is compressed once. Starlette's middleware would do it again for every learner in the room."""
    folder = Path(st.__file__).parent / "static" / "static"
    scripts = {
        file.relative_to(folder).as_posix(): file for kind in ("js", "css") for file in folder.glob(f"*/*.{kind}")
    }

    async def serving(scope: Scope, receive: Receive, send: Send) -> None:
        file = scripts.get(scope["path"].rpartition("/static/")[2]) if scope["type"] == "http" else None
        if not file or "gzip" not in Headers(scope=scope).get("accept-encoding", ""):
            await app(scope, receive, send)
            return
        # Their names hold a hash of their content.
        headers = {
            "Content-Encoding": "gzip",
            "Cache-Control": "max-age=31536000, immutable",
            "Vary": "Accept-Encoding",
        }
        body = await run_in_threadpool(_compressed, file)
        await Response(body, headers=headers, media_type=guess_type(file)[0])(scope, receive, send)

    return serving


def _compressed(file: Path) -> bytes:
    with _COMPRESSING:
        return _gzipped(file)


@cache
def _gzipped(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), 6)


MIDDLEWARE = [Middleware(content_policy), Middleware(compressed_scripts)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # This copies top-level secrets into the environment, where the model's settings are read.
    st.secrets.load_if_toml_exists()
    # Plotly uses pandas and numpy if it finds them loaded, even half loaded by another visitor's thread.
    for module in ("numpy", "pandas", "plotly.graph_objects", "plotly.io", "genai_prices.data"):
        import_module(module)
    # What has been imported lives for ever, so full collections need not walk it.
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)
    yield

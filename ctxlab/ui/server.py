"""What the server adds to Streamlit's: a content policy, and compressed scripts."""

import gc
import gzip
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import quote

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ctxlab.models.lab import is_installed, is_ready
from ctxlab.models.lab.settings import operator_key
from ctxlab.ui.memo import Memo
from ctxlab.ui.streamlit_internals import open_browser, own_url, shorten_reruns, streamlit_scripts

#: Whatever a page is made to show, the browser then asks no other host for anything.
CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'"
)
#: A script's name holds a hash of its content, so a browser may keep it for good.
_SCRIPT_HEADERS = {
    "Content-Encoding": "gzip",
    "Cache-Control": "max-age=31536000, immutable",
    "Vary": "Accept-Encoding",
}


def content_policy(app: ASGIApp) -> ASGIApp:
    """Middleware that adds the Content-Security-Policy header to every HTTP response."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_header(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = CONTENT_POLICY
            await send(message)

        await app(scope, receive, with_header)

    return guarded


def compressed_scripts(app: ASGIApp) -> ASGIApp:
    """Middleware that serves Streamlit's scripts and style sheets gzipped.

    Each file is compressed once. Starlette's own middleware would do it again for every learner in the room.
    """
    scripts = streamlit_scripts()
    memo = Memo(size=len(scripts))

    async def serving(scope: Scope, receive: Receive, send: Send) -> None:
        takes_gzip = scope["type"] == "http" and "gzip" in Headers(scope=scope).get("accept-encoding", "")
        file = scripts.get(scope["path"].rpartition("/static/")[2]) if takes_gzip else None
        if file is None:
            await app(scope, receive, send)
            return
        body = await run_in_threadpool(memo, _gzipped, file)
        response = Response(body, headers=_SCRIPT_HEADERS, media_type=guess_type(file)[0])
        await response(scope, receive, send)

    return serving


def _gzipped(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), compresslevel=6)


MIDDLEWARE = [Middleware(content_policy), Middleware(compressed_scripts)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Prepare the server's process before the first visitor arrives."""
    # This copies top-level secrets into the environment, where the model's settings are read.
    st.secrets.load_if_toml_exists()
    # Starlette would write an upload of over 1 MB to a temporary file. Streamlit limits an upload's size itself.
    MultiPartParser.spool_max_size = sys.maxsize
    # Plotly uses pandas and numpy if it finds them imported, even while another visitor's thread is still
    # importing them. Importing them all now rules that out.
    for module in ("numpy", "pandas", "plotly.graph_objects", "plotly.io", "genai_prices.data"):
        import_module(module)
    # Imported modules are never freed, so the garbage collector need not look at them again.
    gc.freeze()
    # A full collection stops a full room for a third of a second. With these, there is about one a minute.
    gc.set_threshold(10_000, 20, 8)
    # Most reruns then finish in one turn. In a full room, changing threads more often only wastes time.
    sys.setswitchinterval(0.02)
    shorten_reruns()
    if operator_key():
        _welcome_operator()
    yield


def _welcome_operator() -> None:
    """Open the app with the operator's key. As a fragment, the key reaches no proxy's log."""
    link = f"{own_url()}/#operator={quote(operator_key())}"
    if is_installed() and not is_ready():
        print(f"  To download the Lab's model with one click, use this link yourself: {link}\n", flush=True)
    open_browser(link)

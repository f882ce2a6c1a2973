"""Adds the JSON API to a server, with its health checks and its documentation."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import jinja2
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse

from platform_aml.errors import AmlError
from platform_aml.lookup.batching import Batcher
from platform_aml.lookup.lists import NoListLoaded
from platform_aml.lookup.payment_gate import screen_requests
from platform_aml.lookup.screener import Screener
from platform_aml.web.api import lookups, payments, yente
from platform_aml.web.api.gate import screener_of
from platform_aml.web.rendering import PAGE_HEADERS
from platform_aml.workspace.home import Workspace

_open_to_all = APIRouter(tags=["health"])


def add_api(app: FastAPI, workspace: Workspace, host: str) -> None:
    app.state.screener, app.state.host = Screener(workspace.home), host
    app.state.payments = Batcher(partial(screen_requests, app.state.screener.lists), (AmlError,))
    for router in (lookups.router, yente.router, payments.router, _open_to_all):
        app.include_router(router)


@contextmanager
def api_kept_ready(app: FastAPI) -> Iterator[None]:
    with app.state.screener as screener, screener.lists.in_background(), closing(app.state.payments):
        yield


@_open_to_all.get("/healthz")
async def healthz() -> dict[str, str]:
    """Whether the server is up."""
    return {"status": "ok"}


@_open_to_all.get("/readyz")
async def readyz(request: Request) -> dict[str, str]:
    """Whether lists are loaded. If not, the status is 503."""
    if screener_of(request).lists.current() is None:
        raise HTTPException(503, str(NoListLoaded()))
    return {"status": "ok"}


@_open_to_all.get("/docs", include_in_schema=False)
def docs(request: Request) -> HTMLResponse:
    """`/openapi.json` as a page. FastAPI's own pages load their scripts from outside."""
    template = jinja2.Template(Path(__file__).with_name("docs.html").read_text("utf-8"), autoescape=True)
    return HTMLResponse(template.render(request.app.openapi()), headers=PAGE_HEADERS)

"""The HTTP interface: the page, and a small API."""

import asyncio
import importlib.metadata
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePath
from typing import Annotated, Any

import numpy as np
from fastapi import FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pocketderm import Description, Model, PhotoError, Verdict
from pocketderm_demo.assets import read_assets
from pocketderm_demo.guard import Guard
from pocketderm_demo.upload import FIELD, read_upload

# Not `mimetypes`: on Windows it reads the registry, where .js is often plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_PAGES = {"": "index.html", "docs": "docs.html"}


class Answer(BaseModel):
    """The fields of `pocketderm predict --json`. It is never a diagnosis."""

    file: str = Field(description="The upload's name.")
    verdict: Verdict = Field(description="match, uncertain, unknown or retake.")
    label: str | None = Field(description="Set only on match.")
    candidates: list[str] = Field(description="Likeliest first. Empty rules nothing out.")
    probabilities: dict[str, float | None] = Field(description="Every class, under every verdict.")
    novelty: float | None = Field(description="Higher is more unfamiliar.")
    problems: list[str] = Field(description="Why the verdict is retake.")
    heatmap: list[float] | None = Field(None, description="If asked for: a square, row by row.")


class Failure(BaseModel):
    error: str


_FORM = {
    "type": "object",
    "required": [FIELD],
    "properties": {FIELD: {"type": "string", "format": "binary"}},
}
_FAILURES = {
    400: "The form has no file in the field photo.",
    403: "The Host or Origin is not this server's.",
    413: "The photo is over 50 MB.",
    415: "The body is not a multipart form.",
    422: "The file is not a whole photo.",
}


def create_app(model: Model) -> FastAPI:
    app = FastAPI(
        title="pocketderm",
        version=importlib.metadata.version("pocketderm"),
        docs_url=None,  # the stock pages load their scripts from other hosts
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard)
    assets = read_assets("served")
    workers = ThreadPoolExecutor(os.cpu_count())  # more would only hold more decoded photos

    @app.exception_handler(HTTPException)
    async def failure(request: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.post(
        "/v1/predict",
        response_model=Answer,
        response_model_exclude_unset=True,
        responses={code: {"model": Failure, "description": why} for code, why in _FAILURES.items()},
        openapi_extra={
            "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
        },
    )
    async def predict(
        request: Request,
        heatmap: Annotated[bool, Query(description="Add the heat map.")] = False,
    ) -> dict[str, Any] | Response:
        """Give a verdict for the file in the multipart field named photo. Nothing is kept."""
        name, data = await read_upload(request)
        try:
            result = await asyncio.wrap_future(workers.submit(model.predict, data))
        except PhotoError as error:
            return JSONResponse({"file": name, "error": str(error)}, 422)
        extra = {"heatmap": np.nan_to_num(result.heatmap).ravel().tolist()} if heatmap else {}
        return {"file": name} | result.to_json() | extra

    @app.get("/v1/model")
    async def describe() -> Description:
        """The model's labels, operating points, credits and terms."""
        return model.description

    @app.get("/", include_in_schema=False)
    @app.get("/{name}", include_in_schema=False)
    async def asset(name: str = "") -> Response:
        name = _PAGES.get(name, name)
        if name not in assets:
            raise HTTPException(404)
        return Response(assets[name], media_type=_MEDIA_TYPES[PurePath(name).suffix])

    return app

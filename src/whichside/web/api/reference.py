"""The API's OpenAPI document, and a page drawn from it that needs no other site."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Response
from fastapi.openapi.utils import get_openapi

from whichside.web.pages import page
from whichside.web.service.context import Service

type Schema = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """A parameter, or a field of a body. ``place`` is where in the request it goes."""

    name: str
    place: str
    kind: str
    values: list[str]
    required: bool
    description: str


def reference_router(service: Service, api: APIRouter) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/openapi.json")
    @cache
    def document() -> Schema:
        schema = get_openapi(
            title="whichside",
            version=version("whichside"),
            summary="Post clips from your own experiment, and read back where the eyes went first.",
            routes=api.routes,
            servers=[{"url": service.access.public_origin}],
        )
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"key": []}]}

    @router.get("/docs")
    async def reference_page() -> Response:
        schema = document()
        operations = [
            _operation(schema, path, method)
            for path, methods in schema["paths"].items()
            for method in methods
        ]
        values = {"key": service.api_key, "origin": service.access.public_origin}
        values["previous_key"] = await service.read(lambda study: study.settings.previous_api_key)
        return page("api/templates/api.html", info=schema["info"], operations=operations, **values)

    return router


def _operation(schema: Schema, path: str, method: str) -> Schema:
    operation = schema["paths"][path][method]
    sent = [
        _entry(schema, given["name"], given["in"], given["schema"], given["required"])
        for given in operation.get("parameters", [])
    ]
    media_type, fields = _body(schema, operation.get("requestBody", {}))
    _, answered = _body(schema, operation["responses"][min(operation["responses"])])
    return operation | {
        "path": path,
        "method": method.upper(),
        "media_type": media_type,
        "sent": fields + sent,
        "answered": answered,
    }


def _body(schema: Schema, body: Schema) -> tuple[str, list[Entry]]:
    for media_type, content in body.get("content", {}).items():
        model = _resolved(schema, content["schema"])
        return media_type, [
            _entry(schema, name, "body", field, name in model.get("required", []))
            for name, field in model["properties"].items()
        ]
    return "", []


def _resolved(schema: Schema, part: Schema) -> Schema:
    name = part.get("$ref", "").rpartition("/")[2]
    return schema["components"]["schemas"][name] if name else part


def _entry(schema: Schema, name: str, place: str, field: Schema, required: bool) -> Entry:
    shape = _resolved(schema, field.get("anyOf", [field])[0])
    is_file = "contentMediaType" in shape or shape.get("format") == "binary"
    kind = "file" if is_file else shape["type"]
    values = ["true", "false"] if kind == "boolean" else shape.get("enum", [])
    return Entry(name, place, kind, values, required, field.get("description", ""))

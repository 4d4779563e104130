"""The Litestar application: every route, and the OpenAPI document that is made from them."""

from importlib.metadata import metadata
from typing import Any

from litestar import Litestar, Request, Router, get
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, OpenAPIMediaType, OpenAPIResponse, SecurityScheme

from jianbao.web import (
    brief_routes,
    change_routes,
    download_routes,
    edit_routes,
    file_routes,
    input_routes,
    package_routes,
    page_routes,
    story_routes,
    stream,
)
from jianbao.web.access import Token
from jianbao.web.backend import Backend
from jianbao.web.errors import ERRORS, answer_to
from jianbao.web.parameters import DEPENDENCIES, refuse_other_parameters

_BODY_BYTES = 65_536


def openapi_document(application: Litestar) -> dict[str, Any]:
    """Litestar's document, with our errors in place of its own."""
    errors = OpenAPIResponse(description=ERRORS, content={"text/plain": OpenAPIMediaType()})
    document = application.openapi_schema.to_schema()
    for path in document["paths"].values():
        for operation in path.values():
            done = operation["responses"]["200"]
            operation["responses"] = {"200": done, "default": errors.to_schema()}
    return document


@get("/openapi.json", include_in_schema=False, sync_to_thread=True)
def document(request: Request[Any, Any, Any]) -> dict[str, Any]:
    return openapi_document(request.app)


def application(backend: Backend | None, token: Token | None = None) -> Litestar:
    """Without a backend, it serves only to make the OpenAPI document."""
    routes = [
        story_routes,
        brief_routes,
        edit_routes,
        change_routes,
        download_routes,
        package_routes,
        input_routes,
        page_routes,
    ]
    api = Router(
        "/api",
        route_handlers=[*(module.router for module in routes), stream.stream],
        before_request=refuse_other_parameters,
        dependencies=DEPENDENCIES,
    )
    return Litestar(
        [api, document, file_routes.router],
        dependencies={
            "backend": Provide(lambda: backend, sync_to_thread=False),
            "token": Provide(lambda: token, sync_to_thread=False),
        },
        exception_handlers={Exception: answer_to},
        request_max_body_size=_BODY_BYTES,
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="Jianbao",
            version="1",
            description=metadata("jianbao")["Summary"],
            components=Components(
                security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}
            ),
            security=[{}, {"token": []}],
            use_handler_docstrings=True,
            operation_id_creator=lambda handler, method, path: handler.handler_name,
            render_plugins=[],
        ),
    )

"""Errors as the API gives them: the cause in plain text, and a stable reason in a header."""

import logging
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException

from jianbao.base.errors import InputError, ServiceError
from jianbao.base.escapes import escaped

REASON_HEADER = "Jianbao-Reason"
ERRORS = (
    f"The text names the cause, and the header {REASON_HEADER} its kind. 400: the request cannot "
    "be understood or applied. 401: the token is missing or wrong. 404: there is no such thing. "
    "409: somebody else has changed it. 413: it is past a limit. 415: the body is not JSON. "
    "503: the archive or Kafka is down, so ask again."
)
_REASONS = {404: "absent", 409: "conflict", 413: "too_large", 415: "wrong_type"}
_STATUSES = {reason: status for status, reason in _REASONS.items()} | {"no_archive": 404}

_log = logging.getLogger(__name__)


class LineError(InputError):
    """A fault in one line of a list, which the page selects."""

    def __init__(self, error: InputError, line: int) -> None:
        super().__init__(str(error), error.reason.replace("malformed", "list_line"))
        self.line = line


def _cause(error: HTTPException) -> str:
    faults = error.extra if isinstance(error.extra, list) else []
    return "; ".join(f"{each.get('key')}: {each['message']}" for each in faults) or error.detail


def answer_to(request: Request[Any, Any, Any], error: Exception) -> Response[str]:
    headers: dict[str, str] = {}
    if isinstance(error, InputError):
        status, reason, cause = _STATUSES.get(error.reason, 400), error.reason, str(error)
        headers = {"Jianbao-Line": str(error.line)} if isinstance(error, LineError) else {}
    elif isinstance(error, ServiceError):
        status, reason, cause, headers = 503, "outage", str(error), {"Retry-After": "2"}
    elif isinstance(error, HTTPException):
        status, cause, headers = error.status_code, _cause(error), dict(error.headers or {})
        reason = _REASONS.get(status, "malformed")
    elif isinstance(error, RecursionError):
        status, reason, cause = 400, "malformed", "the JSON is nested too deeply"
    else:
        _log.error("%s %s failed", request.method, request.url.path, exc_info=error)
        status, reason, cause = 500, "failed", "the server failed; its log has the cause"
    headers[REASON_HEADER] = reason
    return Response(
        f"{escaped(cause)}\n", status_code=status, media_type="text/plain", headers=headers
    )

"""Asks a server that has OpenAI's /v1/chat/completions."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import httpx
import msgspec

from jianbao.base import http
from jianbao.base.errors import JianbaoError, Outage

_MOST_BYTES = 1_000_000
# The story is not to blame for these, and a restart or a new key may mend them.
_WAITED_OUT = (401, 402, 403, 404, 405, 429, 502, 503, 504)
_PAUSE_SECONDS = 5
# How OpenRouter, OpenAI, Azure, DashScope and others name a refusal of what a text says.
_MODERATED = re.compile(
    r"flagged|moderation|content.?(?:filter|policy|exists risk)|data.?inspection.?failed|敏感", re.I
)
_FILTERED_ENDS = ("content_filter", "sensitive")
_HARMLESS = [{"role": "user", "content": "Answer with an empty JSON object."}]


class NoAnswer(JianbaoError):
    """A request that failed, perhaps because of its story. A passing failure may be tried again."""

    def __init__(self, cause: str, is_passing: bool) -> None:
        super().__init__(cause)
        self.is_passing = is_passing


class Filtered(JianbaoError):
    """A server's moderation has refused a text, or the answer to it."""


class _Part(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Error(msgspec.Struct):
    code: int | str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] = []
    error: _Error | None = None
    usage: _Usage | None = None


class Answer(NamedTuple):
    text: str
    is_cut: bool
    prompt_tokens: int
    completion_tokens: int


class ChatServer:
    """Any thread may ask. `seconds` bounds a whole request, and `tokens` its answer.

    The `extra` fields go with every request, and one that is None leaves ours out.
    """

    def __init__(
        self,
        base: str,
        model: str,
        key: str | None,
        seconds: float,
        tokens: int,
        extra: Mapping[str, object] = {},
    ) -> None:
        url = http.checked_url(base, "the writer")
        self._url = url.copy_with(path=url.path.rstrip("/") + "/chat/completions")
        self.name, self.model, self.seconds = f"the writer at {http.host_of(base)}", model, seconds
        self._client = http.client_for(url, seconds, key)
        self._secrets, self._tokens = [key, *http.secrets_in(base)], tokens
        # The fields that this server has refused, and when it may be asked again.
        self._refused: set[str] = set()
        self._extra, self._resumes = dict(extra), 0.0

    def _fields(self, schema: Mapping[str, object], tokens: int) -> dict[str, object]:
        form = {"name": "news", "strict": True, "schema": schema}
        fields = {
            "max_tokens": tokens,
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": form},
        }
        kept = {name: value for name, value in fields.items() if name not in self._refused}
        return kept if "max_tokens" in kept else kept | {"max_completion_tokens": tokens}

    def ask(
        self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, object], room: int = 0
    ) -> Answer:
        """An answer that is known to need more `room` than the usual tokens gets it."""
        while True:
            if (wait := self._resumes - time.monotonic()) > 0:
                raise Outage(f"{self.name} has asked us to wait {wait:.0f} s more")
            fields, extra = self._fields(schema, max(self._tokens, room)), self._extra
            body = {name: value for name, value in (fields | extra).items() if value is not None}
            response = self._post(messages, body)
            if response.is_success:
                return self._answer(response)
            cause = f"{self.name} answers {http.cause_of(response, *self._secrets)}"
            if self._is_moderated(response, body):
                raise Filtered(cause)
            if refused := _refused_field(response, fields.__contains__):
                self._refused.add(refused)
            elif "enable_thinking must be" in response.text and "enable_thinking" not in extra:
                self._extra = extra | {"enable_thinking": False}
            else:
                raise self._failure(response, cause)

    def _is_moderated(self, response: httpx.Response, fields: Mapping[str, object]) -> bool:
        if response.status_code in (400, 403, 422, 451) and _MODERATED.search(response.text):
            return True
        # A 403 may be for the key or for the text. Another text tells which.
        return response.status_code == 403 and self._post(_HARMLESS, fields).is_success

    def _failure(self, response: httpx.Response, cause: str) -> JianbaoError:
        if response.status_code == 429 or http.retry_after(response):
            self._resumes = time.monotonic() + (http.retry_after(response) or _PAUSE_SECONDS)
        if response.status_code in _WAITED_OUT or response.is_redirect:
            fix = "; check that the URL ends in /v1, and --writer-model and JIANBAO_WRITER_KEY"
            return Outage(cause + ("" if http.is_passing(response) else fix))
        return NoAnswer(cause, http.is_passing(response))

    def _post(
        self, messages: Sequence[Mapping[str, str]], fields: Mapping[str, object]
    ) -> httpx.Response:
        body = {"model": self.model, "messages": messages, **fields}
        try:
            response, is_whole = http.post_bounded(
                self._client, self._url, _MOST_BYTES, self.seconds, json=body
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = http.cause_of(error, *self._secrets)
            raise Outage(f"{self.name} does not answer ({cause})") from None
        except httpx.HTTPError as error:
            cause = http.cause_of(error, *self._secrets)
            raise NoAnswer(f"{self.name} gave no answer ({cause})", True) from None
        if response.is_success and not is_whole:
            is_passing = len(response.content) < _MOST_BYTES
            raise NoAnswer(f"{self.name} sends an answer with no end", is_passing)
        # OpenRouter sends 200 before it knows, and then the true status in the body.
        error_of = _completion(response).error if response.is_success else None
        if error_of and isinstance(error_of.code, int) and 400 <= error_of.code < 600:
            response.status_code = error_of.code
        return response

    def _answer(self, response: httpx.Response) -> Answer:
        completion = _completion(response)
        if not completion.choices:
            cause = http.cause_of(response, *self._secrets)
            if _MODERATED.search(response.text):
                raise Filtered(f"{self.name} answers {cause}")
            raise NoAnswer(f"{self.name} sent no chat completion ({cause})", False)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if choice.finish_reason in _FILTERED_ENDS or choice.message.refusal:
            raise Filtered(f"{self.name} has withheld its answer")
        if choice.finish_reason == "error":
            raise NoAnswer(f"{self.name} broke off its answer", True)
        content = choice.message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        counts = (max(n or 0, 0) for n in (usage.prompt_tokens, usage.completion_tokens))
        return Answer(_without_thoughts(text), choice.finish_reason == "length", *counts)


def _completion(response: httpx.Response) -> _Completion:
    try:
        return msgspec.json.decode(response.content, type=_Completion)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return _Completion()


def _without_thoughts(text: str) -> str:
    """Some templates open the thoughts themselves, so the model writes only their end."""
    after = re.split("</think(?:ing)?>", text)[-1]
    return re.split("<think(?:ing)?>", after)[0]


def _refused_field(response: httpx.Response, was_sent: Callable[[str], bool]) -> str | None:
    """The optional field that an error blames. Servers and models differ in which they take."""
    clues = {
        "max_tokens": ("max_completion_tokens",),
        "temperature": ("temperature",),
        "response_format": ("response_format", "json_schema"),
    }
    # vLLM names max_completion_tokens also where the story is too long.
    if response.status_code not in (400, 422) or "context length" in response.text:
        return None
    blamed = (field for field, words in clues.items() if any(w in response.text for w in words))
    return next(filter(was_sent, blamed), None)

"""The writer as a sink: it asks for each story, checks the answer, and passes on what holds."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from jianbao.base.digests import story_digest
from jianbao.base.errors import Outage
from jianbao.base.messages import Story, Written
from jianbao.base.meter import Meter, unmetered
from jianbao.sinks import Message, Sink
from jianbao.sinks.writer import prompt
from jianbao.sinks.writer.chat import ChatServer, Filtered, NoAnswer
from jianbao.sinks.writer.guard import REASONS, Fault, Guard, Tag

_log = logging.getLogger(__name__)

_DRAFTS = 2
# A story that has broken the server this often is passed over, so that the rest get their turn.
_MOST_FAILURES = 3
_REMEMBERED = 10_000


@dataclass
class _Job:
    story: Story
    messages: list[dict[str, str]]
    drafts: int = 0
    failures: int = 0
    is_done: bool = False
    written: Written | None = None


class Writer(Sink):
    """`publish` gets each result once it is ready, and again if it has raised an Outage."""

    kinds = (Story,)

    def __init__(
        self,
        server: ChatServer,
        tag: Tag,
        publish: Callable[[Written], None],
        wants: Callable[[Story], bool] = lambda story: True,
        requests: int = 2,
        meter: Meter = unmetered,
    ) -> None:
        self._server, self._tag, self._publish, self._wants = server, tag, publish, wants
        self._requests, self._meter = requests, meter
        self._jobs: list[_Job] = []
        self._seen: dict[tuple[str, int], None] = {}
        self._tagging = threading.Lock()
        # Called while it waits for the model, and whenever a story is done.
        self.beat: Callable[[], None] = lambda: None
        self.on_done: Callable[[], None] = lambda: None
        for outcome in ("written", "rejected", "filtered", "failed", "skipped"):
            meter("writer_stories_total", 0, (outcome,))
        for kind in ("prompt", "completion"):
            meter("writer_tokens_total", 0, (kind,))
        for reason in REASONS:
            meter("writer_faults_total", 0, (reason,))

    def write(self, message: Message) -> None:
        if not isinstance(message, Story):
            return
        if (key := (story_digest(message), message.revision)) in self._seen:
            return
        self._seen[key] = None
        if len(self._seen) > _REMEMBERED:
            del self._seen[next(iter(self._seen))]
        transcript = prompt.transcript_of(message)
        is_wanted = message.kind == "story" and self._wants(message)
        if is_wanted and transcript:
            self._jobs.append(_Job(message, prompt.request_for(transcript)))
            return
        if is_wanted:
            _log.warning("story %s keeps its extract: it opens with a spoken order", message.id)
        self._meter("writer_stories_total", 1, ("skipped",))

    def flush(self) -> None:
        waiting: SimpleQueue[_Job] = SimpleQueue()
        failures: list[Exception] = []
        for job in self._jobs:
            waiting.put(job)

        def work() -> None:
            try:
                while not failures:
                    self._finish(waiting.get_nowait())
            except Empty:
                pass
            except Exception as error:
                failures.append(error)

        # An executor's threads would keep the process from ending until the model has answered.
        count = min(self._requests, len(self._jobs))
        threads = [threading.Thread(target=work, daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(1)
                self.beat()
        self._jobs = [job for job in self._jobs if not job.is_done or job.written]
        if failures:
            raise next((f for f in failures if not isinstance(f, Outage)), failures[0])

    def _finish(self, job: _Job) -> None:
        try:
            while not job.is_done:
                self._draft(job)
        except Filtered as refusal:
            _log.warning("story %s is passed over, for its content: %s", job.story.id, refusal)
            self._end(job, "filtered")
        except NoAnswer as failure:
            job.failures += 1
            if failure.is_passing and job.failures < _MOST_FAILURES:
                raise Outage(str(failure)) from None
            _log.warning("story %s keeps its extract: %s", job.story.id, failure)
            self._end(job, "failed")
        if job.written:
            self._publish(job.written)
            job.written = None
        self.on_done()

    def _end(self, job: _Job, outcome: str) -> None:
        job.is_done = True
        self._meter("writer_stories_total", 1, (outcome,))

    def _draft(self, job: _Job) -> None:
        story, answer = job.story, self._server.ask(job.messages, prompt.SCHEMA)
        self._meter("writer_tokens_total", answer.prompt_tokens, ("prompt",))
        self._meter("writer_tokens_total", answer.completion_tokens, ("completion",))
        job.drafts += 1
        draft = None if answer.is_cut else prompt.read_answer(answer.text)
        faults: Sequence[Fault] = [Fault("form", "回答不是要求的JSON，或者太长")]
        if draft:
            with self._tagging:
                faults = Guard(prompt.transcript_of(story), self._tag).check(draft)
        for reason in {fault.reason for fault in faults}:
            self._meter("writer_faults_total", 1, (reason,))
        if draft and not faults:
            job.written = Written(
                id=story.id,
                revision=story.revision,
                channel=story.channel,
                source=story_digest(story),
                model=self._server.model,
                headline=draft.headline,
                summary=draft.summary,
            )
            self._end(job, "written")
        elif job.drafts < _DRAFTS:
            job.messages += prompt.correction(answer.text, [f.advice for f in faults[:5]])
        else:
            cause = "failed the check of its {} ({})".format(*faults[0])
            cause = "ran out of --writer-tokens" if answer.is_cut else cause
            _log.warning("story %s keeps its extract, as the model's text %s", story.id, cause)
            self._end(job, "rejected")

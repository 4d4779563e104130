"""Every metric. docs/monitoring.md lists them, and a test holds it to this file."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from math import isnan
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

from jianbao.base.messages import DeadLetter, Passage, Story, has_voice
from jianbao.core.events import Arrival, Notice
from jianbao.runtime.kafka.handlers import StepResult
from jianbao.runtime.kafka.layout import DEAD_LETTERS, SinkLayout, StageLayout

LABELLED_CHANNELS = 1000
_REASONS = ("malformed", "invalid", "too_large", "wrong_key", "too_many_channels")
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300)

PROCESSING = Histogram(
    "jianbao_processing_seconds", "Time to step one batch.", ["stage"], buckets=_SECONDS
)
LATENCY = Histogram(
    "jianbao_latency_seconds",
    "From a segment's timestamp until the stage has delivered what followed from it.",
    ["stage"],
    buckets=_SECONDS,
)
MESSAGES_IN = Counter("jianbao_messages_in_total", "Records read.", ["stage"])
MESSAGES_OUT = Counter("jianbao_messages_out_total", "Records written.", ["stage", "topic"])
CHARACTERS_IN = Counter("jianbao_characters_in_total", "Characters of text read.", ["stage"])
CHARACTERS_OUT = Counter("jianbao_characters_out_total", "Characters of text written.", ["stage"])
LAG = Gauge("jianbao_lag_messages", "Records not yet applied.", ["stage", "partition"])
READY = Gauge("jianbao_ready", "1 while the stage is in its group, with no outage.", ["stage"])
LETTERS = Counter("jianbao_dead_letters_total", "Dead letters written.", ["stage", "reason"])
GAPS = Counter("jianbao_gaps_total", "Losses that a stage went on after.", ["stage", "reason"])
EXPIRED = Counter("jianbao_expired_messages_total", "Records deleted unread.", ["stage"])
NOTICES = Counter(
    "jianbao_notices_total", "Partials, repeats, jumps in seq, model failures.", ["stage", "kind"]
)
CACHE_HITS = Counter("jianbao_cache_hits_total", "Entries found in the cache.", ["kind"])
CACHE_MISSES = Counter("jianbao_cache_misses_total", "Entries not found in the cache.", ["kind"])
CACHE_ERRORS = Counter("jianbao_cache_errors_total", "Cache requests that Redis failed.")
DOCUMENTS = Gauge("jianbao_collection_documents", "Documents in the collection.", ["stage"])
LAST_HEARD = Gauge(
    "jianbao_channel_last_heard_timestamp_seconds", "When a channel last spoke.", ["channel"]
)
_REPORTED: dict[str, Counter | Gauge] = {
    name.removeprefix("jianbao_"): kind(name, text, labels)
    for kind, name, text, labels in (
        (Gauge, "jianbao_stream_up", "1 while a stream's sound arrives.", ["channel"]),
        (Gauge, "jianbao_stream_silence_seconds", "Sound since the last speech.", ["channel"]),
        (Counter, "jianbao_stream_gaps_total", "Times that a stream broke off.", ["channel"]),
        (Counter, "jianbao_stream_lost_seconds_total", "The length of those gaps.", ["channel"]),
        (Gauge, "jianbao_audio_backlog_seconds", "Speech not yet recognized.", ["channel"]),
        (Counter, "jianbao_audio_skipped_seconds_total", "Speech never recognized.", ["channel"]),
        (Counter, "jianbao_audio_unheard_seconds_total", "Voice that gave no words.", ["channel"]),
        (Counter, "jianbao_notifications_total", "Tries to deliver.", ["address", "outcome"]),
        (Gauge, "jianbao_outbox_messages", "Messages not delivered.", ["address", "state"]),
        (Counter, "jianbao_writer_stories_total", "Stories that the writer ended.", ["outcome"]),
        (Counter, "jianbao_writer_faults_total", "Drafts that the guard stopped.", ["reason"]),
        (Counter, "jianbao_translations_total", "Texts put into English.", ["outcome"]),
        (Counter, "jianbao_writer_tokens_total", "Tokens that the model counted.", ["kind"]),
    )
}

_lag_partitions: dict[str, set[Any]] = defaultdict(set)
_heard_channels: dict[str, None] = {}


def report(name: str, amount: float, labels: tuple[str, ...]) -> None:
    """Takes a figure from a source or a sink: a gauge's value, or a counter's increase."""
    series = _REPORTED[name].labels(*labels)
    if isnan(amount):
        _REPORTED[name].remove(*labels)
    elif isinstance(series, Gauge):
        series.set(amount)
    else:
        series.inc(amount)


def start_at_zero(stage: StageLayout) -> None:
    """Creates a stage's series, since rate() misses an increase that a series is born with."""
    for metric in (PROCESSING, LATENCY, MESSAGES_IN, CHARACTERS_IN, CHARACTERS_OUT, EXPIRED):
        metric.labels(stage.name)
    for topic in (*stage.writes, DEAD_LETTERS):
        MESSAGES_OUT.labels(stage.name, topic.name)
    for reason in _REASONS:
        LETTERS.labels(stage.name, reason)
    for reason in ("retention", "checkpoint"):
        GAPS.labels(stage.name, reason)
    NOTICES.labels(stage.name, "model_failure")


def start_sink_at_zero(sink: SinkLayout) -> None:
    for metric in (PROCESSING, LATENCY, MESSAGES_IN, EXPIRED):
        metric.labels(sink.name)
    LETTERS.labels(sink.name, "malformed")
    GAPS.labels(sink.name, "retention")


def watch_lag(stage: StageLayout | SinkLayout, lags: Mapping[Any, Callable[[], float]]) -> None:
    """Has lag read at each scrape, so that it keeps rising while the stage waits out an outage."""
    for partition in _lag_partitions[stage.name] - lags.keys():
        LAG.remove(stage.name, partition)
    for partition, lag in lags.items():
        LAG.labels(stage.name, partition).set_function(lag)
    _lag_partitions[stage.name] = set(lags)


def count_step(stage: StageLayout, records: int, result: StepResult) -> None:
    now, latency = time.time(), LATENCY.labels(stage.name)
    MESSAGES_IN.labels(stage.name).inc(records)
    CHARACTERS_IN.labels(stage.name).inc(sum(map(_characters, result.inputs)))
    CHARACTERS_OUT.labels(stage.name).inc(sum(map(_characters, result.outputs)))
    for message in result.inputs:
        if message.entered is not None:
            latency.observe(max(now - message.entered, 0))
        if isinstance(message, Arrival) and has_voice(message.segment):
            _hear(message.segment.channel, message.entered or now)
    for output in result.outputs:
        if isinstance(output, Notice):
            NOTICES.labels(stage.name, output.kind).inc()
            continue
        MESSAGES_OUT.labels(stage.name, stage.topic_for(output).name).inc()
        if isinstance(output, DeadLetter):
            LETTERS.labels(stage.name, output.reason).inc()


def _hear(channel: str, seconds: float) -> None:
    _heard_channels.pop(channel, None)
    _heard_channels[channel] = None
    LAST_HEARD.labels(channel).set(seconds)
    if len(_heard_channels) > LABELLED_CHANNELS:
        oldest = next(iter(_heard_channels))
        del _heard_channels[oldest]
        LAST_HEARD.remove(oldest)


def _characters(message: object) -> int:
    match message:
        case Arrival():
            return len(message.segment.text)
        case Passage():
            return sum(len(part.text) for part in (message.sentence, message.removed) if part)
        case Story():
            said = sum(len(sentence.text) for sentence in message.sentences)
            return said + sum(len(removed.text) for removed in message.removed)
    return 0

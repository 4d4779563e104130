"""The table of JSON layouts that differ only in where things are. A new service is a new row.

Each place is a path, as paths.py reads them. The first row that finds speech in a reply reads it.
"""

from dataclasses import dataclass

_MILLISECONDS, _TICKS = 1000, 10_000_000


@dataclass(frozen=True)
class Fields:
    """A list of phrases or of words, and the fields of each. A `text` of many pieces is joined."""

    items: str
    text: str
    start: str | None = None
    end: str | None = None
    length: str | None = None
    speaker: str | None = None
    confidence: str | None = None


@dataclass(frozen=True)
class Service:
    name: str
    units_per_second: int
    phrases: Fields
    words: Fields | None = None
    # A field that only this layout's phrases have, where their `start` does not tell.
    known_by: str | None = None
    # A phrase is partial if it has this field, with one of these values, or with any if none.
    partial: tuple[str, tuple[object, ...]] | None = None
    # A field of the replies that only say how the job is going, and of those that say it failed.
    status: str | None = None
    error: str | None = None
    # Where a batch's reply has each recording's own result, from which the other paths start.
    recordings: str | None = None
    words_count_from_phrase: bool = False
    lists_tracks_in_turn: bool = False


# fmt: off
SERVICES = (
    Service(
        "whisper.cpp", _MILLISECONDS,
        Fields("transcription.*", "text", "offsets.from", "offsets.to", speaker="speaker"),
    ),
    Service(
        "Hugging Face", 1,
        Fields("chunks.*|", "text", "timestamp.0", "timestamp.1", speaker="speaker"),
    ),
    Service(
        "Vosk", 1,
        Fields("", "result.*.word|alternatives.0.text"),
        Fields("result.*|alternatives.0.result.*", "word", "start", "end", confidence="conf"),
        known_by="result.0.word|alternatives.0.text",
    ),
    Service(
        "Vosk, partial", 1,
        Fields("", "partial_result.*.word|partial"),
        Fields("partial_result.*", "word", "start", "end", confidence="conf"),
        known_by="partial", partial=("partial", ()),
    ),
    Service(
        "Aliyun DashScope", _MILLISECONDS,
        Fields(
            "transcripts.*.sentences.*|sentences.*|payload.output.sentence"
            "|output.sentence.*|output.sentence|sentence|",
            "text", "begin_time", "end_time", speaker="speaker_id",
        ),
        Fields("words.*", "text", "begin_time", "end_time", confidence="confidence"),
        partial=("sentence_end|end_time", (False, None)),
        status="header.event", error="header.error_message", lists_tracks_in_turn=True,
    ),
    Service(
        "Aliyun recorded speech", _MILLISECONDS,
        Fields("Result.Sentences.*|Sentences.*", "Text", "BeginTime", "EndTime",
               speaker="SpeakerId|ChannelId"),
        lists_tracks_in_turn=True,
    ),
    Service(
        "Tencent", _MILLISECONDS,
        Fields("Response.Data.ResultDetail.*|Data.ResultDetail.*|ResultDetail.*",
               "FinalSentence", "StartMs", "EndMs", speaker="SpeakerId"),
        Fields("Words.*", "Word", "OffsetStartMs", "OffsetEndMs"),
        error="Response.Error.Message|Response.Data.ErrorMsg|Data.ErrorMsg",
        words_count_from_phrase=True,
    ),
    Service(
        "Tencent, without details", _MILLISECONDS,
        Fields("Response.Data|Response|Data|", "Result"),
        Fields("WordList.*", "Word", "StartTime", "EndTime"),
        known_by="AudioDuration|StatusStr",
    ),
    Service(
        "Tencent flash", _MILLISECONDS,
        Fields("flash_result.*.sentence_list.*", "text", "start_time", "end_time",
               speaker="speaker_id"),
        lists_tracks_in_turn=True,
    ),
    Service(
        "Tencent live", _MILLISECONDS,
        Fields("result", "voice_text_str", "start_time", "end_time"),
        partial=("slice_type", (0, 1)), status="final",
    ),
    Service(
        "iFlytek", _MILLISECONDS,
        Fields("content.orderResult.lattice.*|orderResult.lattice.*|lattice.*",
               "json_1best.st.rt.*.ws.*.cw.0.w", "json_1best.st.bg", "json_1best.st.ed",
               speaker="json_1best.st.rl"),
    ),
    Service(
        "iFlytek, first version", _MILLISECONDS,
        Fields("data.*|", "onebest", "bg", "ed", speaker="speaker"),
    ),
    Service(
        "AWS Transcribe", 1,
        Fields("results", "items.*.alternatives.0.content|transcripts.*.transcript"),
        Fields("items.*", "alternatives.0.content", "start_time", "end_time",
               speaker="speaker_label", confidence="alternatives.0.confidence"),
        known_by="transcripts",
    ),
    Service(
        "Azure batch", _TICKS,
        Fields("recognizedPhrases.*", "nBest.0.display", "offsetInTicks",
               length="durationInTicks", speaker="speaker"),
        Fields("nBest.0.displayWords.*|nBest.0.words.*", "displayText|word", "offsetInTicks",
               length="durationInTicks", confidence="confidence"),
        lists_tracks_in_turn=True,
    ),
    Service(
        "Azure fast", _MILLISECONDS,
        Fields("phrases.*", "text", "offsetMilliseconds",
               length="durationMilliseconds", speaker="speaker"),
        Fields("words.*", "text", "offsetMilliseconds", length="durationMilliseconds"),
        lists_tracks_in_turn=True,
    ),
    Service(
        "Azure short audio", _TICKS,
        Fields("", "DisplayText|NBest.0.Display", "Offset", length="Duration"),
        status="RecognitionStatus",
    ),
    Service(
        "Google", 1,
        Fields("results.*|response.results.*|transcript.results.*"
               "|inlineResult.transcript.results.*|inline_result.transcript.results.*",
               "alternatives.0.transcript",
               end="resultEndTime|resultEndOffset|result_end_time|result_end_offset"),
        Fields("alternatives.0.words.*", "word",
               "startTime|startOffset|start_time|start_offset",
               "endTime|endOffset|end_time|end_offset",
               speaker="speakerLabel|speakerTag", confidence="confidence"),
        known_by="alternatives", partial=("stability", ()),
        recordings="response.results.%|results.%",
    ),
    Service("Bilibili", 1, Fields("body.*", "content", "from", "to")),
    Service(
        "Bcut", _MILLISECONDS,
        Fields("utterances.*|data.result.utterances.*|", "transcript", "start_time", "end_time"),
        Fields("words.*", "label", "start_time", "end_time"),
    ),
    Service(
        "JianYing", _MILLISECONDS,
        Fields("data.utterances.*|utterances.*", "text", "start_time", "end_time",
               speaker="attribute.speaker"),
        Fields("words.*", "text", "start_time", "end_time"),
    ),
)
# fmt: on

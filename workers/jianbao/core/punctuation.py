"""The first stage: segments become punctuated sentences, removed text and the ends of stories."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

from jianbao.base import limits
from jianbao.base.messages import UNHEARD, Passage, has_voice
from jianbao.base.options import Options
from jianbao.config import UserConfig
from jianbao.core.breaks import BreakDetector
from jianbao.core.channel_segmenter import ChannelSegmenter, ChannelState
from jianbao.core.engines import open_punctuator
from jianbao.core.events import GAP, Arrival, Close, Gap, Notice, Refusal
from jianbao.core.repeats import RepeatFilter
from jianbao.core.sentencizer import Sentencizer
from jianbao.core.stage import Context, Output, Stage
from jianbao.core.state import State
from jianbao.ml.model_folder import ModelFolder
from jianbao.nlp.punctuation.prosody import Prosody
from jianbao.nlp.punctuation.remembering import Predictions, RememberingPunctuator

_State = State[ChannelState]


class PunctuationStage(Stage):
    def __init__(self, options: Options) -> None:
        self._options, self._prosody = options, Prosody(ModelFolder(options.models))
        self._punctuator, self._breaks = open_punctuator(options), BreakDetector(options)

    def new_state(self, stored: Mapping[str, bytes] | None = None) -> _State:
        return State(ChannelState, stored)

    def step(
        self, state: _State, batch: Sequence[Arrival | Close | Gap], context: Context
    ) -> list[Output]:
        outputs: list[Output] = []
        punctuator = self._punctuator
        if context.predictions is not None:
            punctuator = RememberingPunctuator(punctuator, context.predictions)
        sentences = Sentencizer(punctuator, self._prosody, self._options, context.config.words)
        for event in batch:
            if isinstance(event, Close):
                results = self._close(state, event.channel, event.closed_by, sentences)
            elif isinstance(event, Gap):
                results = self._close_all(state, sentences)
            else:
                results = self._arrive(state, event, sentences)
            for result in results:
                outputs.append(result)
                if isinstance(result, Passage):
                    state.number += 1
                    result.number, result.entered = state.number, event.entered
                    outputs += [Notice("model_failure", stage) for stage in result.degraded]
        return outputs

    def predict(
        self, events: Iterable[Arrival | Close], config: UserConfig
    ) -> Iterator[Predictions]:
        """The windows that each event would fire, from a new state. Any thread may ask."""
        stage, state = copy(self), self.new_state()
        # Windows do not depend on where stories end.
        stage._breaks = BreakDetector(replace(self._options, stories="given"))
        for event in events:
            predictions: Predictions = {}
            stage.step(state, [event], Context(config, predictions=predictions))
            yield predictions

    def _close(
        self, state: _State, name: str, closed_by: str, sentences: Sentencizer
    ) -> Iterator[Output]:
        if (channel := state.channels.get(name)) and channel.doubtful:
            # Nothing came to show that they were sent twice, so they are speech.
            repeats = RepeatFilter(state.seen, name, channel.doubtful)
            yield from self._pass_on(state, name, repeats, repeats.release(), sentences)
        if channel := state.channels.get(name):
            yield from ChannelSegmenter(name, channel, sentences, self._breaks).close(closed_by)
            state.put(name, None)

    def _close_all(self, state: _State, sentences: Sentencizer) -> Iterator[Output]:
        for name in list(state.channels):
            yield from self._close(state, name, GAP, sentences)
        # After a lost checkpoint, only this one's number tells `summary` of the channels it had.
        yield Passage("", 0, closed_by=GAP)

    def _arrive(self, state: _State, arrival: Arrival, sentences: Sentencizer) -> Iterator[Output]:
        segment, name = arrival.segment, arrival.segment.channel
        if segment.final is False:
            yield Notice("partial")
            return
        channel = state.channels.get(name)
        repeats = RepeatFilter(state.seen, name, channel.doubtful if channel else ())
        opens = channel is None and has_voice(segment) and not segment.boundary
        if opens and len(state.channels) >= limits.OPEN_CHANNELS and not repeats.is_resend(segment):
            cause = (
                f"{limits.OPEN_CHANNELS:,} channels are open, which is the limit; "
                'end finished ones with "boundary": "story"'
            )
            yield Refusal(arrival, "too_many_channels", cause)
            return
        yield from self._pass_on(state, name, repeats, repeats.take(arrival), sentences)

    def _pass_on(
        self,
        state: _State,
        name: str,
        repeats: RepeatFilter,
        verdicts: Iterable[Arrival | Notice],
        sentences: Sentencizer,
    ) -> Iterator[Output]:
        """Stores what the filter still holds, and takes what it let through."""
        verdicts, channel = list(verdicts), state.channels.get(name)
        if repeats.held or (channel and channel.doubtful):
            channel = channel or ChannelState(None)
            channel.doubtful = repeats.held
            state.put(name, channel if channel.doubtful or channel.has_begun else None)
        for verdict in verdicts:
            if isinstance(verdict, Notice):
                yield verdict
            else:
                yield from self._take(state, verdict, sentences)

    def _take(self, state: _State, arrival: Arrival, sentences: Sentencizer) -> Iterator[Output]:
        segment, name = arrival.segment, arrival.segment.channel
        if name in state.channels and state.channels[name].run != segment.run:
            yield from self._close(state, name, "run", sentences)
        if name not in state.channels and not has_voice(segment):
            return
        channel = state.channels.get(name) or ChannelState(segment.run)
        if segment.seq is not None:
            if channel.seq is not None and segment.seq != channel.seq + 1:
                yield Notice("seq_gap" if segment.seq > channel.seq else "seq_back")
            channel.seq = segment.seq
        state.put(name, channel)
        segmenter = ChannelSegmenter(name, channel, sentences, self._breaks)
        if segment.unheard and not segment.text.strip():
            yield Notice(UNHEARD)
            yield from segmenter.feed_unheard(segment, arrival.origin)
        elif segment.text:
            yield from segmenter.feed(segment, arrival.origin)
        if segment.boundary:
            yield from self._close(state, name, "boundary", sentences)

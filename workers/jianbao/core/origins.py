"""Names the segments of a local input, so that ids follow from that input alone."""

from collections import OrderedDict

from jianbao.base import limits
from jianbao.base.digests import digest_of
from jianbao.base.messages import Segment, has_voice


class Origins:
    """Gives each segment of one input its origin: its content, times and place in its channel."""

    def __init__(self) -> None:
        self._places: OrderedDict[str, int] = OrderedDict()

    def of(self, segment: Segment) -> str:
        place = self._places.pop(segment.channel, 0)
        # How many partial and blank results a recognizer sends depends on its timing.
        is_counted = segment.final is not False and has_voice(segment)
        self._places[segment.channel] = place + is_counted
        if len(self._places) > limits.OPEN_CHANNELS:
            self._places.popitem(last=False)
        times = segment.start, segment.end, segment.time
        return digest_of(segment.text, segment.run, segment.seq, *times, place)

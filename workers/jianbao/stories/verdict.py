"""Weighs all that is known of one sentence end: a presenter's cues, the models, and the sound."""

from dataclasses import dataclass
from math import inf

from jianbao.stories import cues
from jianbao.stories.kinds import is_greeting, opens_rundown, opens_sign_off
from jianbao.stories.seams import SeamModel, Sides

# Log odds. The first two were tuned on xwlb's dev split. No corpus has enough timed newscasts to
# learn the rest from: they are set by judgement.
_WITH_NETWORK = (0.65, 0.5, 1.4)  # the seam model's weight, the neural engine's, and a bias
_ALONE = (1.0, 0.0, 0.9)
_LONG_PAUSE, _EACH_FURTHER_PAUSE, _NEARLY_LONG = 3.0, 3.0, 1.0
_NO_PAUSE = -2.0
_SPEAKER_CHANGE = 0.7
_LITTLE_TEXT = -2.5
# The models know one programme, and are too sure of themselves on others.
_TRUST_AGAINST_A_PAUSE = 0.7

NEAR = 30  # characters
_LONGEST_RUNDOWN, _LONGEST_SIGN_OFF, _LONGEST_GREETING, _LONGEST_LINK = 550, 120, 100, 24


@dataclass(frozen=True, slots=True)
class Sound:
    """`pause` is in long pauses. `pauses_show` is whether the channel has had any."""

    pause: float
    pauses_show: bool
    speaker_change: bool
    long_pause_follows: bool

    @property
    def log_odds(self) -> float:
        if self.pause >= 1:
            odds = _LONG_PAUSE + _EACH_FURTHER_PAUSE * (self.pause - 1)
        else:
            odds = _NEARLY_LONG if self.pause >= 0.8 else _NO_PAUSE * self.pauses_show
        return odds + _SPEAKER_CHANGE * self.speaker_change


def by_cue(sides: Sides, sound: Sound) -> bool | None:
    """None where the presenter's words do not settle it."""
    story, right = sides.left[-sides.story :], sides.right
    if sides.story <= _LONGEST_RUNDOWN and opens_rundown(story):
        return bool(cues.RUNDOWN_END.search(story[-20:])) or (
            sound.pause >= 1 and not cues.RUNDOWN_END.search(right[:10])
        )
    if sides.story <= _LONGEST_GREETING and is_greeting(story):
        pleasantries = cues.PLEASANTRIES.finditer(story + right)
        return not any(found.start() <= len(story) < found.end() for found in pleasantries)
    if cues.GREETING.match(right) and (sound.pause >= 1 or cues.SIGN_OFF.search(story[-60:])):
        return True
    if sides.story <= _LONGEST_SIGN_OFF and opens_sign_off(story):
        return None if sound.pause >= 1 and len(right) > NEAR else False
    if sides.story <= _LONGEST_LINK and cues.LINK_END.search(story):
        return False  # a link belongs to what it announces
    if cues.LINK_END.search(story[-_LONGEST_LINK:]) or cues.COMMERCIAL_BREAK.search(story[-6:]):
        return True
    opens = cues.LINK.match(right) or cues.SIGN_OFF.match(right) or cues.RUNDOWN.match(right)
    return True if opens else None


def break_odds(model: SeamModel, sides: Sides, by_network: float | None, sound: Sound) -> float:
    better_follows = sound.long_pause_follows or cues.edges_in(sides.right[:NEAR])
    if sound.pause < 1 and (better_follows or sides.story < NEAR):
        return -inf  # the pause or set phrase close by is the better place
    if min(len(sides.left), len(sides.right)) < NEAR:
        return _LITTLE_TEXT + sound.log_odds
    own, network, bias = _ALONE if by_network is None else _WITH_NETWORK
    odds = own * model.log_odds(sides) + network * (by_network or 0)
    return (odds * _TRUST_AGAINST_A_PAUSE if sound.pause >= 1 else odds + bias) + sound.log_odds

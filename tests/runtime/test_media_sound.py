"""The sound that the page plays from a media file."""

import io

import av
import numpy as np
import pytest

from jianbao.base.errors import InputError
from jianbao.runtime.media_sound import sound_of
from tests.video import make_video


def seconds_in(sound):
    """Which second of the video is heard in the middle of each half second."""
    with av.open(io.BytesIO(sound)) as clip:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in clip.decode(audio=0)])
    windows = (samples[at : at + 1600] for at in range(3200, len(samples) - 1600, 8000))
    return [round((10 * abs(np.fft.rfft(each)).argmax() - 400) / 100) for each in windows]


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_a_span_is_cut_from_its_place(tmp_path, suffix):
    video = make_video(tmp_path / f"a.{suffix}", 18)
    assert seconds_in(sound_of(video, 0, 1.5, None)) == [0, 0, 1]
    assert seconds_in(sound_of(video, 14.5, 16, None)) == [14, 15, 15]
    assert seconds_in(sound_of(video, 17, 60, None)) == [17, 17]
    assert sound_of(video, 20, 25, None) is sound_of(video, 5, 4, None) is None


def test_a_file_with_no_sound_is_named_without_its_folder(tmp_path):
    (broken := tmp_path / "a.mp4").write_text("no video")
    with pytest.raises(InputError, match=r"^a\.mp4: its sound cannot be read"):
        sound_of(broken, 0, 1, None)

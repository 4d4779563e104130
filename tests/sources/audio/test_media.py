"""Clips are cut to the frame. Each second of a test video has its own brightness and pitch."""

import av
import numpy as np
import pytest

from jianbao.base.errors import InputError
from jianbao.sources.audio.media import cut_clip
from tests.video import ffmpeg, heard, make_video, seen

H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", "125", "-bf", "2"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.mp4", H264),
        ("a.ts", [*H264, "-output_ts_offset", "900", "-c:a", "ac3", "-ac", "6"]),
        ("a.mpg", ["-c:v", "mpeg2video", "-flags", "+ildct+ilme", "-q:v", "2", "-ar", "44100"]),
        ("a.mkv", [*H264, "-pix_fmt", "yuv422p10le", "-r", "30000/1001", "-c:a", "flac"]),
        ("a.flv", [*H264, "-c:a", "aac"]),
    ],
)
@pytest.mark.parametrize("start", [0, 3.6, 7.6])
def test_picture_and_sound_begin_with_the_story(tmp_path, name, flags, start):
    cut_clip(make_video(tmp_path / name, 11, *flags), start, start + 2, None, tmp_path)
    for first, change, length in (seen(tmp_path / "clip.mp4"), heard(tmp_path / "clip.mp4")):
        assert first == int(start)
        assert change == pytest.approx(1 - start % 1, abs=0.07)
        assert length == pytest.approx(2, abs=0.07)
    with av.open(tmp_path / "cover.jpg") as cover:
        level = next(cover.decode(video=0)).to_ndarray(format="gray").mean()
    assert int(start) <= round((level * 219 / 255 - 4) / 5) <= start + 2


def test_sound_that_starts_late_keeps_its_place(tmp_path):
    whole, late = make_video(tmp_path / "a.mp4", 8, *H264), tmp_path / "late.mkv"
    ffmpeg("-i", whole, "-c:v", "copy", "-af", "atrim=start=4", "-c:a", "flac", late)
    cut_clip(late, 3.5, 5.5, None, tmp_path)
    with av.open(tmp_path / "clip.mp4") as clip:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in clip.decode(audio=0)])
    assert np.argmax(abs(sound) > 0.05) / 48_000 == pytest.approx(0.5, abs=0.05)
    assert seen(tmp_path / "clip.mp4")[0] == 3


def test_a_clip_is_upright_with_square_pixels(tmp_path):
    wide = make_video(tmp_path / "a.mp4", 2, "-vf", "drawbox=w=16:c=white:t=fill,setsar=2")
    ffmpeg("-i", wide, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "b.mp4")
    with av.open(tmp_path / "b.mp4") as turned:
        is_turned = next(turned.decode(video=0)).rotation
    if not is_turned:  # FFmpeg 6 and later
        ffmpeg("-display_rotation", "90", "-i", wide, "-c", "copy", tmp_path / "b.mp4")
    cut_clip(tmp_path / "b.mp4", 0, 1, None, tmp_path)
    with av.open(tmp_path / "clip.mp4") as clip:
        picture = next(clip.decode(video=0)).to_ndarray(format="gray")
    assert picture.shape == (128, 48) and picture[-8:].min() > 200 > picture[:8].max()


def test_a_sound_file_with_a_cover_gives_sound_alone(tmp_path):
    video, made = make_video(tmp_path / "a.mp4", 5), tmp_path / "made"
    ffmpeg("-i", video, "-frames:v", "1", tmp_path / "a.png")
    ffmpeg("-i", video, "-i", tmp_path / "a.png", "-map", "0:a", "-map", "1", tmp_path / "a.mp3")
    made.mkdir()
    cut_clip(tmp_path / "a.mp3", 2.5, 4.5, None, made)
    assert [path.name for path in made.iterdir()] == ["clip.m4a"]
    assert heard(made / "clip.m4a") == pytest.approx((2, 0.5, 2), abs=0.07)


def test_the_wrong_file_is_refused(tmp_path):
    video = make_video(tmp_path / "a.mp4", 3)
    for start in (1, 60):
        with pytest.raises(InputError, match="ends before"):
            cut_clip(video, start, start + 20, None, tmp_path)
    video.write_text("no video")
    with pytest.raises(InputError, match="no clip can be cut"):
        cut_clip(video, 0, 1, None, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]

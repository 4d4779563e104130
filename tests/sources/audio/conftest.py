"""Spoken news, and a stand-in for a transcription server."""

import io
import subprocess
import wave
from email import message_from_bytes, policy

import pytest

from devtools import broadcast, services
from devtools.stand_in import Reply, openai_error
from tests.runtime.kafka.site import SPEECH, skip_or_fail


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """A WAV file of SPEECH, and the span of each sentence in it."""
    path = tmp_path_factory.mktemp("sound") / "bulletin.wav"
    try:
        return path, broadcast.speak(SPEECH, path)
    except services.MissingProgram as error:
        skip_or_fail(error)


@pytest.fixture(scope="session")
def short(tmp_path_factory, spoken):
    """A WAV file of one sentence, with a second of silence on each side, and its span."""
    path = tmp_path_factory.mktemp("sound") / "short.wav"
    return path, broadcast.speak(SPEECH[4:5], path)[0]


@pytest.fixture
def convert(spoken, tmp_path):
    def converted(name, *flags, source=spoken[0]):
        subprocess.run(broadcast.ffmpeg("-i", source, *flags, tmp_path / name), check=True)
        return tmp_path / name

    return converted


def form_of(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts()
    return {
        p.get_param("name", header="content-disposition"): p.get_payload(decode=True) for p in parts
    }


def transcription(request):
    """Answers as OpenAI's specification says. What it "hears" is the same for any sound."""
    form = form_of(request)
    if request.path != "/v1/audio/transcriptions" or not {"file", "model"} <= form.keys():
        return openai_error(404, "Invalid URL")
    if len(request.body) > 25 * 2**20:
        return openai_error(413, "Maximum content size limit exceeded")
    with wave.open(io.BytesIO(form["file"])) as sound:
        seconds = sound.getnframes() / sound.getframerate()
    text, words = "青云大桥今天通车。", ["青云", "大桥", "今天", "通车"]
    if form["response_format"] == b"json":
        return Reply({"text": text})
    if form["model"] != b"whisper-1":
        return openai_error(400, "response_format 'verbose_json' is not compatible with this model")
    step = seconds / len(words)
    timed = [{"word": w, "start": n * step, "end": (n + 1) * step} for n, w in enumerate(words)]
    return Reply({"language": "chinese", "duration": seconds, "text": text, "words": timed})


@pytest.fixture
def recognizer(stand_in):
    stand_in.answer, stand_in.base = transcription, f"{stand_in.url}/v1"
    return stand_in

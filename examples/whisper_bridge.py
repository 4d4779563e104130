"""Transcribes a recording with Whisper, and prints each segment as soon as it is decoded.

pip install faster-whisper 'av<19'
python examples/whisper_bridge.py news.mp3 | jianbao feed -
"""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path

from faster_whisper import WhisperModel

parser = argparse.ArgumentParser(description="Whisper's segments, as lines for Jianbao.")
parser.add_argument("recording", type=Path)
parser.add_argument("--channel", help="the recording's name, unless given")
parser.add_argument("--model", default="small", help="a Whisper model's name or folder")
arguments = parser.parse_args()

model = WhisperModel(arguments.model)
segments, _ = model.transcribe(str(arguments.recording), language="zh", word_timestamps=True)
# A run of its own, or a second pass over the recording would be dropped as a repeat.
run = datetime.now(UTC).isoformat(timespec="seconds")

for seq, segment in enumerate(segments):
    line = {
        "channel": arguments.channel or arguments.recording.stem,
        "run": run,
        "seq": seq,
        "text": segment.text + "\n",  # a hint of a pause, which Whisper's word times hide
        "start": segment.start,
        "end": segment.end,
        "words": [{"text": w.word, "start": w.start, "end": w.end} for w in segment.words],
    }
    print(json.dumps(line), flush=True)

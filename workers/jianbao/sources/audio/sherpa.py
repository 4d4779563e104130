"""Recognizes speech in this process, with SenseVoice or Paraformer in sherpa-onnx."""

import re
from pathlib import Path

import onnxruntime

from jianbao.base.cores import cores
from jianbao.base.errors import ModelError
from jianbao.sources.audio import RATE
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.local_models import FIX, fetched
from jianbao.sources.audio.recognizer import Heard, aligned

# The exports that sherpa-onnx's own examples use. This Paraformer is one that gives times.
MODELS = {
    "sensevoice": "csukuangfj/sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17",
    "paraformer": "csukuangfj/sherpa-onnx-paraformer-zh-2023-09-14",
}
_WEIGHTS, _TOKENS = ("model.int8.onnx", "model.onnx"), "tokens.txt"
_METADATA = {"vocab_size", "lfr_window_size", "lfr_window_shift", "neg_mean", "inv_stddev"}
_TAG = re.compile(r"<\|[^<>|]*\|>|<(?:unk|/?s|blank)>")
# A token has only a start. It lasts until the next, or for this long.
_TOKEN_SECONDS = 0.3


def is_sherpa(name: str) -> bool:
    folder = Path(name).expanduser()
    return any(folder.glob("*.onnx")) if folder.is_dir() else name in MODELS


def _is_sense_voice(weights: Path) -> bool:
    """Checks the model first, since sherpa-onnx ends the process over one of another kind."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise ModelError(f"{weights} cannot be loaded ({error}); {FIX}") from None
    metadata, inputs = session.get_modelmeta().custom_metadata_map, len(session.get_inputs())
    is_sense_voice = "lang_zh" in metadata
    if not metadata.keys() >= _METADATA or inputs != (4 if is_sense_voice else 2):
        raise ModelError(f"{weights} is not sherpa-onnx's SenseVoice or Paraformer; {FIX}")
    return is_sense_voice


class Sherpa:
    def __init__(self, name: str, threads: int) -> None:
        try:
            from sherpa_onnx import OfflineRecognizer
        except ImportError:
            raise ModelError(f"{name} needs sherpa-onnx: pip install '.[audio]'") from None

        folder = Path(name).expanduser()
        folder = folder if folder.is_dir() else fetched(MODELS[name], [_WEIGHTS[0], _TOKENS])
        weights = next((folder / file for file in _WEIGHTS if (folder / file).exists()), None)
        if not (weights and (folder / _TOKENS).exists()):
            raise ModelError(f"{name} needs {_TOKENS}, and {' or '.join(_WEIGHTS)}; {FIX}")
        given = str(weights), str(folder / _TOKENS), threads or cores()
        # SenseVoice writes marks only along with digits.
        self._model = (
            OfflineRecognizer.from_sense_voice(*given, language="zh", use_itn=True)
            if _is_sense_voice(weights)
            else OfflineRecognizer.from_paraformer(*given)
        )

    def recognize(self, utterance: Utterance) -> list[Heard]:
        stream = self._model.create_stream()
        stream.accept_waveform(RATE, utterance.waveform)
        self._model.decode_stream(stream)
        result = stream.result
        starts = [max(start, 0) for start in result.timestamps]
        words = [
            Heard(_TAG.sub("", token), start, min(start + _TOKEN_SECONDS, following))
            for token, start, following in zip(
                result.tokens, starts, [*starts[1:], utterance.seconds], strict=False
            )
        ]
        return aligned(" ".join(_TAG.sub("", result.text).split()), words, utterance)

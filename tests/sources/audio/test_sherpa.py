"""The real sherpa-onnx, on tiny models with the inputs, outputs and metadata of the real ones.

They say the same words wherever the sound is loud, a token to each four frames of 60 ms.
"""

import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from jianbao.base.errors import ModelError
from tests.sources.audio.test_recordings import segments_of

TAGS = ["<|zh|>", "<|HAPPY|>", "<|BGM|>", "<|withitn|>"]
SAID = {
    "sensevoice": [*"青云大桥", "，", "▁LNG", *"船通航", "。", "<|Applause|>"],
    "paraformer": [*"青云大桥", "l@@", "ng", "<unk>", *"船通航"],
}
METADATA = {"lfr_window_size": 7, "lfr_window_shift": 6}
METADATA |= {"neg_mean": ",".join("0" * 560), "inv_stddev": ",".join("1" * 560)}
SENSE_VOICE = {"model_type": "sense_voice_ctc", "normalize_samples": 0}
SENSE_VOICE |= {"with_itn": 14, "without_itn": 15, "lang_auto": 0, "lang_zh": 3, "lang_en": 4}
SENSE_VOICE |= {"lang_yue": 7, "lang_ja": 11, "lang_ko": 12}
# `fires` is 1 at each frame that gives a token, and `counts` says which token that is.
BODY = """
    energy = ReduceMean <axes = [2], keepdims = 0> (x)
    is_loud = Greater (energy, threshold)
    loud = Cast <to = 7> (is_loud)
    so_far = CumSum (loud, one)
    phase = Mod (so_far, four)
    is_due = Equal (phase, one)
    is_firing = And (is_loud, is_due)
    fires = Cast <to = 7> (is_firing)
    counts = CumSum (fires, one)
    places = Mod (counts, period)
    ids = Gather (said, places)
"""
GRAPHS = {
    "sensevoice": f"""
    tiny (float[N, T, 560] x, int32[N] x_length, int32[N] language, int32[N] text_norm)
        => (float[N, U, V] logits) {{ {BODY}
        fired = Mul (ids, fires)
        tagged = Concat <axis = 1> (tags, fired)
        logits = Gather (eye, tagged)
    }}""",
    "paraformer": f"""
    tiny (float[N, T, 560] x, int32[N] speech_lengths) => (float[N, U, V] logits,
        int32[N] token_num, float[N, P] us_alphas, float[N, P] us_cif_peak) {{ {BODY}
        chosen = Squeeze (is_firing)
        fired = Compress <axis = 1> (ids, chosen)
        ended = Concat <axis = 1> (fired, end)
        logits = Gather (eye, ended)
        token_num = Identity (speech_lengths)
        column = Unsqueeze (fires, last_axis)
        thirds = Mul (column, first_third)
        upsampled = Reshape (thirds, row)
        peaks = Concat <axis = 1> (upsampled, last_peak)
        us_cif_peak = Cast <to = 1> (peaks)
        us_alphas = Identity (us_cif_peak)
    }}""",
}


def build(kind, folder, metadata=METADATA):
    tokens = ["<blank>", "<s>", "</s>", *TAGS, *SAID[kind]]
    said = np.roll([tokens.index(token) for token in SAID[kind]], 1)
    constants = {"one": 1, "four": 4, "period": len(said), "said": said, "tags": [[3, 4, 5, 6]]}
    constants |= {"end": [[2]], "last_axis": [2], "first_third": [1, 0, 0], "row": [1, -1]}
    constants |= {"last_peak": [[1]], "threshold": np.float32(5)}
    constants["eye"] = np.eye(len(tokens), dtype=np.float32)
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 13]>' + GRAPHS[kind])
    used = {name for node in model.graph.node for name in node.input} & constants.keys()
    model.graph.initializer.extend(numpy_helper.from_array(np.array(constants[n]), n) for n in used)
    own = SENSE_VOICE if kind == "sensevoice" else {"model_type": "paraformer"}
    metadata = {**metadata, **own, "vocab_size": len(tokens)}
    onnx.helper.set_model_props(model, {name: str(value) for name, value in metadata.items()})
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.int8.onnx")
    (folder / "tokens.txt").write_text("".join(f"{t} {n}\n" for n, t in enumerate(tokens)))
    return folder


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("sensevoice", [*"青云大", "桥， ", "LNG", *"船通", "航。"]),
        ("paraformer", [*"青云大", "桥 ", "l", "ng ", *"船通航"]),
    ],
)
def test_tokens_come_with_their_times_and_marks_and_without_tags(short, tmp_path, kind, words):
    path, (start, end) = short
    [segment] = segments_of(path, ["周明远"], recognizer=str(build(kind, tmp_path)))
    assert [word.text for word in segment.words[: len(words)]] == words
    assert segment.text.startswith("".join(words)) and not {*"<@▁"} & {*segment.text}
    assert (segment.start, segment.end) == pytest.approx((start, end), abs=0.6)
    assert segment.words[1].start - segment.words[0].start == pytest.approx(0.24, abs=0.011)


def test_a_name_is_looked_up_in_the_hubs_cache(short, tmp_path, jianbao, monkeypatch):
    kept = tmp_path / "models--csukuangfj--sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17"
    build("sensevoice", kept / "snapshots" / ("0" * 40))
    (kept / "refs").mkdir()
    (kept / "refs" / "main").write_text("0" * 40)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = jianbao("run", short[0], "--recognizer", "sensevoice", "--json")
    assert json.loads(result.stdout.splitlines()[0])["sentences"][0]["text"].startswith(
        "青云大桥，"
    )
    result = jianbao("run", short[0], "--recognizer", "paraformer")
    assert result.returncode and "could not be fetched" in result.stderr


def test_a_model_of_another_kind_or_a_damaged_one_is_named(short, tmp_path):
    with pytest.raises(ModelError, match="not sherpa-onnx's SenseVoice or Paraformer"):
        segments_of(short[0], recognizer=str(build("paraformer", tmp_path, metadata={})))
    (tmp_path / "model.int8.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="cannot be loaded"):
        segments_of(short[0], recognizer=str(tmp_path))
    (tmp_path / "tokens.txt").unlink()
    with pytest.raises(ModelError, match=r"needs tokens\.txt"):
        segments_of(short[0], recognizer=str(tmp_path))

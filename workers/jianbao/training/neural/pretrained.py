"""Fetches the pretrained model, and writes the part of it that we keep."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from jianbao.neural.layout import LONGEST_WINDOW, SPECIAL_TOKENS
from jianbao.text.scripts import fold
from jianbao.training.neural.encoder_graph import encoder_graph

PRETRAINED = "google-bert/bert-base-chinese"
# Each further layer costs a fifth more time, and two cores must keep up with 500 channels.
LAYERS = 4


def write_encoder(path: Path) -> list[str]:
    """Returns the vocabulary: the pretrained tokens that a folded atom can be."""
    tokens = Path(hf_hub_download(PRETRAINED, "vocab.txt")).read_text("utf-8").split("\n")
    rows = [
        row
        for row, token in enumerate(tokens)
        if token in SPECIAL_TOKENS or (token.isalnum() and fold(token) == token)
    ]
    weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    path.write_bytes(encoder_graph(weights, rows, LAYERS, LONGEST_WINDOW + 2).SerializeToString())
    return [tokens[row] for row in rows]

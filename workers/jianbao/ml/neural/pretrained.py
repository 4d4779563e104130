"""Reads the pretrained model, from the hub or from a folder, and takes the part that we keep."""

from hashlib import blake2b
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.numpy import load_file

from jianbao.base.errors import ModelError
from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import HubEncoder
from jianbao.ml.neural.layout import OPENING, SPECIAL_TOKENS
from jianbao.text.scripts import fold


def _refusal(encoder: HubEncoder, folder: Path | None, cause: str) -> ModelError:
    return ModelError(
        f"{folder or encoder.model} {cause}; give --encoder a folder with the vocab.txt and "
        f"model.safetensors of {encoder.model}"
    )


def _files(encoder: HubEncoder, folder: Path | None) -> tuple[list[str], dict[str, Floats]]:
    try:
        vocabulary, weights = (
            Path(folder, name) if folder else Path(hf_hub_download(encoder.model, name))
            for name in ("vocab.txt", "model.safetensors")
        )
        return vocabulary.read_text("utf-8").split("\n"), load_file(weights)
    except (OSError, UnicodeError, SafetensorError) as error:
        raise _refusal(encoder, folder, f"cannot be read ({error})") from None


def _original_name(name: str) -> str:
    """transformers renames some weights when it saves a model again."""
    return (
        name.removeprefix("bert.")
        .replace("Norm.weight", "Norm.gamma")
        .replace("Norm.bias", "Norm.beta")
    )


def pretrained_weights(encoder: HubEncoder, folder: Path | None = None) -> dict[str, Floats]:
    """The weights of the encoder's layers, and of the tokens that a folded atom can be."""
    tokens, stored = _files(encoder, folder)
    stored = {_original_name(name): value for name, value in stored.items()}
    words, places, kinds = (
        stored.get(f"embeddings.{table}_embeddings.weight")
        for table in ("word", "position", "token_type")
    )
    if words is None or places is None or kinds is None or _digest(places) != encoder.digest:
        raise _refusal(encoder, folder, "holds another model's weights")
    rows = [
        row
        for row, token in enumerate(tokens)
        if token in SPECIAL_TOKENS or (token.isalnum() and fold(token) == token)
    ]
    kept = ("embeddings.LayerNorm", *(f"encoder.layer.{n}." for n in range(encoder.layers)))
    weights = {name: value for name, value in stored.items() if name.startswith(kept)}
    return weights | {"tokens": words[rows], "places": places[: OPENING + 2] + kinds[0]}


def _digest(table: Floats) -> str:
    return blake2b(table.tobytes(), digest_size=8).hexdigest()

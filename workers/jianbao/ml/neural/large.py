"""Builds the large engine's encoder, which is too big to ship, and keeps it for later runs."""

import logging
import os
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path

import numpy as np

from jianbao.base.errors import ModelError
from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import Arrays, ModelFolder

# Raise this with any change to the graph, since users keep the file.
_GRAPH_VERSION = 2

_log = logging.getLogger(__name__)


def merged(weights: Mapping[str, Floats], adapters: Arrays) -> dict[str, Floats]:
    """The weights with low-rank adapters added: W + BA (Hu et al. 2021)."""
    result = dict(weights)
    for name in {name.rpartition(".")[0] for name in adapters}:
        up, down = (adapters[f"{name}.{side}"].astype(np.float32) for side in ("up", "down"))
        result[f"{name}.weight"] = weights[f"{name}.weight"] + up @ down
    return result


def built_large_encoder(models: ModelFolder, pretrained: Path | None) -> Path:
    """The graph's file. It is built once, from the `pretrained` folder or else from the hub."""
    try:
        from huggingface_hub import cached_assets_path

        from jianbao.ml.neural.encoder_graph import encoder_graph
        from jianbao.ml.neural.pretrained import pretrained_weights
    except ModuleNotFoundError as error:
        raise ModelError(f"{error}; install the `large` extra: pip install '.[large]'") from None
    encoder = models.large_encoder
    described = repr((encoder, encoder.adapters and models.digest_of(encoder.adapters)))
    name = (
        f"large-encoder-{_GRAPH_VERSION}-{blake2b(described.encode(), digest_size=4).hexdigest()}"
    )
    try:
        path = Path(cached_assets_path("jianbao"), f"{name}.onnx")
        if not path.exists():
            _log.warning("building the large encoder from %s, once", pretrained or encoder.model)
            adapters = models.load(encoder.adapters) if encoder.adapters else {}
            weights = merged(pretrained_weights(encoder, pretrained), adapters)
            # Several workers may start together.
            partial = path.with_suffix(f".{os.getpid()}.part")
            partial.write_bytes(encoder_graph(weights, encoder.taps).SerializeToString())
            partial.replace(path)
    except OSError as error:
        raise ModelError(
            f"the large encoder cannot be kept ({error}); set HF_HOME to a folder with 600 MB free"
        ) from None
    return path

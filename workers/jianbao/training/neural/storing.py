"""Reads an engine's network from a model folder into torch, and writes it back."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from msgspec.structs import replace

from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import HubEncoder, ModelFolder, unpack_words
from jianbao.ml.neural.encoder_graph import encoder_graph, encoder_weights
from jianbao.ml.neural.gazetteer import GAZETTEER
from jianbao.ml.neural.large import merged
from jianbao.ml.neural.layout import ADAPTERS, ENCODER, HEAD, HEADLINE_HEAD, TOKENS, Vocabulary
from jianbao.ml.neural.pretrained import pretrained_weights
from jianbao.training.neural.encoder import Weights
from jianbao.training.neural.head_graph import head_graph, head_weights
from jianbao.training.neural.network import TrainedNetwork, is_adapter

_LAST_LAYER = ((-1,),)


def vocabulary_of(models: ModelFolder) -> Vocabulary:
    return Vocabulary(unpack_words(models.load(TOKENS)["tokens"]))


def pretrained_network(
    models: ModelFolder, encoder: HubEncoder, pretrained: Path | None
) -> TrainedNetwork:
    """A pretrained encoder under heads that have learned nothing."""
    weights = _tensors(pretrained_weights(encoder, pretrained))
    return TrainedNetwork(weights, encoder.taps, vocabulary_of(models).ids([]).tolist())


def load_network(models: ModelFolder, engine: str, pretrained: Path | None) -> TrainedNetwork:
    if engine == "large":
        network = pretrained_network(models, models.large_encoder, pretrained)
        if adapters := models.large_encoder.adapters:
            network.encoder |= _tensors(models.load(adapters))
    else:
        weights = _tensors(encoder_weights(onnx.load(models.path(ENCODER))))
        network = TrainedNetwork(weights, _LAST_LAYER, vocabulary_of(models).ids([]).tolist())
    for head, part in ((network.head, HEAD[engine]), (network.headline, HEADLINE_HEAD[engine])):
        head.start_from(_tensors(head_weights(onnx.load(models.path(part)))))
    return network


def save_network(network: TrainedNetwork, models: ModelFolder, engine: str) -> None:
    """Saves all that the heads fit, since a later release may ship another encoder."""

    def save(part: str, graph: onnx.ModelProto, large_encoder: HubEncoder | None = None) -> None:
        onnx.save(graph, models.folder / part)
        models.register(part, large_encoder)

    weights, described = _arrays(network.encoder), None
    adapters = {n: weights.pop(n).astype(np.float16) for n in [*filter(is_adapter, weights)]}
    if engine == "large":
        described = replace(models.large_encoder, adapters=ADAPTERS)
        models.save(ADAPTERS, adapters)
    else:
        save(ENCODER, encoder_graph(merged(weights, adapters)))
    save(HEAD[engine], head_graph(_arrays(network.head.state_dict())), described)
    if len(network.adapters):
        save(HEADLINE_HEAD[engine], head_graph(_arrays(network.headline.state_dict())))
    for part in (TOKENS, GAZETTEER):
        models.save(part, models.load(part))


def _tensors(arrays: Mapping[str, Floats]) -> Weights:
    return {name: torch.from_numpy(value).float() for name, value in arrays.items()}


def _arrays(tensors: Weights) -> dict[str, Floats]:
    return {name: value.detach().numpy() for name, value in tensors.items()}

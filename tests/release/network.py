"""Makes a small neural model folder with a release's own graph builders.

A trained one takes 43 MB. This one has the same files, inputs and outputs, and weights that are
set by hand: each atom is a word, and a noun.
"""

import numpy as np
import onnx

from jianbao.ml.model_folder import ModelFolder, unpack_words
from jianbao.ml.neural.encoder_graph import encoder_graph
from jianbao.ml.neural.gazetteer import FLAGS
from jianbao.ml.neural.layout import HEADS, OPENING, OUTPUTS, PAIR_BUCKETS, PLACES
from jianbao.text.tags import PKU_TAGS
from jianbao.training.neural.head_graph import head_graph

WIDTH, HIDDEN = 64, 4


def freeze_network(release):
    models, tokens = ModelFolder.create(release / "neural"), ModelFolder().load("tokens.npz")
    count, outputs = len(unpack_words(tokens["tokens"])), sum(HEADS.values())
    encoder = {"tokens": (count, WIDTH), "places": (OPENING + 2, WIDTH)}
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    dense += [f"{part}.dense" for part in ("attention.output", "intermediate", "output")]
    for name in (f"encoder.layer.0.{part}" for part in dense):
        encoder |= {f"{name}.weight": (WIDTH, WIDTH), f"{name}.bias": (WIDTH,)}
    for norm in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        encoder |= {f"{norm}.LayerNorm.{part}": (WIDTH,) for part in ("gamma", "beta")}
    head = {"tokens.weight": (count, 1), "pairs.weight": (PAIR_BUCKETS, 1)}
    for name, shape in {
        "project": (1, WIDTH),
        "listed": (1, FLAGS),
        "output": (outputs, 2 * HIDDEN),
    }.items():
        head |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for name in (
        f"layers.0.{{}}_{part}_l0{way}" for part in ("ih", "hh") for way in ("", "_reverse")
    ):
        head |= {name.format("weight"): (4 * HIDDEN, HIDDEN), name.format("bias"): (4 * HIDDEN,)}
    encoder, head = ({n: np.full(s, 0.01, "f") for n, s in own.items()} for own in (encoder, head))
    chosen = {"place": PLACES.index("single"), "pos": PKU_TAGS.index("n")}
    for name, columns in OUTPUTS.items():
        head["output.bias"][columns.start + chosen.get(name, 0)] = 20
    for part, graph in (("encoder.onnx", encoder_graph(encoder)), ("head.onnx", head_graph(head))):
        onnx.save(graph, models.folder / part)
        models.register(part)
    models.save("tokens.npz", tokens)

"""Makes the neural engine from corpora, or fine-tunes the one that a folder has."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from hashlib import blake2b

import msgspec
import onnx
import torch

from jianbao.model_folder import ModelFolder, pack_words, unpack_words
from jianbao.neural.layout import ENCODER, HEAD, TOKENS, Vocabulary
from jianbao.training.corpus import Record
from jianbao.training.neural.batches import Shards
from jianbao.training.neural.features import noisy_windows, write_shards
from jianbao.training.neural.fitting import fit
from jianbao.training.neural.head import Head
from jianbao.training.neural.head_graph import head_graph, head_weights
from jianbao.training.neural.pretrained import write_encoder
from jianbao.training.neural.recipe import source_for, with_renamed

# Epochs, and the peak learning rate.
FROM_SCRATCH = (2.0, 2e-3)
FINE_TUNING = (3.0, 3e-4)


def train_network(
    corpora: Mapping[str, Sequence[Record]],
    models: ModelFolder,
    from_scratch: bool,
    epochs: float | None,
    seed: int,
) -> None:
    """Features and checkpoints wait in the folder until the end, so that a run can be resumed."""
    asked = msgspec.json.encode([corpora, from_scratch, epochs, seed])
    work = models.folder / f"unfinished-{blake2b(asked, digest_size=4).hexdigest()}"
    torch.manual_seed(seed)
    if from_scratch:
        models.save(TOKENS, {"tokens": pack_words(write_encoder(models.folder / ENCODER))})
        models.register(ENCODER)
    tokens = unpack_words(models.load(TOKENS)["tokens"])
    passes = {}
    for name, records in with_renamed(corpora, seed).items():
        print(f"encoding {name}", file=sys.stderr, flush=True)
        source = source_for(name, records)
        examples = noisy_windows(records, source, seed)
        write_shards(examples, models.path(ENCODER), Vocabulary(tokens), work / name)
        passes[work / name] = source.passes
    head = Head(len(tokens))
    if not from_scratch:
        weights = head_weights(onnx.load(models.path(HEAD)))
        head.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
    usual_epochs, rate = FROM_SCRATCH if from_scratch else FINE_TUNING
    fit(head, Shards(passes), epochs or usual_epochs, rate, seed, work / "head.safetensors")
    trained = {name: value.numpy() for name, value in head.state_dict().items()}
    (models.folder / HEAD).write_bytes(head_graph(trained).SerializeToString())
    models.register(HEAD)
    shutil.rmtree(work)

"""Converts SmolLM2 or Granite 3 from the hub's format to llama.cpp's, without torch."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

# llama.cpp's name for the way in which each kind of model cuts text into words.
_PRETOKENIZERS = {"llama": "smollm", "granite": "refact"}


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    numbers |= added
    tokens, special = sorted(numbers, key=numbers.get), {*added.values()}
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRETOKENIZERS[writer.arch])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[number in special] for number in range(len(tokens))])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    writer.add_bos_token_id(numbers[settings["bos_token"]])
    writer.add_eos_token_id(numbers[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    deserialize: Any = safetensors.deserialize  # it has no types
    parts = sorted(folder.glob("*.safetensors"))
    for name, tensor in (each for part in parts for each in deserialize(part.read_bytes())):
        # numpy has no bfloat16, which is the upper half of a float32.
        bits = np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16
        weights = bits.view("<f4").reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # The hub rotates a head's two halves together, and llama.cpp its neighbouring rows.
            halves = weights.reshape(-1, 2, head // 2, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        own = names.get_name(name, try_suffixes=(".weight",))
        assert own and tensor["dtype"] == "BF16", name
        writer.add_tensor(own, weights.astype(np.float16) if weights.ndim > 1 else weights)


def convert(repository: str, path: Path) -> None:
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "*.safetensors"]
    folder = Path(snapshot_download(repository, allow_patterns=files))
    config, draft = json.loads((folder / "config.json").read_bytes()), path.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, config["model_type"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    if writer.arch == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    _add_vocabulary(writer, folder)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(path)


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))

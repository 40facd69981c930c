"""Cases of an encoder's folder, with damage to its config, its tokenizer or its weights."""

import json
import string
from functools import cache
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzz.cases import Case
from fuzz.forgery import change_json, changed_array
from fuzz.mutations import mutated, of_bytes
from fuzz.specimens import Variant, config_and_data, model_of

_SIZE, _INNER, _POSITIONS, _DEPTH = 8, 12, 34, 2
_PIECES = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *string.ascii_lowercase]
_PIECES += [f"##{letter}" for letter in string.ascii_lowercase]


def encoder_case(variant: Variant, specimens: Path, random: Random) -> Case:
    """Train a linear model on the vectors of a damaged encoder."""
    model_of(variant, specimens)  # for its imports
    for name in "ml_dtypes", "onnx", "onnxruntime":
        import_module(name)
    folder = encoder_files(random.choice(["bert", "roberta"]))
    name = random.choice(list(folder))
    folder[name] = _damaged(name, folder[name], random)
    settings = variant.settings | {
        "learner": "liblinear",
        "features.encoder": "./encoder",
        "features.encoder_layers": random.choice([[], [], [0], [0, _DEPTH]]),
        "features.encoder_precision": random.choice(["int8", "float32"]),
    }
    given = config_and_data(variant) | {f"encoder/{name}": content for name, content in folder.items()}
    return Case(given, [("train", {"config": variant.config, "settings": settings})])


def encoder_files(family: str) -> dict[str, bytes]:
    """Return a tiny encoder with random weights, laid out as `transformers` saves one."""
    from safetensors.numpy import save

    config = {
        "model_type": family,
        "num_hidden_layers": _DEPTH,
        "num_attention_heads": 2,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
        "pad_token_id": 1,
    }
    return {
        "config.json": json.dumps(config, indent=1).encode(),
        "tokenizer.json": _tokenizer(),
        "model.safetensors": save(_weights()),
    }


def _damaged(name: str, content: bytes, random: Random) -> bytes:
    """Most changes keep the file's syntax, so that they reach the code behind its parser."""
    from safetensors.numpy import save

    is_json = name.endswith(".json")
    if random.random() < 0.25:
        return mutated(content, random) if is_json else of_bytes(content, random)
    if is_json:
        value = json.loads(content)
        change_json(value, random)
        return json.dumps(value).encode()
    weights = _weights()
    key = random.choice([key for key in weights if random.random() < 0.3 or key.startswith("embeddings")])
    old = weights.pop(key)
    return save(weights if random.random() < 0.1 else weights | {key: changed_array(old, random).copy()})


def _weights() -> dict[str, NDArray[Any]]:
    rows = {"word": len(_PIECES), "position": _POSITIONS, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (count, _SIZE) for name, count in rows.items()}
    modules: dict[str, tuple[int, ...]] = {"embeddings.LayerNorm": (_SIZE,)}
    for layer in (f"encoder.layer.{n}" for n in range(_DEPTH)):
        for name in "self.query", "self.key", "self.value", "output.dense":
            modules[f"{layer}.attention.{name}"] = _SIZE, _SIZE
        modules[f"{layer}.intermediate.dense"] = _INNER, _SIZE
        modules[f"{layer}.output.dense"] = _SIZE, _INNER
        modules[f"{layer}.attention.output.LayerNorm"] = modules[f"{layer}.output.LayerNorm"] = (_SIZE,)
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(0)
    return {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}


@cache
def _tokenizer() -> bytes:
    """Return a WordPiece tokenizer that spells out every word."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(_PIECES)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    tokenizer.add_special_tokens(_PIECES[:4])
    return str(tokenizer.to_str(pretty=True)).encode()

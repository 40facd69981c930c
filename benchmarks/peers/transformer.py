"""Time an encoder alone on a file of tokenised sentences, and print its words a second.

    python -m benchmarks.peers.transformer RUNTIME MODEL LAYERS FILE

Each runtime gets batches of sentences of like length, which is its best case. Loading is not timed.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BATCH = 16
Encode = Callable[[list[list[str]]], object]


def pytorch(name: str, layers: int) -> Encode:
    import torch
    import transformers

    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    model = transformers.AutoModel.from_pretrained(name, num_hidden_layers=layers).eval()

    @torch.inference_mode()
    def encode(sentences: list[list[str]]) -> None:
        for first in range(0, len(sentences), BATCH):
            batch = sentences[first : first + BATCH]
            model(**tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt"))

    return encode


def ctranslate2(name: str, layers: int) -> Encode:
    import ctranslate2 as runtime
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    with tempfile.TemporaryDirectory() as folder:
        transformers.AutoModelForMaskedLM.from_pretrained(name, num_hidden_layers=layers).save_pretrained(
            folder
        )
        tokenizer.save_pretrained(folder)
        converted = runtime.converters.TransformersConverter(folder).convert(
            f"{folder}/int8", quantization="int8"
        )
        model = runtime.Encoder(converted, intra_threads=1, compute_type="int8")

    def encode(sentences: list[list[str]]) -> None:
        for first in range(0, len(sentences), BATCH):
            model.forward_batch(
                tokenizer(sentences[first : first + BATCH], is_split_into_words=True).input_ids
            )

    return encode


def main() -> None:
    runtime, name, layers, path = sys.argv[1:]
    sentences = sorted(map(str.split, Path(path).read_text(encoding="utf-8").splitlines()), key=len)
    encode = {"pytorch": pytorch, "ctranslate2": ctranslate2}[runtime](name, int(layers))
    encode(sentences[:BATCH])
    started = time.perf_counter()
    encode(sentences)
    print(sum(map(len, sentences)) / (time.perf_counter() - started))


if __name__ == "__main__":
    main()

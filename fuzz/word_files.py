"""Cases of the files that describe words: gazetteers, clusters, and vectors as text or in binary."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from fuzz.cases import Case
from fuzz.mutations import mutated, of_bytes
from fuzz.specimens import SAMPLES, Variant, config_and_data, files, model_of

_DIMENSIONS = 4


def word_file_case(kind: str, variant: Variant, specimens: Path, random: Random) -> Case:
    """Train with a damaged file of this kind."""
    model_of(variant, specimens)  # for its imports
    change = random.choice([mutated, of_bytes]) if kind == "binary-vectors" else mutated
    content = change(random.choice(_specimens()[kind]), random)
    key = kind.removeprefix("binary-")
    settings = variant.settings | {f"features.{key}": {"names": "words"} if key == "gazetteers" else "words"}
    calls = [("train", {"config": variant.config, "settings": settings})]
    return Case(config_and_data(variant) | {"words": content}, calls)


@cache
def _specimens() -> Mapping[str, list[bytes]]:
    """Return sound files of each kind, one for each of its dialects. They hold words of the samples."""
    lines = files()[f"{SAMPLES}/ner/train.txt"].splitlines()
    words = list(dict.fromkeys(line.split()[0] for line in lines if line))[:30]
    values = np.random.default_rng(0).normal(size=(len(words), _DIMENSIONS)).astype("<f4")
    header = b"%d %d\n" % values.shape
    pairs = list(zip(words, values, strict=True))
    text = b"".join(b" ".join([word, *(b"%.3f" % each for each in row)]) + b"\n" for word, row in pairs)
    names = [b" ".join(words[n : n + 1 + n % 3]) for n in range(0, len(words), 2)]
    clusters = "".join(f"{n % 11:b}\t{word.decode()}\t{n + 1}\n" for n, word in enumerate(words)).encode()
    return {
        "gazetteers": [b"\n".join([*names, b'"Lisbon, Portugal"', b"-LRB- a -RRB-", b""])],
        "clusters": [clusters, clusters.replace(b"\t", b" ")],
        "vectors": [text, header + text, text.replace(b" ", b"\t")],
        "binary-vectors": [
            header + b"".join(word + b" " + row.tobytes() + end for word, row in pairs)
            for end in (b"\n", b"")
        ],
    }

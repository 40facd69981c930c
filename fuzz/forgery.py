"""Damage to a model's manifest and arrays, under a checksum that is right."""

import copy
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzz.mutations import mutated
from searncli.storage.archive import DTYPES, read_archive, write_archive

_NAMES = "form upos xpos tag lemma feats head deprel tree chunk ner label translation seen".split()
_VALUES = [
    *[None, True, 0, 1, 2, -1, 1000, 2**31, 2**63, 10**400, 0.5, -0.5, 1e-320, 1e308],
    *[
        "",
        "x",
        "form",
        "upos",
        "head",
        "tree",
        "translation",
        "ignore",
        "nan",
        "(",
        "\ud800",
        "a{99999999999}",
    ],
    *["w.label", "w-1.label", "w+99.label", "w.form" + ".lower" * 2000, "form.x", "1e3"],
    *[[], [[]], [""], [0], {}, {"x": "y"}],
]


def forged(model: Path, random: Random) -> bytes:
    manifest, arrays = read_archive(model)
    for _ in range(random.choice([1, 1, 1, 2])):
        if (draw := random.random()) < 0.08:  # a name changes everywhere, so that its uses still agree
            text = json.dumps(manifest)
            old = random.choice([name for name in _NAMES if name in text] or _NAMES)
            manifest = json.loads(re.sub(rf'(?<=[".]){old}(?=[".])', random.choice(_NAMES), text))
        elif draw < 0.5 or not arrays:
            change_json(manifest, random)
        else:
            name = random.choice(list(arrays))
            arrays[name] = changed_array(arrays[name], random)
    stream = io.BytesIO()
    write_archive(stream, manifest, arrays)
    return stream.getvalue()


def _places(value: Any, kind: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each value's kind, its container, and its key there. All the items of a list are of one kind."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        own = f"{kind}/{key if isinstance(key, str) and not kind.endswith(('ies', 'settings')) else ''}"
        yield own, value, key
        yield from _places(value[key], own)


def change_json(manifest: dict[str, Any], random: Random) -> None:
    # A kind is drawn first, or nearly every change would be to one of the many atoms.
    kinds: dict[str, list[tuple[Any, Any]]] = {}
    for kind, container, key in _places(manifest):
        kinds.setdefault(kind, []).append((container, key))
    places = random.choice(list(kinds.values()))
    container, key = random.choice(places)
    other, its_key = random.choice(random.choice([places, random.choice(list(kinds.values()))]))
    value = copy.deepcopy(random.choice([random.choice(_VALUES), other[its_key]]))
    match random.randrange(6):
        case 0:
            del container[key]
        case 1 if isinstance(container, list):
            container.insert(key, value)
        case 1:
            container[str(random.choice(_VALUES))] = container[key]
        case _:
            container[key] = value


def changed_array(array: NDArray[Any], random: Random) -> NDArray[Any]:
    if array.dtype == np.uint8 and random.random() < 0.8:  # lines of text
        return np.frombuffer(mutated(array.tobytes(), random), np.uint8)
    if array.size and random.random() < 0.65:
        return _with_values(array, random)
    rows = np.atleast_1d(array)
    with np.errstate(all="ignore"):
        retyped = array.astype(random.choice(sorted(DTYPES)))
    shapes = [
        rows[:0],
        rows[1:],
        rows[:-1],
        rows[::-1],
        rows[..., :-1],
        rows[..., None],
        rows.T,
        rows.ravel(),
    ]
    return random.choice([*shapes, np.concatenate([rows, rows]), np.zeros((), array.dtype), *[retyped] * 3])


def _with_values(array: NDArray[Any], random: Random) -> NDArray[Any]:
    flat = array.flatten()
    values = [0, 1, random.choice(flat)]
    if array.dtype.kind == "f":
        values += [-1, np.nan, np.inf, -np.inf, np.finfo(array.dtype).max, np.finfo(array.dtype).min]
    elif array.dtype.kind != "b":
        limits = np.iinfo(array.dtype)
        near = [-1, -2, int(flat.max()) + 1, len(flat), 2**31, limits.min, limits.max]
        near += [0x7F800000, 0x7F7FFFFF, -0x800000]  # a classifier's weights are the bits of floats
        values += [value for value in near if limits.min <= value <= limits.max]
    start = random.randrange(len(flat))
    where = random.choice([start, start, -1, slice(start, None), slice(start % 2, None, 2), slice(None)])
    flat[where] = random.choice(values)
    return flat.reshape(array.shape)

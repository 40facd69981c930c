"""The shape of a model's manifest. What its values mean is checked by the classes that take them."""

from typing import Any

from searncli.runtime.arrays import LARGEST

# A type stands for a value, `[shape]` for a list, `{str: shape}` for any names, and `object` for anything.
_PLACE = {str: str}  # of an array or of lines
_CLASSIFIER = {"scale": float, "index": _PLACE, "weights": _PLACE, "dense": _PLACE}
_STAGE = {
    "settings": {str: object},
    "roles": [str],
    "tables": {str: _PLACE},
    "columns": [str],
    "templates": [[[str]]],
    "patterns": {str: str},
    "vocabularies": {str: _PLACE},
    "facts": {str: object},
    "counts": {str: _PLACE},
    "members": [[_CLASSIFIER]],
}
RESOURCES = {str: {"kind": str, "tables": {str: _PLACE}}}  # only a model that has some lists them
SPLITTER = {"stages": [_STAGE], "endings": [str]}  # under `splitter`, in a model that has one
MANIFEST = {
    "task": str,
    "data_hashes": {str: str},
    "iterations": [
        {"stage": str, "iteration": int, "beta": float, "examples": int, "dev": float, "kept": bool}
    ],
    "layout": [str],
    "labels": {str: [str]},
    "words": _PLACE,
    "unknown_share": float,
    "taggers": int,
    "stages": [_STAGE],
}


def check_shape(value: Any, shape: Any, name: str = "manifest") -> None:
    """Raise ValueError unless the JSON value has this shape. It may have further keys."""
    if isinstance(shape, list) and isinstance(value, list):
        for item in value:
            check_shape(item, shape[0], name)
    elif isinstance(shape, dict) and isinstance(value, dict):
        for key, part in (dict.fromkeys(value, shape[str]) if str in shape else shape).items():
            if key not in value:
                raise ValueError(f"{name} lacks {key}")
            check_shape(value[key], part, f"{name}.{key}")
    elif shape is float and type(value) in (int, float):
        if not abs(value) <= LARGEST:
            raise ValueError(f"{name} is out of range")
    elif shape is not object and type(value) is not shape:
        raise ValueError(f"{name} has the wrong type")

"""The arrays of a model's file, and the references by which its manifest names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.features.packed_words import PackedWords
from searncli.runtime.tables import Tables
from searncli.storage.manifest import Reference


@dataclass(frozen=True)
class ArrayStore:
    """Holds arrays by name.

    Each can be taken only once, so that a small file cannot expand into a huge model.
    """

    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def put(self, name: str, value: Sequence[str] | NDArray[Any]) -> Reference:
        """Store an array, or strings as lines of UTF-8. No string of a corpus holds a line feed."""
        if isinstance(value, np.ndarray):
            self.arrays[name] = value
            return {"array": name}
        self.arrays[name] = np.frombuffer("".join(f"{line}\n" for line in value).encode(), np.uint8)
        return {"lines": name}

    def put_tables(self, folder: str, tables: Tables) -> dict[str, Reference]:
        return {name: self.put(f"{folder}/{name}", value) for name, value in tables.items()}

    def take_array(self, reference: Reference) -> NDArray[Any]:
        return self.arrays.pop(reference["array"])

    def take_lines(self, reference: Reference) -> Sequence[str]:
        return PackedWords(self.arrays.pop(reference["lines"]).tobytes())

    def take_tables(self, references: Mapping[str, Reference]) -> Tables:
        return {
            name: self.take_array(each) if "array" in each else self.take_lines(each)
            for name, each in references.items()
        }

"""Real-valued features: the numbers that tokens carry, read at the words that a state points at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from searncli.features.context import StateContext
from searncli.features.lexicon import Tokens
from searncli.features.templates import Atom, FeatureSchema
from searncli.runtime.arrays import Reals


def is_real(template: Sequence[Atom], schema: FeatureSchema, widths: Mapping[str, int]) -> bool:
    """Whether it reads one word's numbers and nothing else. Any other template reads them quantised."""
    return (
        len(template) == 1 and template[0].attribute in widths and schema.places.get(template[0].place) == 1
    )


@dataclass(frozen=True)
class DenseFeatures:
    """One decision's real-valued templates."""

    atoms: Sequence[Atom] = ()
    widths: Mapping[str, int] = field(default_factory=dict)  # how many numbers each attribute has

    @property
    def names(self) -> list[str]:
        """Of its measures, which follow any of the task's own."""
        return [
            f"{atom.place}{f'{atom.offset:+}' if atom.offset else ''}.{atom.attribute}"
            + (f"[{n + 1}]" if self.widths[atom.attribute] > 1 else "")
            for atom in self.atoms
            for n in range(self.widths[atom.attribute])
        ]

    def read(self, context: StateContext, tokens: Tokens) -> Reals:
        """[row, measure]; the task's own measures, then these atoms', which are 0 where there is no word."""
        starts, ends = tokens.offsets[context.sentence], tokens.offsets[context.sentence + 1]
        parts = [] if context.dense_values is None else [context.dense_values]
        for atom in self.atoms:
            place = context.places[atom.place].ravel()
            token = starts + place + atom.offset
            there = (place >= 0) & (starts <= token) & (token < ends)
            parts.append(np.zeros((len(token), self.widths[atom.attribute]), np.float32))
            parts[-1][there] = tokens.reals[atom.attribute][token[there]]
        return np.hstack(parts)

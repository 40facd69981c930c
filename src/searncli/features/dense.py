"""Dense features: the real numbers that tokens carry, read at the words that a state points at.

The numbers come from resources, such as word vectors or a numeric column of the input. An encoder's
vectors are dense too, but rows only point at them, as `encoded.py` explains. Their width counts as 0 here.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from searncli.features.templates import Atom, FeatureSchema


def is_dense(template: Sequence[Atom], schema: FeatureSchema, numeric: Collection[str]) -> bool:
    """Return whether a template gives dense features, which it does if it reads only one word's numbers.

    `numeric` holds the attributes that have numbers. Any other template reads them quantised, as categories.
    """
    return (
        len(template) == 1 and template[0].attribute in numeric and schema.places.get(template[0].place) == 1
    )


@dataclass(frozen=True)
class DenseFeatures:
    """The templates of one decision that give dense features. Each is a single atom."""

    atoms: Sequence[Atom] = ()
    widths: Mapping[str, int] = field(default_factory=dict)  # how many numbers each attribute has
    vector_width: int = 0  # the encoder's

    @property
    def copied(self) -> list[Atom]:
        """The templates whose numbers are copied into each row."""
        return [atom for atom in self.atoms if self.widths[atom.attribute]]

    @property
    def encoded(self) -> list[Atom]:
        """The templates that read an encoder's vector."""
        return [atom for atom in self.atoms if not self.widths[atom.attribute]]

    @property
    def names(self) -> list[str]:
        """The name of each dense feature, such as `w+1.vector[3]`. The task's own are not included."""
        return [
            str(atom) + (f"[{n + 1}]" if self.widths[atom.attribute] > 1 else "")
            for atom in self.atoms
            for n in range(self.widths[atom.attribute])
        ]

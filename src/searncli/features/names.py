"""Features in words: each atom as its template writes it, with its value: `w-1.label=DET w.case=title`."""

from collections.abc import Sequence
from math import prod

from searncli.features.dense import is_real
from searncli.features.extractor import Extractor
from searncli.features.lexicon import Lexicon
from searncli.features.templates import Template, TemplateParser
from searncli.runtime.arrays import Ids

BIAS = "bias"
NONE = "<none>"  # no word, or no decision yet
HASHED = "<hashed>"


class FeatureNames:
    """Of one decision."""

    def __init__(
        self,
        templates: Sequence[Template],
        dense_names: Sequence[str],
        parser: TemplateParser,
        lexicon: Lexicon,
        extractor: Extractor,
    ) -> None:
        """`measures` are the task's own."""
        values = {**lexicon.vocabularies, **parser.schema.marks, **parser.schema.facts}
        self.plan, self.dense_names = extractor.plan, [*dense_names, *extractor.dense_features.names]
        self._atoms: list[list[tuple[str, Sequence[str]]]] = []  # [template][atom]; its prefix, its values
        for template in templates:
            if is_real(parser.parse(template), parser.schema, extractor.dense_features.widths):
                continue  # it gives measures, and has no number in the plan
            # A group of facts is a bag of features, whose values are whole names.
            written = {
                parser.parse([text])[0]: "" if text in parser.schema.widths else f"{text}="
                for text in template
            }
            self._atoms.append([(text, values[atom.attribute]) for atom, text in written.items()])

    def of_slot(self, slot: int, atoms: Ids) -> str:
        """`atoms` is one row, in which this slot has a feature."""
        columns = self.plan.atoms[self.plan.offsets[slot] : self.plan.offsets[slot + 1]]
        return self._name(int(self.plan.templates[slot]), atoms[columns].tolist())

    def of_key(self, key: int) -> str:
        """Undoes `KeyPlan`. The key of a template with over 2**64 combinations may have lost its digits."""
        radix = len(self._atoms) | 1
        rest, template = divmod(key, radix)
        if template >= len(self._atoms):
            return HASHED
        sizes = [len(values) + 1 for _, values in self._atoms[template]]
        digits = []
        for size in sizes:
            rest, digit = divmod(rest, size | 1)
            digits.append(digit)
        wraps = radix * prod(size | 1 for size in sizes) > 2**64
        if wraps or rest or any(digit >= size for digit, size in zip(digits, sizes, strict=True)):
            return HASHED
        return self._name(template, digits)

    def _name(self, template: int, digits: Sequence[int]) -> str:
        pairs = zip(self._atoms[template], digits, strict=True)
        return (
            " ".join(text + (values[digit - 1] if digit else NONE) for (text, values), digit in pairs) or BIAS
        )

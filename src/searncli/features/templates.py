"""The template language. An atom is `place[±offset].attribute[.spelling]...`, or one of the task's facts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from searncli.features.spelling import SPELLINGS, spelling

Template = Sequence[str]

_MOST_SPELLINGS = 10
_ATOM = re.compile(r"(?P<place>[a-z]\w*)(?P<offset>[+-]\d{1,4})?\.(?P<attribute>\w+(\.\w+)*)")


@dataclass(frozen=True)
class FeatureSchema:
    """What a task lets templates name, beside the columns of the input."""

    places: Mapping[str, int]  # words that a state points at; a width above 1 makes a group of words
    marks: Mapping[str, Sequence[str]] = field(default_factory=dict)  # decided per word; the values' names
    facts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # one per row; the values' names
    widths: Mapping[str, int] = field(default_factory=dict)  # of the facts that are groups of values


@dataclass(frozen=True)
class Atom:
    place: str  # empty for a fact
    offset: int
    attribute: str  # a fact, a mark, or a column followed by spellings: `form.lower.suffix3`


class MissingColumnError(ValueError):
    """The atom would be right for data with more columns."""


@dataclass(frozen=True)
class TemplateParser:
    """Reads atoms for one task and one set of columns. A mistake is a ValueError that lists the choices."""

    schema: FeatureSchema
    columns: Collection[str]
    patterns: Mapping[str, str]

    def parse(self, template: Template) -> tuple[Atom, ...]:
        atoms = tuple(dict.fromkeys(map(self._atom, template)))
        if len({atom.place for atom in atoms if self.schema.places.get(atom.place, 1) > 1}) > 1:
            raise ValueError(f"[{', '.join(template)}] ranges over two groups of words; use one")
        return atoms

    def applicable(self, templates: Iterable[Template]) -> list[Template]:
        """The templates whose columns the data has."""
        kept = []
        for template in templates:
            try:
                self.parse(template)
            except MissingColumnError:
                continue
            kept.append(template)
        return kept

    def _atom(self, text: str) -> Atom:
        if text in self.schema.facts:
            return Atom("", 0, text)
        match = _ATOM.fullmatch(text)
        if match is None or match["place"] not in self.schema.places:
            facts = f", or one of {', '.join(self.schema.facts)}" if self.schema.facts else ""
            raise ValueError(
                f"{text!r} is not an atom; write PLACE.ATTRIBUTE or PLACE+1.ATTRIBUTE, "
                f"where PLACE is one of {', '.join(self.schema.places)}{facts}"
            )
        return Atom(match["place"], int(match["offset"] or 0), self._attribute(text, match["attribute"]))

    def _attribute(self, text: str, attribute: str) -> str:
        if attribute in self.schema.marks:
            return attribute
        first, *rest = attribute.split(".")
        if first not in self.columns:
            first, rest = "form", [first, *rest]
        if len(rest) > _MOST_SPELLINGS:
            raise ValueError(f"{text[:60]!r}... has {len(rest)} spellings; chain at most {_MOST_SPELLINGS}")
        for name in rest:
            if spelling(first, name, self.patterns) is None:
                known = [*self.columns, *self.schema.marks, *SPELLINGS, "prefixN", "suffixN", *self.patterns]
                raise MissingColumnError(f"{text!r} names {name!r}, which is none of {', '.join(known)}")
        return ".".join([first, *rest])


def parse_template_table(*tables: str) -> list[Template]:
    """Templates as tasks write them: atoms between spaces, templates between bars and lines."""
    return [text.split() for table in tables for text in re.split(r"[|\n]", table) if text.strip()]

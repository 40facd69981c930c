"""HTML, built so that text stays text: every string is escaped, unless `element` made it."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

_VOID = ("meta",)
# A browser drops these or shows nothing for them, so each becomes its picture from Unicode.
_CONTROLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}


class Markup(str):
    """Finished HTML. Joining or formatting it gives a plain string, which is then escaped."""


Content: TypeAlias = str | Iterable["Content"]


def element(name: str, /, *children: Content, **attributes: object) -> Markup:
    """An attribute is spelt as in Python (`class_`, `aria_label`), and is left out if it is None."""
    spelt = "".join(
        f' {key.strip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{spelt}>" + ("" if name in _VOID else f"{_joined(children)}</{name}>"))


def isolated(text: str) -> Markup:
    """A user's text, which runs in its own direction and does not reorder its neighbours."""
    return element("bdi", text)


def table(headings: Iterable[Content], rows: Iterable[Iterable[Content]], kind: str) -> Markup:
    """Each row is finished cells."""
    head = element("thead", element("tr", (element("th", each, scope="col") for each in headings)))
    body = element("tbody", (element("tr", row) for row in rows))
    return element("div", element("table", head, body, class_=kind), class_="scroll")


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else _escaped(content)
    return "".join(map(_joined, content))


def _escaped(text: str) -> str:
    return escape(text).translate(_CONTROLS)

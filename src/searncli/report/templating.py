"""The Jinja2 environment that renders this package's templates.

Every value that a template prints is escaped by `_escaped`. Unlike Jinja2's own escaping, that spares no
value which claims to be safe HTML. A macro's output would be escaped too, so templates share markup through
`include`.
"""

import re
from pathlib import Path

from searncli.metrics.report import format_score
from searncli.runtime.extras import require_full_install

# A browser drops control characters or shows nothing for them, so each is replaced by its symbol in Unicode's
# block of control pictures, as in ␀ for NUL.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_ESCAPES = _CONTROL_PICTURES | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&#39;", '"': "&#34;"}
)
_LINE_BREAK = re.compile(r"\n *")


def render(template: str, **variables: object) -> str:
    """Return the text of the template with this file name, filled in with these variables."""
    require_full_install("writing an HTML page", "jinja2")
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # It is slow to import.

    environment = Environment(
        loader=FunctionLoader(_source),
        undefined=StrictUndefined,
        finalize=_escaped,
        keep_trailing_newline=True,
    )
    environment.filters["score"] = format_score
    return environment.get_template(template).render(variables)


def _source(name: str) -> str:
    """Return a template's text, without the line breaks and indentation of HTML and SVG.

    A template can then be indented for reading, and no stray space appears between inline elements. A line
    must therefore break only where no space is needed.
    """
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return _LINE_BREAK.sub("", text) if name.endswith((".html", ".svg")) else text


def _escaped(value: object) -> str:
    """Return a value as text for an element or an attribute, with control characters made visible."""
    # The unbound method returns a plain str even for a subclass, such as `markupsafe.Markup`.
    return str.translate(str(value), _ESCAPES)

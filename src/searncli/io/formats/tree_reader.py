"""Parse bracketed trees a line at a time. There is no recursion, so a tree may be of any depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from searncli.data.trees import WRAPPERS, category
from searncli.runtime.errors import SearnError

# The tag `$(`, which German treebanks give to quotes and dashes, is one token.
_TOKEN = re.compile(r"(?<=\()\$\([^() \t]*(?=[ \t]+[^() \t]+\))|[()]|[^() \t]+")
_MORPHOLOGY = re.compile(r"(?<=.)##.*##$")  # as in the SPMRL shared tasks: `NN##case=nom##`
# Beside the tree in a bracket with no label, these hold the sentence's id or a note, as in CorpusSearch.
_NOTES = ("ID", "CODE", "METADATA")
# What treebanks put around trees: comments, the Penn Treebank's banner, and tags such as `<S ID=1>`.
_BEFORE_TREE = re.compile(r"(?:#|%%|;;|\*x\*).*|(?:[ \t]*<[^<>()]*>(?:[^<>()]*</\w+>)?)+")
_AFTER_TREE = re.compile(r"(?<=\))[ \t]*</\w+>$")
_EMPTY_ELEMENT = "-NONE-"


def without_markup(line: str) -> str:
    """Return a line that stands outside any tree, without the comment or the tags that open it."""
    markup = _BEFORE_TREE.match(line)
    return line[markup.end() :] if markup else line


@dataclass(slots=True)
class Leaf:
    """A leaf is a word of a tree, with its tag and the phrases that begin and end at it."""

    word: str
    tag: str
    line: int
    opens: str  # the phrases that begin at it, as in `(S(NP`
    closes: int = 0  # how many phrases end at it


@dataclass
class TreeReader:
    """A tree reader is fed lines, and gives each tree as the list of its leaves.

    It leaves out wrappers such as `ROOT`, ids, function tags, indices, morphology, empty elements, and the
    phrases that hold only empty elements.
    """

    name: str
    _open: list[str] = field(default_factory=list)  # the labels of the open brackets, from the outermost
    _leaves: list[Leaf] = field(default_factory=list)
    _wrappers: int = 0  # how many of the open brackets, from the outermost, stand for the sentence
    _filled: int = 0  # how many of the open brackets hold a word already
    _previous: str = ")"  # the kind of the last token: a bracket, `label` or `word`
    # A `)` too many ends a tree early, and its remaining phrases then look like trees. They are indented
    # further than the first tree was, which keeps them from being named as the place of the fault.
    _began: int = 0  # the line on which the current tree began
    _margin: int | None = None  # the indent of the first tree

    def feed(self, text: str, line: int) -> Iterator[list[Leaf]]:
        """Read the line with this text and number, and yield the trees that end on it."""
        if not self._open:
            if not (text := without_markup(text)):
                return
            self._begin(text, line)
        if text.endswith(">"):
            text = _AFTER_TREE.sub("", text)
        for token in _TOKEN.findall(text):
            if token == "(":
                self._push(line)
            elif token == ")":
                self._pop(line)
                if not self._open:
                    yield self._leaves
                    self._leaves = []
            elif self._previous == "(":
                self._label(token, line)
            else:
                self._word(token, line)

    @property
    def unfinished(self) -> str | None:
        """The `file:line` of the tree that is still open, or None."""
        return f"{self.name}:{self._began}" if self._open else None

    def finish(self) -> None:
        """Raise SearnError if the input has ended inside a tree."""
        if self._open:
            raise self._error(f"is unbalanced: it lacks {len(self._open)} closing bracket(s); add them")

    def _begin(self, text: str, line: int) -> None:
        """Note the line on which a tree begins, for messages."""
        body = text.lstrip(" \t")
        indent = len(text) - len(body)
        if self._margin is None:
            self._margin = indent
            self._began = line
        elif indent <= self._margin and body.startswith("("):
            self._began = line

    def _push(self, line: int) -> None:
        """Read a `(`."""
        if self._previous == "word":
            raise self._error(f"is unbalanced: line {line} has no ) after a word; write (TAG word)")
        if self._previous == "(":
            self._label("", line)
        self._open.append("")
        self._previous = "("

    def _label(self, label: str, line: int) -> None:
        """Read the label of the bracket that has just opened, which is empty if another `(` follows."""
        if label in WRAPPERS and len(self._open) == self._wrappers + 1 and not self._leaves:
            self._wrappers += 1
        elif self._wrappers and label == self._open[0]:
            raise self._error(f"is unbalanced: it is still open when line {line} starts another; add a )")
        elif not label:
            raise self._error(f"has a bracket with no label on line {line}; give it one")
        self._open[-1] = label
        self._previous = "label"

    def _word(self, word: str, line: int) -> None:
        """Read a word, and make a leaf of it unless it is an empty element."""
        if not self._open:
            raise SearnError(
                f"{self.name}:{line}: {word[:60]!r} is outside any tree; mend the brackets, or check --format"
            )
        if self._previous != "label":
            raise self._error(f"has {word[:60]!r} with no tag of its own on line {line}; write (TAG word)")
        self._previous = "word"
        is_note = len(self._open) > 1 and not self._open[0] and self._open[1] in _NOTES
        if self._open[-1] != _EMPTY_ELEMENT and not is_note:
            phrases = self._open[max(self._filled, self._wrappers) : -1]
            opens = "".join(["(" + category(label) for label in phrases])
            tag = _MORPHOLOGY.sub("", self._open[-1]).replace("(", "-LRB-")
            self._leaves.append(Leaf(word, tag, line, opens))
            self._filled = len(self._open) - 1

    def _pop(self, line: int) -> None:
        """Read a `)`."""
        if not self._open:
            raise self._error(f"is unbalanced: it has a ) too many by line {line}; remove it")
        if self._previous == "label" and len(self._open) > self._wrappers:
            raise self._error(f"has ({self._open[-1][:60]}) with no word on line {line}; write (TAG word)")
        self._open.pop()
        self._previous = ")"
        depth = len(self._open)
        if self._wrappers <= depth < self._filled:
            self._leaves[-1].closes += 1
        self._wrappers = min(self._wrappers, depth)
        self._filled = min(self._filled, depth)

    def _error(self, fault: str) -> SearnError:
        return SearnError(f"{self.name}:{self._began}: the tree that begins here {fault}")

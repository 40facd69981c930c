"""A user's task that writes down how it is called, so that the calls can be pinned.

The task labels each word, from left to right. Each method notes its arguments, and recognises each by its
value: the data has the labels X and Y, while the task outputs x and y, so a truth differs from an output.
Workers make calls too, so the calls go to a file. The data's second column is that file's path.
"""

from functools import cache, wraps
from pathlib import Path
from typing import NamedTuple

WORDS, TRUE_LABELS, MOVES = ("a", "b"), ("X", "Y"), ("x", "y")


class State(NamedTuple):
    labels: tuple[str, ...]


def labelled_text(log, labels=TRUE_LABELS):
    """Return a column file of a few sentences, on which the task will write its calls to the file `log`."""
    label_of = dict(zip(WORDS, labels, strict=True))
    sentences = ["ab", "ba", "aab", "bba", "abb", "bab"]
    return "\n".join("".join(f"{word}\t{log}\t{label_of[word]}\n" for word in words) for words in sentences)


def _described(value):
    """Return what an argument is, such as `state` or `truth as tuple`."""
    if isinstance(value, State):
        return "state"
    if isinstance(value, str):
        return "move" if value in MOVES else "str"
    for name, items in {"words": WORDS, "truth": TRUE_LABELS, "output": MOVES}.items():
        if all(item in items for item in value):
            return f"{name} as {type(value).__name__}"
    return f"column as {type(value).__name__}"


@cache
def _write_once(log, call):
    with Path(log).open("a", encoding="utf-8") as stream:
        stream.write(f"{call}\n")


def _recorded(method):
    """Make a method write each of its calls to the log."""

    @wraps(method)
    def recording(self, *positional, **named):
        result = method(self, *positional, **named)
        arguments = [_described(value) for value in positional]
        arguments += [f"{name}={_described(value)}" for name, value in named.items()]
        _write_once(self.log, f"{method.__name__}({', '.join(arguments)})")
        return result

    return recording


class _Copying:
    moves = MOVES

    @_recorded
    def __init__(self, words, log):
        self.words, self.log = words, log[0]

    @_recorded
    def start(self):
        return State(())

    @_recorded
    def legal(self, state):
        return MOVES if len(state.labels) < len(self.words) else ()

    @_recorded
    def step(self, state, move):
        return State((*state.labels, move))

    @_recorded
    def features(self, state):
        return [self.words[len(state.labels)]]

    @_recorded
    def output(self, state):
        return state.labels


class WithOptimal(_Copying):
    """A task that gives its best move and its own loss."""

    @_recorded
    def optimal(self, state, truth):
        return truth[len(state.labels)].lower()

    @_recorded
    def loss(self, output, truth):
        return sum(ours.lower() != theirs.lower() for ours, theirs in zip(output, truth, strict=True))


class WithCosts(_Copying):
    """A task that gives the cost of each move, and neither `optimal` nor `loss`."""

    @_recorded
    def costs(self, state, truth):
        return {move: move != truth[len(state.labels)].lower() for move in MOVES}

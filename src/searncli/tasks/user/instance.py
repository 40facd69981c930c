"""A user's object for one sentence. Every call of their code is made here, and every answer checked."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

from searncli.data import MISSING, Corpus
from searncli.metrics.sequences import edit_distance
from searncli.runtime.arrays import LARGEST
from searncli.runtime.errors import SearnError
from searncli.tasks.user.definition import Definition, is_label, is_token
from searncli.tasks.user.faults import fault

Answer = TypeVar("Answer")
Labels = tuple[str, ...]  # a label for each word, or the tokens of an output that has its own length

_MOST_MOVES_A_WORD = 1000


class Node(NamedTuple):
    """A user's state, with its legal moves and the number of moves that led to it."""

    state: Hashable  # the value that the user's `start` or `step` returned
    legal: Sequence[int]  # move numbers in ascending order; empty once the state is finished
    depth: int


class Features(NamedTuple):
    """A state's binary features by name, and its dense features with their values."""

    names: set[str]
    dense_values: dict[str, float]


class _ContractError(Exception):
    """A user's method returned something that breaks the contract.

    The message is the rest of a sentence that starts with the method's name.
    """


class Instance:
    """Wraps the user's object for one sentence, and checks what each of its methods returns."""

    def __init__(self, definition: Definition, columns: Sequence[Sequence[str]], where: str) -> None:
        self._moves, self._where, self._words = definition.moves, where, len(columns[0])
        self._numbers = {move: number for number, move in enumerate(definition.moves)}
        self._name, self._one_label_per_word = definition.kind.__name__, definition.one_label_per_word
        self.has_optimal, self._has_costs, self._has_loss = (
            hasattr(definition.kind, method) for method in ("optimal", "costs", "loss")
        )
        self._object: Any = definition.kind
        if self._words:  # an empty sentence is finished as it is, so that no class has to think of it
            try:
                self._object = definition.kind(*map(tuple, columns))
            except Exception as error:
                raise fault(error, self._describe_call("__init__")) from error

    @classmethod
    def each_of(cls, definition: Definition, corpus: Corpus) -> list[Instance]:
        """Return an instance for each sentence of the corpus."""
        for role in definition.columns:
            is_missing = corpus.column(role).ids == MISSING
            if is_missing.any():
                raise SearnError(
                    f"{corpus.where(is_missing.argmax())}: this word has no {role}, which "
                    f"{definition.kind.__name__} takes; give the columns form,{','.join(definition.columns)}"
                )
        sentences = zip(*map(corpus.sentences, ["form", *definition.columns]), strict=True)
        return [
            cls(definition, columns, corpus.where(first) if columns[0] else "")
            for first, columns in zip(corpus.offsets[:-1].tolist(), sentences, strict=True)
        ]

    def start(self) -> Node:
        return self._node(self._call("start", _as_state), 0) if self._words else Node(None, (), 0)

    def step(self, node: Node, move: int) -> Node:
        state = self._call("step", _as_state, node.state, self._moves[move])
        if state is node.state or state is None:
            raise self._contract_error(
                "step", "gave no new state; return one, and leave the old one as it was"
            )
        if node.depth >= _MOST_MOVES_A_WORD * self._words:
            raise self._contract_error(
                "legal", f"still gives moves after {node.depth:,}; return none at the end"
            )
        return self._node(state, node.depth + 1)

    def features(self, node: Node) -> Features:
        return self._call("features", _as_features, node.state)

    def output(self, node: Node) -> Labels:
        read = self._as_labels if self._one_label_per_word else _as_tokens
        return self._call("output", read, node.state) if self._words else ()

    def loss(self, output: Labels, truth: Labels) -> float:
        """Return the class's own loss, or else the Hamming loss of labels and the edit distance of tokens."""
        if self._has_loss and self._words:
            return self._call("loss", _as_number, output, truth)
        if not self._one_label_per_word:
            return edit_distance(truth, output)
        return sum(ours != theirs for ours, theirs in zip(output, truth, strict=True))

    def optimal(self, node: Node, truth: Labels) -> int:
        """Return the move that the class's `optimal` gives, or the cheapest if it defines only `costs`."""
        if len(node.legal) == 1:
            return node.legal[0]
        if not self.has_optimal:
            return min(zip(self.costs(node, truth), node.legal, strict=True))[1]
        move = self._call("optimal", self._as_move, node.state, truth)
        if move not in node.legal:
            raise self._contract_error(
                "optimal",
                f"gave {self._moves[move]!r}, which is not legal in the state {node.state!r:.200}; "
                "give the best legal move in any state, even after mistakes",
            )
        return move

    def costs(self, node: Node, truth: Labels) -> list[float]:
        """Return each legal move's cost. If the class has no `costs`, roll out `optimal` after each move."""
        if len(node.legal) == 1:
            return [0.0]
        if not self._has_costs:
            return [self._rollout_loss(self.step(node, move), truth) for move in node.legal]
        moves = [self._moves[move] for move in node.legal]
        return self._call("costs", lambda costs: _as_costs(costs, moves), node.state, truth)

    def _rollout_loss(self, node: Node, truth: Labels) -> float:
        while node.legal:
            node = self.step(node, self.optimal(node, truth))
        return self.loss(self.output(node), truth)

    def _node(self, state: Hashable, depth: int) -> Node:
        return Node(state, self._call("legal", self._as_moves, state), depth)

    def _call(self, method: str, read: Callable[[Any], Answer], *arguments: object) -> Answer:
        """Call a method of the user's object, and return its result as `read` checks and converts it.

        Errors in `read` are caught too, since a generator's code runs only when it is read.
        """
        try:
            return read(getattr(self._object, method)(*arguments))
        except _ContractError as error:
            raise self._contract_error(method, str(error)) from None
        except Exception as error:
            raise fault(error, self._describe_call(method)) from error

    def _describe_call(self, method: str) -> str:
        return f"{self._where}: on this sentence, {self._name}.{method}"

    def _contract_error(self, method: str, problem: str) -> SearnError:
        return SearnError(f"{self._describe_call(method)} {problem}")

    def _as_move(self, move: Any) -> int:
        if not isinstance(move, str) or move not in self._numbers:
            raise _ContractError(f"gave {move!r:.60}, which is no move; give one of `moves`")
        return self._numbers[move]

    def _as_moves(self, moves: Any) -> list[int]:
        return sorted(set(map(self._as_move, () if moves is None else _items(moves))))

    def _as_labels(self, output: Any) -> Labels:
        labels = tuple(map(str, _items(output)))
        if len(labels) != self._words:
            raise _ContractError(
                f"gave {len(labels)} labels for {self._words} words; "
                "give one for each, or set `one_label_per_word = False` in the class"
            )
        for label in set(labels):
            if not is_label(label):
                raise _ContractError(f"gave the label {label!r:.60}; give text with no tab or line break")
        return labels


def _as_tokens(output: Any) -> Labels:
    tokens = tuple(map(str, _items(output)))
    for token in tokens:
        if not is_token(token):
            raise _ContractError(
                f"gave the token {token!r:.60}; return a list of tokens, none empty or with a space in it"
            )
    return tokens


def _items(value: Any) -> Iterable[Any]:
    if not isinstance(value, Iterable):
        raise _ContractError(f"gave {value!r:.60}; return a list")
    return value


def _as_state(state: Any) -> Hashable:
    """Return the state if it is hashable.

    Hypotheses share states, so a state that could be changed in place would spoil the others.
    """
    try:
        hash(state)
    except TypeError as error:
        raise _ContractError(
            f"gave a state that can change ({error}); use tuples, strings and numbers"
        ) from None
    checked: Hashable = state
    return checked


def _as_number(value: Any) -> float:
    try:
        number = math.nan if isinstance(value, str) else float(value)
    except TypeError:
        number = math.nan
    if not abs(number) <= LARGEST:
        raise _ContractError(f"gave {value!r:.60}; give a finite number, at most {LARGEST:g} in size")
    return number


def _as_costs(costs: Any, moves: Sequence[str]) -> list[float]:
    if not isinstance(costs, Mapping) or not all(move in costs for move in moves):
        raise _ContractError(f"gave {costs!r:.60}; return a dictionary with a cost for each of {moves}")
    return [_as_number(costs[move]) for move in moves]


def _as_features(given: Any) -> Features:
    if isinstance(given, str):
        raise _ContractError("gave one string; return a list of them, or a dictionary")
    names, dense_values = [], {}
    if isinstance(given, Mapping):
        for name, value in given.items():
            if not isinstance(value, str | Integral) and isinstance(value, Real):
                dense_values[_one_line(str(name))] = _as_number(value)
            elif value is not None:
                names.append(f"{name}={value}")
    else:
        names = list(map(str, _items(given)))
    return Features(set(map(_one_line, names)), dense_values)


def _one_line(name: str) -> str:
    return name.replace("\n", "\\n")

"""Hold an oracle to brute force: visit every reachable state, and back the least loss up from the ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Bools, Floats, Ints
from searncli.search.oracle import Oracle, regrets_of
from searncli.search.policy import all_legal_actions
from searncli.search.state import DONE, LegalActions, State
from searncli.search.task import Task

_SENTENCES_AT_ONCE = 64


@dataclass(frozen=True)
class Counterexample:
    """A state where the oracle is wrong."""

    truth: dict[str, list[str]]  # by column
    path: list[str]  # the moves that lead to it
    moves: list[str]  # its legal moves, and for each of them:
    regrets: list[float]
    claimed: list[float]  # the regret by the oracle's costs
    chosen: list[bool]  # whether the policy may make it

    def __str__(self) -> str:
        # A column with a value for the whole sentence, such as a translation, is shown but not lined up.
        words = len(self.truth["form"])
        by_word = [values for values in self.truth.values() if len(values) == words > 1]
        widths = [max((len(values[word]) for values in by_word), default=0) for word in range(words)]
        margin = max(6, *map(len, self.truth))
        lines = [
            f"{role:<{margin}}  " + "  ".join(map(str.ljust, values, widths)).replace("\n", " | ")
            for role, values in self.truth.items()
        ]
        width = max(map(len, ["move", *self.moves]))
        lines += [
            f"{'after':<{margin}}  {', '.join(self.path) or 'no move'}",
            f"{'move':<{width}}  regret  claimed",
        ]
        for move, regret, claimed, chosen in zip(
            self.moves, self.regrets, self.claimed, self.chosen, strict=True
        ):
            note = "" if not chosen else "  the policy's move" + (", which loses" if regret else "")
            lines.append(f"{move:<{width}}  {regret:6.3f}  {claimed:7.3f}{note}")
        return "\n".join(line.rstrip() for line in lines)


@dataclass
class Findings:
    states: int = 0
    suboptimal: int = 0  # states where a move of the policy loses
    wrong_costs: int = 0  # states with any wrong regret
    # The first found of each kind: on the shortest sentence, when sentences are checked from short to long.
    counterexamples: dict[str, Counterexample] = field(default_factory=dict)


@dataclass(frozen=True)
class _Layer:
    """The distinct states after some number of moves."""

    state: State
    origin: Ints  # [row, 3]; a row of the layer before, and a decision and move that lead here from it
    edges: list[tuple[LegalActions, Ints]] = field(
        default_factory=list
    )  # with each move's row in the next layer


def check(task: Task[Any], oracle: Oracle[Any], truth: Corpus, findings: Findings) -> None:
    """Add to `findings` what enumeration shows on these sentences, which are of one length."""
    start = task.start(truth.without(task.roles))
    for first in range(0, len(start), _SENTENCES_AT_ONCE):
        layers = _enumerate(start.take(np.arange(first, min(first + _SENTENCES_AT_ONCE, len(start)))))
        for depth, actions, regrets in reversed(list(_true_regrets(layers, oracle))):
            state, starts = layers[depth].state, actions.offsets[:-1]
            claimed = regrets_of(oracle.costs(state, actions), actions)
            chosen = oracle.choices(state, actions)
            faults: dict[str, Bools] = {
                "suboptimal": np.logical_or.reduceat(chosen & (regrets > 0), starts)
                | ~np.logical_or.reduceat(chosen, starts),
                "wrong_costs": np.logical_or.reduceat(
                    ~np.isclose(claimed, regrets, rtol=0, atol=1e-7), starts
                ),
            }
            findings.states += len(actions.rows)
            findings.suboptimal += int(faults["suboptimal"].sum())
            findings.wrong_costs += int(faults["wrong_costs"].sum())
            for kind, faulty in faults.items():
                if faulty.any() and kind not in findings.counterexamples:
                    one, moves = actions.take(np.flatnonzero(faulty)[:1])
                    sentence = truth.take(state.sentence[one.rows])
                    findings.counterexamples[kind] = Counterexample(
                        {role: column.strings() for role, column in sentence.columns.items()},
                        _path(task, layers[: depth + 1], int(one.rows[0])),
                        [task.move_name(one.decision, move) for move in one.moves.tolist()],
                        regrets[moves].tolist(),
                        claimed[moves].tolist(),
                        chosen[moves].tolist(),
                    )


def _enumerate(start: State) -> list[_Layer]:
    layers = [_Layer(start, np.empty((len(start), 3), np.int64))]
    while every := list(all_legal_actions(state := layers[-1].state, np.arange(len(state)))):
        children, origins = [], []
        for actions in every:
            parent = actions.rows[actions.owner]
            children.append(state.take(parent))
            children[-1].step(actions.decision, np.arange(len(parent)), actions.moves)
            origins.append(np.stack([parent, np.full(len(parent), actions.decision), actions.moves], 1))
        reached = children[0].joined(children[1:])
        # Merging on the contents, and not on `key`, takes nothing on trust.
        _, distinct, merged = np.unique(reached.contents(), return_index=True, return_inverse=True)
        bounds = np.cumsum([len(child) for child in children[:-1]], dtype=int)
        layers[-1].edges.extend(zip(every, np.split(merged, bounds), strict=True))
        layers.append(_Layer(reached.take(distinct), np.concatenate(origins)[distinct]))
    return layers


def _true_regrets(layers: list[_Layer], oracle: Oracle[Any]) -> Iterator[tuple[int, LegalActions, Floats]]:
    """The depth, options and regrets of all unfinished states, from the last layer back."""
    later = np.empty(0)  # [row of the next layer]; the least loss that can be reached from it
    for depth, layer in reversed(list(enumerate(layers))):
        least = np.empty(len(layer.state))
        done = np.flatnonzero(layer.state.next_decision(np.arange(len(least))) == DONE)
        if len(done):
            least[done] = oracle.loss(layer.state.take(done))
        for actions, children in layer.edges:
            least[actions.rows] = np.minimum.reduceat(later[children], actions.offsets[:-1])
            yield depth, actions, regrets_of(later[children], actions)
        later = least


def _path(task: Task[Any], layers: list[_Layer], row: int) -> list[str]:
    names = []
    for layer in reversed(layers[1:]):
        row, decision, move = layer.origin[row].tolist()
        names.append(task.move_name(decision, move))
    return names[::-1]

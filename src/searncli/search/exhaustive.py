"""Check an oracle against exhaustive search.

The check visits every state that can be reached on small inputs. It values each finished state by the
task's scorer, and backs the least loss up from there, which gives every move's true regret. The oracle's
costs and its policy must agree with those.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from searncli.data import Corpus
from searncli.data.chunks import labels_at_all_depths
from searncli.runtime.arrays import Bools, Floats, Ints
from searncli.search.checkable import CheckableTask
from searncli.search.oracle import Oracle, regrets_of
from searncli.search.policy import all_legal_actions
from searncli.search.protocols import move_name
from searncli.search.state import DONE, LegalActions, State

_SENTENCES_AT_ONCE = 64
_ROUNDING = 1e-7  # two ways of computing one loss differ by less


@dataclass(frozen=True)
class Counterexample:
    """A state where the oracle is wrong."""

    truth: dict[str, list[str]]  # the sentence, by column
    path: list[str]  # the moves that lead to the state
    moves: list[str]  # its legal moves; the next three fields have an entry for each
    regrets: list[float]  # by exhaustive search
    claimed: list[float]  # by the oracle's costs
    chosen: list[bool]  # whether the oracle's policy may make the move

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
    """What the check has found so far. It keeps the first example of each kind of fault."""

    states: int = 0
    suboptimal: int = 0  # states where a move of the policy loses
    wrong_costs: int = 0  # states with any wrong regret
    counterexamples: dict[str, Counterexample] = field(default_factory=dict)  # by the names of those counts
    messages: dict[str, str] = field(default_factory=dict)  # about faults that lie in no single decision
    has_rivals: bool = False  # whether some input could be given both its truth and another output
    tells_apart: bool = False  # whether some input had outputs with different losses

    @property
    def faults(self) -> list[str]:
        """Describe the faults that no counterexample shows."""
        faults = list(self.messages.values())
        if self.has_rivals and not self.tells_apart:
            faults.append(
                "every output has the same loss, so nothing can be learned; make wrong ones lose more"
            )
        return faults


@dataclass(frozen=True)
class _Layer:
    """The distinct states after some number of moves."""

    state: State
    origin: Ints  # [row, 3]; a row of the layer before, and the decision and move that lead here from it
    # The legal actions of its rows, and for each move the row of the next layer that it leads to.
    edges: list[tuple[LegalActions, Ints]] = field(default_factory=list)


def check(task: CheckableTask[Any], oracle: Oracle[Any], truth: Corpus, findings: Findings) -> None:
    """Add to `findings` what exhaustive search shows on these sentences, which all have one length."""
    start, checker = task.start(truth.without(task.roles)), _Checker(task, oracle, truth, findings)
    for first in range(0, len(start), _SENTENCES_AT_ONCE):
        checker.check(start.take(np.arange(first, min(first + _SENTENCES_AT_ONCE, len(start)))))


@dataclass(frozen=True)
class _Checker:
    task: CheckableTask[Any]
    oracle: Oracle[Any]
    truth: Corpus
    findings: Findings

    def check(self, start: State) -> None:
        layers = _enumerate(start)
        # The shallowest states come first, so that the first counterexample is the smallest.
        for depth, actions, regrets in reversed(list(self._true_regrets(layers))):
            self._compare(layers[: depth + 1], actions, regrets)

    def _true_regrets(self, layers: list[_Layer]) -> Iterator[tuple[int, LegalActions, Floats]]:
        """Yield the depth, legal actions and regrets of all unfinished states, from the last layer back."""
        later = np.empty(0)  # [row of the next layer]; the least loss that can be reached from it
        truth_losses = np.full(len(self.truth), np.inf)  # [sentence]; of the finished states that are right
        can_err = np.zeros(len(self.truth), bool)  # [sentence]; whether some finished state is wrong
        for depth, layer in reversed(list(enumerate(layers))):
            least = np.empty(len(layer.state))
            done = np.flatnonzero(layer.state.next_decision(np.arange(len(least))) == DONE)
            if len(done):
                least[done], right = self._judge(layer.state.take(done))
                np.minimum.at(truth_losses, layer.state.sentence[done[right]], least[done[right]])
                can_err[layer.state.sentence[done[~right]]] = True
            for actions, children in layer.edges:
                least[actions.rows] = np.minimum.reduceat(later[children], actions.offsets[:-1])
                yield depth, actions, regrets_of(later[children], actions)
            later = least
        self.findings.has_rivals |= bool((can_err & np.isfinite(truth_losses)).any())
        if self.task.truths_are_reachable:
            sentences = layers[0].state.sentence
            unreachable = np.isinf(truth_losses[sentences])
            self._note("no sequence of moves makes the truth", sentences[unreachable])
            beaten = ~unreachable & (later < truth_losses[sentences] - _ROUNDING)
            self._note("a wrong output has a lower loss than the truth", sentences[beaten])

    def _judge(self, finished: State) -> tuple[Floats, Bools]:
        """Return each output's loss by the scorer, and whether it is the truth."""
        output, gold = self.task.output(finished), self.truth.take(finished.sentence)
        losses = self.task.true_losses(self.truth, finished.sentence, output)
        # Roll-outs end with the oracle's own loss, so that must be right too.
        differs = ~np.isclose(self.oracle.loss(finished), losses, rtol=0, atol=_ROUNDING)
        self._note("the oracle's loss of an output is not the scorer's", finished.sentence[differs])
        return losses, ~self.task.missed(gold, gold.with_layers(output))

    def _note(self, fault: str, sentences: Ints) -> None:
        """Record a fault with the first of the sentences that show it, if any do."""
        if len(sentences) and fault not in self.findings.messages:
            columns = self._columns(sentences[0])
            example = " and ".join(f"{role} is {' '.join(values)!r}" for role, values in columns.items())
            self.findings.messages[fault] = f"{fault}, where {example}"

    def _compare(self, layers: list[_Layer], actions: LegalActions, regrets: Floats) -> None:
        """Compare the oracle with the true regrets of some states in the last of these layers."""
        state, starts, findings = layers[-1].state, actions.offsets[:-1], self.findings
        claimed = regrets_of(self.oracle.costs(state, actions), actions)
        chosen = self.oracle.choices(state, actions)

        def in_any_move(flags: Bools) -> Bools:
            found: Bools = np.logical_or.reduceat(flags, starts)
            return found

        faults = {
            "suboptimal": in_any_move(chosen & (regrets > 0)) | ~in_any_move(chosen),
            "wrong_costs": in_any_move(~np.isclose(claimed, regrets, rtol=0, atol=_ROUNDING)),
        }
        findings.states += len(actions.rows)
        findings.suboptimal += int(faults["suboptimal"].sum())
        findings.wrong_costs += int(faults["wrong_costs"].sum())
        findings.tells_apart |= bool(regrets.any())
        for kind, faulty in faults.items():
            if faulty.any() and kind not in findings.counterexamples:
                one, moves = actions.take(np.flatnonzero(faulty)[:1])
                findings.counterexamples[kind] = Counterexample(
                    self._columns(state.sentence[one.rows[0]]),
                    self._path(layers, int(one.rows[0])),
                    [move_name(self.task, one.decision, move) for move in one.moves.tolist()],
                    regrets[moves].tolist(),
                    claimed[moves].tolist(),
                    chosen[moves].tolist(),
                )

    def _path(self, layers: list[_Layer], row: int) -> list[str]:
        names = []
        for layer in reversed(layers[1:]):
            row, decision, move = layer.origin[row].tolist()
            names.append(move_name(self.task, decision, move))
        return names[::-1]

    def _columns(self, sentence: int) -> dict[str, list[str]]:
        own = self.truth.take(np.array([sentence]))
        return {role: labels_at_all_depths(own, role, "|") for role in own.layers}


def _enumerate(start: State) -> list[_Layer]:
    """Make every legal move in every state, breadth first, until all are finished."""
    layers = [_Layer(start, np.empty((len(start), 3), np.int64))]
    while every := list(all_legal_actions(state := layers[-1].state, np.arange(len(state)))):
        children = [state.after(actions) for actions in every]
        origins = [
            np.stack(
                [actions.rows[actions.owner], np.full_like(actions.moves, actions.decision), actions.moves], 1
            )
            for actions in every
        ]
        reached = children[0].joined(children[1:])
        # States are merged by their whole contents and not by `key`, which is not to be trusted here.
        _, distinct, merged = np.unique(reached.contents(), return_index=True, return_inverse=True)
        bounds = np.cumsum([len(child) for child in children[:-1]], dtype=int)
        layers[-1].edges.extend(zip(every, np.split(merged, bounds), strict=True))
        layers.append(_Layer(reached.take(distinct), np.concatenate(origins)[distinct]))
    return layers

"""A linear chain over any task that gives each word one label, from left to right."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from searncli.data import Corpus
from searncli.features.context import StateContext
from searncli.features.templates import Template
from searncli.runtime.arrays import Bools, Floats, Ints, Reals, offsets_of, owners, ranges
from searncli.runtime.errors import SearnError
from searncli.runtime.ranking import best_of_runs
from searncli.search.policy import OptimalPolicy, run
from searncli.search.problem import Problem
from searncli.search.state import LegalActions, State
from searncli.search.task import Decision, Task
from searncli.structured._viterbi import best_labels
from searncli.structured.forest import Forest
from searncli.structured.recursions import Chain
from searncli.structured.structure import Structure
from searncli.tasks.tagging.partial import PartialLabelOracle

LABEL, PAIR = range(2)  # the blocks
_BEFORE = "w-1.label"
_ANY_LABEL = re.compile(r"w([+-]\d+)?\.label")


class LabelChain(Structure):
    """Label sequences as bags of parts. A part is a word's label, or a pair of adjacent labels.

    Templates of both kinds may read the whole input.
    """

    blocks = 2
    parts_at_once = 4_000_000  # a row of features serves many parts

    def __init__(self, task: Task[Any]) -> None:
        super().__init__(task)
        if len(task.decisions) > 1:
            raise SearnError("the methods hmm and crf label one word at a time; set space=word")
        self.schema, names = task.schema, task.decisions[0].classes or ()
        if not names:
            raise ValueError("a chain needs a label")
        self.labels = len(names)
        pairs = [f"{before} {name}" for before in ("start", *names) for name in names]
        self.decisions = [
            Decision("label", names, leanings=task.decisions[0].leanings, encoded=("w",)),
            Decision("pair", pairs, focus=()),
        ]
        # The task says which labels may follow which: ask it at the start, and after each label.
        state = task.start(Corpus.of(form=[["a", "b"]] * (self.labels + 1)))
        state.step(0, np.arange(1, self.labels + 1), np.arange(self.labels))
        legal = state.legal(0, np.arange(self.labels + 1))
        self.allowed = np.zeros((self.labels + 1, self.labels), bool)  # [before, label]
        self.allowed[legal.owner, legal.moves] = True

    def templates(self, decision: int, tags: Sequence[str], others: Sequence[str]) -> Sequence[Template]:
        """Return the task's templates, except those that read labels.

        Those would need a weight for each pair of labels, which is costly.
        """
        own = self.task.templates(0, tags, others) if decision == LABEL else []
        return [template for template in own if not any(map(_ANY_LABEL.fullmatch, template))]

    def adapt_template(self, decision: int, template: Template) -> Template | None:
        """Give a template to the block of pairs if it reads the previous label, else to that of labels."""
        rest = [atom for atom in template if atom != _BEFORE]
        if atom := next(filter(_ANY_LABEL.fullmatch, rest), None):
            raise ValueError(f"{atom!r} cannot be used in a chain, which can read only the label {_BEFORE}")
        return rest if (decision == PAIR) == (_BEFORE in template) else None

    def is_shared(self, problem: Problem) -> bool:
        """Tell whether all words share their transition scores: no template of pairs reads the input."""
        return not (problem.extractors[PAIR].atom_count or problem.extractors[PAIR].dense_features.atoms)

    def rows(self, problem: Problem, block: int) -> Ints:
        lengths = problem.corpus.lengths
        return np.ones_like(lengths) if block == PAIR and self.is_shared(problem) else lengths

    def context(self, problem: Problem, block: int) -> StateContext:
        rows = self.rows(problem, block)
        return StateContext(np.repeat(np.arange(len(rows)), rows), ranges(0, rows)[:, None])

    def forests(self, problem: Problem) -> Iterator[Forest]:
        shared = self.is_shared(problem)
        return (Chain(length, self.allowed, shared) for length in problem.corpus.lengths.tolist())

    def true_labels(self, truth: Problem) -> tuple[Ints, Ints]:
        """Return each token's label under the optimal policy, and the index of its pair [before, label]."""
        labels, done = np.zeros(truth.corpus.tokens, np.int64), truth.corpus.offsets[:-1].copy()

        def note(state: State, actions: LegalActions, scores: Floats, seeds: Any) -> None:
            labels[done[actions.rows]] = actions.moves[best_of_runs(scores, actions.offsets)]
            done[actions.rows] += 1

        run(truth.start(), OptimalPolicy(self.task.oracle(truth.corpus)), truth.seeds, note)
        before = np.where(ranges(0, truth.corpus.lengths) > 0, np.roll(labels, 1) + 1, 0)
        return labels, before * self.labels + labels

    def gold(self, truth: Problem) -> list[Ints]:
        (labels, pairs), lengths = self.true_labels(truth), truth.corpus.lengths
        word, stride = ranges(0, lengths), 0 if self.is_shared(truth) else self.allowed.size
        parts = word * self.labels + labels, np.repeat(lengths, lengths) * self.labels + word * stride + pairs
        return np.split(np.stack(parts, axis=1).ravel(), 2 * truth.corpus.offsets[1:-1])

    def ruled_out(self, problem: Problem) -> Bools:
        return ~cast(PartialLabelOracle[Any], problem.given).permitted

    def finished(self, problem: Problem, sentences: Ints, structures: Sequence[Ints]) -> State:
        """Return the task's state for each structure. Only the parts in the block of labels are read."""
        state, lengths = problem.start().take(sentences), problem.corpus.lengths[sentences]
        parts = np.concatenate([np.zeros(0, np.int64), *structures])
        owner = np.repeat(np.arange(len(sentences)), [len(each) for each in structures])
        first, own = offsets_of(lengths), parts < lengths[owner] * self.labels
        labels = np.empty(first[-1], np.int64)
        labels[first[owner[own]] + parts[own] // self.labels] = parts[own] % self.labels
        return _labelled(state, labels, first)

    def best(self, problem: Problem, blocks: Sequence[Reals]) -> State:
        if not self.is_shared(problem) or not len(problem.corpus):
            return super().best(problem, blocks)
        pairs = np.where(self.allowed, blocks[PAIR][0].reshape(self.allowed.shape), -np.inf)
        labels = best_labels(blocks[LABEL], pairs.astype(np.float64), problem.corpus.offsets)
        return _labelled(problem.start(), labels, problem.corpus.offsets)


def check_pair_count(task: Task[Any], stored_numbers: int) -> None:
    """Raise ValueError if a file is too small for a chain over its labels, before their pairs are listed."""
    if len(task.decisions[0].classes or ()) ** 2 > stored_numbers:
        raise ValueError("there are more pairs of labels than weights")


def _labelled(state: State, labels: Ints, offsets: Ints) -> State:
    """Make the moves that give each row of the state these labels, and return the state."""
    state.step(0, owners(offsets), labels)  # a compiled state makes a row's moves in order
    return state

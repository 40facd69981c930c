"""Decoders that take a trained model's part scores, and solve an integer program for each sentence."""

from abc import ABC, abstractmethod
from itertools import pairwise

import numpy as np

from searncli.data import Layers
from searncli.runtime.arrays import Floats, Ints
from searncli.runtime.errors import log
from searncli.search.method import Settings
from searncli.search.predictor import Alternatives, NoOutputError, end_to_end
from searncli.search.problem import Problem
from searncli.structured.arcs import Arcs
from searncli.structured.chain import LabelChain
from searncli.structured.ilp.chains import best_labellings
from searncli.structured.ilp.names import chain_labels
from searncli.structured.ilp.program import TOLERANCE, Deadline, Solution
from searncli.structured.ilp.relations import best_relations, within_limits
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.settings import Constraints, IlpSettings
from searncli.structured.ilp.trees import best_trees
from searncli.structured.ilp.trellis import Trellis
from searncli.structured.scorer import PartScorer
from searncli.tasks.dependency.projectivity import LIFTED
from searncli.tasks.dependency.state import Parse


class IlpDecoder(ABC):
    """What chains and trees share: the loop over sentences, the time limit, and the messages."""

    def __init__(self, scorer: PartScorer, settings: Settings) -> None:
        self._scorer = scorer
        self._constraints = settings(Constraints)
        self._seconds = settings(IlpSettings).time_limit

    def decode(self, problem: Problem, beam: int = 1) -> Layers:
        """Return each sentence's best output. The search is exact, so `beam` is ignored."""
        return self.n_best(problem, beam, 1).layers

    def n_best(self, problem: Problem, beam: int, count: int) -> Alternatives:
        """Return up to `count` outputs for each sentence, from the best down."""
        lists = [
            self._solutions(problem, sentence, scores, count)
            for sentence, scores in enumerate(self._scorer.kept_scores(problem))
        ]
        sentences, totals, choices = end_to_end(lists)
        return Alternatives(sentences, totals, self._output(problem, sentences, choices))

    def _solutions(self, problem: Problem, sentence: int, scores: Floats, count: int) -> list[Solution]:
        """Return one sentence's best solutions. Raise an error if there is none, and warn if time ran out."""
        length = int(problem.corpus.lengths[sentence])
        if not length:  # Constraints do not apply to an empty line.
            return [(0.0, np.zeros(0, np.int64))]
        deadline = Deadline(self._seconds)
        found = self._solve(scores, length, count, deadline)
        if len(found) > 1 and found[0][0] - found[1][0] < TOLERANCE and not deadline.missed:
            # The search for one output may break the tie in another way, and a list starts with its answer.
            plain = self._solve(scores, length, 1, deadline)
            if not deadline.missed:
                others = [each for each in found if not np.array_equal(each[1], plain[0][1])]
                found = [*plain, *others][:count]
        where = problem.corpus.where(problem.corpus.offsets[sentence])
        late = f"{where}: ilp.time_limit ({self._seconds:g} s) ran out on this sentence"
        if not found and deadline.missed:
            raise NoOutputError(f"{late} before any output met the constraints; raise it, or relax them")
        if not found:
            raise NoOutputError(
                f"{where}: no labelling of this sentence ({length:,} word{'s' * (length > 1)}) meets "
                f"{' and '.join(self._constraints.keys)}; relax the constraints, or drop the sentence"
            )
        if deadline.missed:
            log.warning("%s; its output is the best found, and may not be the best there is", late)
        return found

    @abstractmethod
    def _solve(self, scores: Floats, length: int, count: int, deadline: Deadline) -> list[Solution]:
        """Return up to `count` best solutions for one sentence, given the scores of its parts."""

    @abstractmethod
    def _output(self, problem: Problem, sentences: Ints, choices: list[Ints]) -> Layers:
        """Return the output columns of these solutions. `sentences` says which sentence each one is for."""


class ChainDecoder(IlpDecoder):
    """A decoder of label sequences, under `at_most_once`, `at_least_once` and `requires`."""

    def __init__(self, scorer: PartScorer, chain: LabelChain, settings: Settings) -> None:
        super().__init__(scorer, settings)
        self._chain, self._rules = chain, Rules.of(self._constraints, chain_labels(chain.task))

    def _solve(self, scores: Floats, length: int, count: int, deadline: Deadline) -> list[Solution]:
        return best_labellings(Trellis.of(scores, length, self._chain.allowed), self._rules, count, deadline)

    def _output(self, problem: Problem, sentences: Ints, choices: list[Ints]) -> Layers:
        parts = [np.arange(len(labels)) * self._chain.labels + labels for labels in choices]
        return self._chain.output(problem, sentences, parts)


class TreeDecoder(IlpDecoder):
    """A decoder of dependency trees whose arcs may cross. It finds the heads first, and then the labels."""

    def __init__(self, scorer: PartScorer, arcs: Arcs, settings: Settings) -> None:
        super().__init__(scorer, settings)
        self._arcs = arcs
        counted = arcs.task.constraint_labels()
        self._limits = [counted[name] for name in self._constraints.once_per_head]
        labels = arcs.task.labels
        # [label]; the same relation without the suffix that marks a lifted arc
        self._plain = np.array([labels.index(label.partition(LIFTED)[0]) for label in labels])

    def _solve(self, scores: Floats, length: int, count: int, deadline: Deadline) -> list[Solution]:
        return best_trees(scores.reshape(length, length), count, deadline)

    def _output(self, problem: Problem, sentences: Ints, choices: list[Ints]) -> Layers:
        parts = [np.arange(len(heads)) * len(heads) + heads for heads in choices]
        state = self._arcs.finished(problem, sentences, parts)
        if self._limits:
            self._limit(problem, sentences, state)
        return self._arcs.task.output(state)

    def _limit(self, problem: Problem, sentences: Ints, state: Parse) -> None:
        """Relabel, in place, the trees that break `once_per_head`.

        Arcs that are labelled as lifted are lowered first, since that changes which words share a head.
        """
        heads = self._arcs.task.lowering.heads(state.head, state.label, state.cells)
        labels = self._plain[state.label]
        for row, (start, end) in enumerate(pairwise(state.cells.tolist())):
            words = slice(start, end)
            if within_limits(heads[words], labels[words], self._limits):
                continue
            scores = self._relation_scores(problem.take(sentences[[row]]), state.head[words])
            if (found := best_relations(heads[words], scores, self._limits)) is None:
                raise NoOutputError(
                    f"{problem.corpus.where(problem.corpus.offsets[sentences[row]])}: a head in this "
                    "sentence has more dependents than constraints.once_per_head leaves labels for; "
                    "limit fewer relations"
                )
            labels[words] = found
        state.head[:], state.label[:] = heads, labels

    def _relation_scores(self, sentence: Problem, heads: Ints) -> Floats:
        """Return [word, label]. A relation scores as the best of its plain and lifted labels.

        The lifted labels themselves score -inf, as do illegal ones.
        """
        actions, scores = self._arcs.label_scores(sentence, np.zeros(1, np.int64), heads)
        best = np.full((len(heads), len(self._plain)), -np.inf)
        np.maximum.at(best, (actions.owner, self._plain[actions.moves]), scores)
        return best

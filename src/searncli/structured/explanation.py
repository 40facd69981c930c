"""Explain a best structure, by comparing each of its parts with those that could replace it."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from searncli.data.dependencies import ROOT
from searncli.features.names import NONE
from searncli.runtime.arrays import Floats
from searncli.search.explanation import ScoredDecision, ScoreTerm
from searncli.search.problem import Problem
from searncli.search.protocols import move_name
from searncli.structured import arcs, chain
from searncli.structured.scorer import LinearPartScorer
from searncli.tasks.dependency.state import Parse
from searncli.tasks.tagging.state import Labelling


def chain_decisions(scorer: LinearPartScorer, problem: Problem) -> Iterator[ScoredDecision]:
    """Yield the choice of each word's label under a linear chain."""
    for alone, sentence, scores in _each_sentence(scorer, problem):
        yield from _chain_decisions(scorer, cast(chain.LabelChain, scorer.structure), alone, sentence, scores)


def tree_decisions(scorer: LinearPartScorer, problem: Problem) -> Iterator[ScoredDecision]:
    """Yield the choices of each word's head and relation under an arc-factored model."""
    for alone, sentence, scores in _each_sentence(scorer, problem):
        yield from _tree_decisions(scorer, cast(arcs.Arcs, scorer.structure), alone, sentence, scores)


def _each_sentence(scorer: LinearPartScorer, problem: Problem) -> Iterator[tuple[Problem, int, Floats]]:
    """Yield each sentence that has words as a problem of its own, with its number and its parts' scores."""
    for sentence, scores in enumerate(scorer.scores(problem)):
        if problem.corpus.lengths[sentence]:
            yield problem.take(np.array([sentence])), sentence, scores


def _chain_decisions(
    scorer: LinearPartScorer, structure: chain.LabelChain, alone: Problem, sentence: int, scores: Floats
) -> Iterator[ScoredDecision]:
    """Yield the choice of each label in one sentence.

    A label's score includes the transitions into it and out of it. So a rival trails by as much as the
    sentence's score would fall if it were chosen.
    """
    names = structure.decisions[chain.LABEL].classes or ()
    width, length = structure.labels, alone.corpus.tokens
    own, pairs = scores[: length * width].reshape(length, width), scores[length * width :]
    blocks = own, pairs.reshape(-1, structure.allowed.size)
    best = cast(Labelling, structure.best(alone, [block.astype(np.float32) for block in blocks]))
    rows = [each.rows(structure.context(alone, n), alone.tokens) for n, each in enumerate(alone.extractors)]
    labels: list[int] = best.label.tolist()

    def pair(word: int, before: int, label: int, context: str) -> ScoreTerm:
        row, column = min(word, len(blocks[chain.PAIR]) - 1), (before + 1) * width + label
        return ScoreTerm(
            chain.PAIR, scorer.classifiers[chain.PAIR], rows[chain.PAIR], row, column, 1, context
        )

    def terms(word: int, label: int) -> list[ScoreTerm]:
        before = labels[word - 1] if word else -1
        found = [
            ScoreTerm(chain.LABEL, scorer.classifiers[chain.LABEL], rows[chain.LABEL], word, label),
            pair(word, before, label, f"w-1.label={names[before] if word else NONE}"),
        ]
        if word + 1 < length:
            after = labels[word + 1]
            found.append(pair(word + 1, label, after, f"next word: w.label={names[after]}"))
        return found

    def label_decision(word: int) -> ScoredDecision:
        allowed = structure.allowed[labels[word - 1] + 1 if word else 0]
        if word + 1 < length:
            allowed = allowed & structure.allowed[1:, labels[word + 1]]
        legal: list[int] = np.flatnonzero(allowed).tolist()
        totals = [sum(blocks[t.decision][t.row, t.column] for t in terms(word, label)) for label in legal]
        return ScoredDecision(
            sentence,
            "label",
            {"w": word},
            np.array(totals),
            legal.index(labels[word]),
            lambda move: names[legal[move]],
            lambda move: terms(word, legal[move]),
            scorer.scale,
            alone.task.decisions[0].is_written(labels[word]),
        )

    return map(label_decision, range(length))


def _tree_decisions(
    scorer: LinearPartScorer, structure: arcs.Arcs, alone: Problem, sentence: int, scores: Floats
) -> Iterator[ScoredDecision]:
    """Yield the choice of each word's head, and then of its label, in one sentence.

    A rival head may score higher than the chosen one, if every tree that has it is worse.
    """
    words, length = alone.corpus.column("form").strings(), alone.corpus.tokens
    best = cast(Parse, structure.best(alone, [scores.astype(np.float32).reshape(-1, 1)]))
    first = np.zeros(1, np.int64)
    arc_rows = alone.extractors[arcs.ARC].rows(structure.context(alone, arcs.ARC), alone.tokens)
    label_rows, actions = structure.label_features_and_actions(alone, first, best.head)
    _, label_scores = structure.label_scores(alone, first, best.head)

    def head_decision(word: int, head: int) -> ScoredDecision:
        return ScoredDecision(
            sentence,
            structure.decisions[arcs.ARC].name,
            {"d": word},
            scores[word * length : (word + 1) * length],
            word if head == ROOT else head,
            lambda move: "root" if move == word else f"{move + 1}:{words[move]}",
            lambda move: [
                ScoreTerm(arcs.ARC, scorer.classifiers[arcs.ARC], arc_rows, word * length + move, 0)
            ],
            scorer.scale,
            writes=True,
        )

    def label_decision(word: int, head: int) -> ScoredDecision:
        own = slice(*actions.offsets[word : word + 2])
        legal: list[int] = actions.moves[own].tolist()
        return ScoredDecision(
            sentence,
            structure.decisions[arcs.LABEL].name,
            {"h": head, "d": word},
            label_scores[own],
            legal.index(best.label[word]),
            lambda move: move_name(alone.task, arcs.LABEL, legal[move]),
            lambda move: [
                ScoreTerm(arcs.LABEL, structure.later_classifiers[0], label_rows, word, legal[move])
            ],
            structure.later_classifiers[0].scale,
            writes=True,
        )

    for word, head in enumerate(best.head.tolist()):
        yield from (head_decision(word, head), label_decision(word, head))

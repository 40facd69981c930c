"""Check a task's optimal policy and costs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from searncli.data import Corpus, SentenceValues
from searncli.io.formats.reading import Source
from searncli.pipeline.decoding.long_sentences import check_lengths
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.plan import target_config
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError, log
from searncli.runtime.random import seeds_of
from searncli.runtime.tables import Tables
from searncli.search.checkable import CheckableTask
from searncli.search.exhaustive import Counterexample, Findings, check
from searncli.search.oracle import Oracle
from searncli.search.policy import OptimalPolicy, run
from searncli.search.protocols import TrainingContext, check_truth, jackknife, paper_oracle, tokenized


@dataclass(unsafe_hash=True)
class OracleReport:
    """What `check_oracle` found."""

    states: int  # the unfinished states that were checked
    suboptimal: int  # states where the policy's move loses
    wrong_costs: int  # states with any wrong regret
    counterexample: Counterexample | None  # the smallest; of a losing move if there is one
    sentences: int | None = None  # in the data, less any with an empty side
    unreachable: Sequence[str] = ()  # `file:line` of each sentence whose truth the policy does not reproduce
    scores: Mapping[str, float] = field(default_factory=dict)  # the share `reachable`, and the task's metric
    # What is wrong apart from any one decision, such as a generated truth that no moves can make.
    faults: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        """Tell whether the oracle is sound.

        A truth in the data that the search space cannot reach does not count against it.
        """
        return self.counterexample is None and not self.faults

    def as_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints. It has the key `faults` only if there are any."""
        found = asdict(self)
        found |= found.pop("scores")
        if not self.faults:
            del found["faults"]
        if self.sentences is None:
            return {name: value for name, value in found.items() if name not in ("sentences", "unreachable")}
        return found | {"unreachable": len(self.unreachable), "unreachable_at": self.unreachable}


def compare_with_enumeration(
    resolved: ResolvedConfig, source: Source, policy: str, max_length: int | None
) -> OracleReport:
    """Check the oracle on generated inputs, and run its policy over any data in `source`."""
    target = resolved.own_targets[0]
    usual, most = _checkable(resolved).check_lengths
    if max_length is not None and not 1 <= max_length <= most:
        raise SearnError(f"--max-length must be from 1 to {most} for this task: states grow exponentially")
    resolved = target_config(resolved, target)
    kind, own_settings, roles = _checkable(resolved), resolved.task_settings, target.roles

    def oracle(task: CheckableTask[Any], truth: Corpus) -> Oracle[Any]:
        return task.oracle(truth) if policy == "exact" else paper_oracle(task, truth)

    known: Corpus | None = None  # the data that the task's tables come from
    sentences: int | None = None
    unreachable: list[str] = []
    scores: dict[str, float] = {}
    if source:
        reader = TruthReader.of(resolved)
        truth = reader.read(source, "test" if resolved.data.train else "train")
        known = reader.read(resolved.data.train, "train") if resolved.data.train else truth
        for corpus in (truth, known):
            check_lengths(corpus, resolved.data.max_length)
            check_truth(kind, own_settings, roles, corpus)
        built = kind(own_settings, roles, _tables(resolved, roles, known))
        truth = tokenized(built, _without_empty_pairs(truth, roles, warn=truth is not known))
        sentences = len(truth)
        unreachable, scores = _run_optimal_policy(built, oracle(built, truth), truth)
    findings = Findings()
    for length in range(1, (max_length or usual) + 1):
        truth = kind.check_truths(own_settings, roles, length, known)
        built = kind(own_settings, roles, kind.check_tables(own_settings, roles, truth))
        check(built, oracle(built, truth), truth, findings)
    smallest = findings.counterexamples.get("suboptimal") or findings.counterexamples.get("wrong_costs")
    counts = findings.states, findings.suboptimal, findings.wrong_costs
    return OracleReport(*counts, smallest, sentences, unreachable, scores, tuple(findings.faults))


def _checkable(resolved: ResolvedConfig) -> type[CheckableTask[Any]]:
    if not issubclass(resolved.task, CheckableTask):
        raise SearnError(f"the task {resolved.name} offers no inputs to check its oracle on")
    return resolved.task


def _tables(resolved: ResolvedConfig, roles: Sequence[str], truth: Corpus) -> Tables:
    """Return the tables that a model trained on this data would have."""
    from searncli.runtime.workers import available_cores, workers

    with workers(available_cores()) as executor:
        context = TrainingContext(executor, resolved.general.seed, resolved.data.encoding)
        return jackknife(resolved.task, resolved.task_settings, roles, truth, context).tables


def _without_empty_pairs(truth: Corpus, roles: Sequence[str], *, warn: bool) -> Corpus:
    """Drop the sentences that have no words or no answer, since they say nothing about the oracle."""
    kept = truth.lengths > 0
    for layer in truth.only(roles).layers.values():
        if isinstance(layer, SentenceValues):
            kept &= np.array(list(map(bool, layer.column.strings(""))))
    if not kept.any():
        raise SearnError(f"{truth.files.values[0]}: no line has words on both sides; give parallel text")
    if warn and not kept.all():  # reading training data has warned already
        log.warning("skipped %d pair(s) with an empty side", np.count_nonzero(~kept))
    return truth.take(np.flatnonzero(kept))


def _run_optimal_policy(
    task: CheckableTask[Any], oracle: Oracle[Any], truth: Corpus
) -> tuple[list[str], dict[str, float]]:
    """Return the `file:line` of each sentence that the optimal policy gets wrong, and the policy's scores."""
    state = task.start(truth.without(task.roles))
    run(state, OptimalPolicy(oracle), seeds_of(0, np.arange(len(truth))))
    predicted = truth.with_layers(task.output(state))
    missed, report = task.missed(truth, predicted), task.score(task.settings, task.roles, truth, predicted)
    places = [truth.where(token) for token in truth.offsets[:-1][missed].tolist()]
    return places, {"reachable": 100 * float(np.mean(~missed)), task.metric: report.value(task.metric)}

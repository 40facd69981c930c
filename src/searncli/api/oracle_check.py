"""Check a task's optimal policy and costs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from searncli.api.arguments import File, Sentences, Settings, TaskName, combine, resolve_config, source_of
from searncli.data.corpus import Corpus
from searncli.pipeline.model import check_lengths
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.stage_configs import stage_recipe
from searncli.pipeline.truth import read_truth
from searncli.runtime.errors import SearnError, log
from searncli.runtime.random import seeds_of
from searncli.runtime.tables import Tables
from searncli.search.exhaustive import Counterexample, Findings, check
from searncli.search.oracle import Oracle
from searncli.search.policy import OptimalPolicy, run
from searncli.search.task import Task, TrainingContext

POLICIES = ("exact", "report")


@dataclass(unsafe_hash=True)
class OracleReport:
    states: int
    suboptimal: int  # states where the policy's move loses
    wrong_costs: int  # states with any wrong regret
    counterexample: Counterexample | None  # the smallest; of a losing move if there is one
    sentences: int | None = None  # in the data, less any with an empty side
    unreachable: Sequence[str] = ()  # `file:line` of each sentence whose truth the policy does not reproduce
    scores: Mapping[str, float] = field(default_factory=dict)  # the share `reachable`, and the task's metric

    @property
    def passed(self) -> bool:
        """Unreachable truths are a limit of the search space, not a fault of the oracle."""
        return self.counterexample is None

    def as_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        found = asdict(self)
        found |= found.pop("scores")
        if self.sentences is None:
            return {name: value for name, value in found.items() if name not in ("sentences", "unreachable")}
        return found | {"unreachable": len(self.unreachable), "unreachable_at": self.unreachable}


def check_oracle(
    task: TaskName | None = None,
    data: File | Sequence[File] | Sentences = (),
    *,
    policy: str = "exact",
    max_length: int | None = None,
    config: File | None = None,
    settings: Settings | None = None,
) -> OracleReport:
    """Compare the oracle with enumeration on generated inputs, and run its policy over `data`."""
    # The report's equations are about the report's search spaces and losses.
    preset = "classic" if policy == "report" else "default"
    resolved = resolve_config(task, combine(config, settings), preset)
    if policy not in POLICIES:
        raise SearnError(f"unknown policy {policy!r}; choose from {', '.join(POLICIES)}")
    usual, most = resolved.task.check_lengths
    if max_length is not None and not 1 <= max_length <= most:
        raise SearnError(f"--max-length must be from 1 to {most} for this task: states grow exponentially")
    roles, findings = resolved.own_targets[0], Findings()
    resolved = stage_recipe(resolved, roles)

    def build(tables: Tables) -> Task[Any]:
        return resolved.task(resolved.task_settings, roles, tables)

    def oracle(task: Task[Any], truth: Corpus) -> Oracle[Any]:
        return task.oracle(truth) if policy == "exact" else task.paper_oracle(truth)

    known: Corpus | None = None
    sentences: int | None = None
    unreachable: list[str] = []
    scores: dict[str, float] = {}
    if source := source_of("data", data, several=True):
        truth = read_truth(source, resolved, "test" if resolved.data.train else "train")
        known = read_truth(resolved.data.train, resolved, "train") if resolved.data.train else truth
        for corpus in (truth, known):
            check_lengths(corpus, resolved.data.max_length)
            resolved.task.check_truth(resolved.task_settings, roles, corpus)
        built = build(_tables(resolved, known))
        truth = built.tokenized(_answered(truth, roles, warn=truth is not known))
        sentences = len(truth)
        unreachable, scores = _follow(built, oracle(built, truth), truth)
    for length in range(1, (max_length or usual) + 1):
        truth = resolved.task.truths_to_check(resolved.task_settings, roles, length, known)
        built = build(resolved.task.prepare_check(resolved.task_settings, roles, truth))
        check(built, oracle(built, truth), truth, findings)
    smallest = findings.counterexamples.get("suboptimal") or findings.counterexamples.get("wrong_costs")
    return OracleReport(
        findings.states, findings.suboptimal, findings.wrong_costs, smallest, sentences, unreachable, scores
    )


def _tables(resolved: ResolvedConfig, truth: Corpus) -> Tables:
    """Those that a model trained on this would have."""
    from searncli.runtime.workers import available_cores, workers

    with workers(available_cores()) as executor:
        context = TrainingContext(executor, resolved.general.seed, resolved.data.encoding)
        return resolved.task.jackknife(resolved.task_settings, resolved.own_targets[0], truth, context).tables


def _answered(truth: Corpus, roles: Sequence[str], *, warn: bool) -> Corpus:
    """Without the sentences that have no words or no answer, which say nothing about what can be reached."""
    kept = truth.lengths > 0
    for column in map(truth.column, roles):
        if column.per_sentence:
            kept &= np.array(list(map(bool, column.strings(""))))
    if not kept.any():
        raise SearnError(f"{truth.files.values[0]}: no line has words on both sides; give parallel text")
    if warn and not kept.all():  # reading training data has warned already
        log.warning("skipped %d pair(s) with an empty side", np.count_nonzero(~kept))
    return truth.take(np.flatnonzero(kept))


def _follow(task: Task[Any], oracle: Oracle[Any], truth: Corpus) -> tuple[list[str], dict[str, float]]:
    """The places of the sentences that the policy gets wrong, and its score."""
    state = task.start(truth.without(task.roles))
    run(state, OptimalPolicy(oracle), seeds_of(0, np.arange(len(truth))))
    predicted = truth.with_columns(task.output(state))
    missed, report = task.missed(truth, predicted), task.score(task.settings, task.roles, truth, predicted)
    places = [truth.where(token) for token in truth.offsets[:-1][missed].tolist()]
    return places, {"reachable": 100 * float(np.mean(~missed)), task.metric: report.value(task.metric)}

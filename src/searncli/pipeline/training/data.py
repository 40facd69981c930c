"""Read the data that a recipe names, and find its mistakes before anything is trained."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from searncli.data.casing import recased
from searncli.data.corpus import MISSING, Corpus
from searncli.data.formats.layouts import HEAD
from searncli.data.formats.parallel import check_translation_lengths, warn_if_shared
from searncli.data.splits import hold_out
from searncli.data.tokens import GAP, TOKEN
from searncli.data.trees import TREE, read_brackets
from searncli.features.resources.kinds import gather
from searncli.pipeline.model import check_lengths
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.sentence_lists import like_training
from searncli.pipeline.training.plan import Draft
from searncli.pipeline.training.stage_configs import stage_recipe
from searncli.pipeline.truth import read_truth
from searncli.runtime.errors import SearnError, log


@dataclass(frozen=True)
class Data:
    resolved: ResolvedConfig  # with its resources read
    train: Corpus
    dev: Corpus
    text: Corpus  # how the training data was written, where it shows that
    read: Sequence[str]  # the columns that the templates name


def checked_data(resolved: ResolvedConfig, executor: Executor, *, thorough: bool = False) -> Data:
    """With `thorough`, no mistake in a template is left for the first stage to find."""
    train, dev = _read(resolved)
    text, train, dev = (
        train.only(["form", TOKEN, GAP]),
        train.without([TOKEN, GAP]),
        dev.without([TOKEN, GAP]),
    )
    for corpus in train, dev:
        check_lengths(corpus, resolved.data.max_length)
        check_translation_lengths(corpus, resolved.data.max_length)
    roles = resolved.roles
    offered = [
        role
        for role in train.columns
        if role not in ("form", *roles, *resolved.task.needs)
        and (train.layout or role in (*resolved.task.reads, *resolved.task.optional))
    ]
    _check_columns(resolved, train, roles, offered)
    resolved = replace(
        resolved,
        resources=gather(resolved.features, resolved.config, resolved.data.encoding, train, dev, offered),
    )
    task, settings = resolved.task, resolved.task_settings
    resolved.check_constraints(
        task(settings, each, task.prepare(settings, each, train)) for each in resolved.own_targets
    )
    return Data(resolved, train, dev, text, _columns_read(resolved, train, offered, executor, thorough))


def _columns_read(
    resolved: ResolvedConfig, train: Corpus, offered: Sequence[str], executor: Executor, thorough: bool
) -> list[str]:
    """The columns that the templates name. Mistakes in the user's show here, before any tagger is trained."""
    named = resolved.features.extend or resolved.features.replace
    if not (offered or (named and (thorough or len(train.columns) > 1 + len(resolved.roles)))):
        return []
    first = resolved.own_targets[0]
    later = resolved.roles[resolved.roles.index(first[-1]) + 1 :]
    read = Draft(stage_recipe(resolved, first), first, offered, train.without(later), executor).inputs
    return [role for role in read if role not in resolved.roles]


def _read(resolved: ResolvedConfig) -> tuple[Corpus, Corpus]:
    data = resolved.data
    tokens = resolved.task.splits_prose(resolved.task_settings)
    train = read_truth(resolved.listed.get("data") or data.train, resolved, "train", tokens=tokens)
    source = like_training(resolved.listed["dev"], train, resolved) if "dev" in resolved.listed else None
    measured = source or (data.dev and [data.dev])
    dev = recased(read_truth(measured, resolved, "test"), train) if measured else None
    for corpus in filter(None, [train, dev]):
        for targets in resolved.targets:
            own = stage_recipe(resolved, targets)
            own.task.check_truth(own.task_settings, targets, corpus)
    if dev is not None:
        if train.column(resolved.roles[-1]).per_sentence:  # tables learn such answers by heart
            warn_if_shared(train, dev)
        bare = tuple(role for role in train.layout if role in ("form", "label", *resolved.roles))
        if train.layout and dev.layout and dev.layout not in (train.layout, bare):
            raise SearnError(
                f"{dev.where(0)}: dev has {len(dev.layout)} columns ({','.join(dev.layout)}) and "
                f"training has {len(train.layout)} ({','.join(train.layout)}); give it the same columns"
                + ("" if bare == train.layout else f", or only {','.join(bare)}")
            )
        return train, dev
    kept, held = hold_out(len(train), data.split_seed)
    if not len(held):
        log.warning("no dev set, and too few sentences to hold out: dev scores are on the training data")
        return train, train
    log.info("no dev set: holding out %d of the %d sentences", len(held), len(train))
    return train.take(kept), train.take(held)


def _check_columns(
    resolved: ResolvedConfig, train: Corpus, roles: Sequence[str], offered: Sequence[str]
) -> None:
    name, labels = train.files.values[0], train.column(roles[-1])
    # A stage that chooses from a shortlist can have any number of labels.
    classified = [
        role for each in resolved.targets if not stage_recipe(resolved, each).task.kind for role in each
    ]
    if (
        count := max((_label_count(train, role) for role in classified), default=0)
    ) > resolved.data.max_labels:
        raise SearnError(
            f"{name}: there are {count:,} distinct labels, so that column may hold the words; "
            "give the roles with --columns, or raise data.max_labels"
        )
    numbers = {label: number for number, label in enumerate(labels.values)}
    for role in offered:
        if train.layout and np.mean(train.column(role).encode(numbers) != MISSING) > 0.999:
            raise SearnError(
                f"{name}: the feature column `{role}` is full of labels; "
                "give it the role `ignore` in --columns"
            )


def _label_count(corpus: Corpus, role: str) -> int:
    if role == TREE:  # its column has a value for each run of brackets
        brackets = read_brackets(corpus)
        return len(np.unique(brackets.label))
    column = corpus.column(role)
    return 0 if role == HEAD or column.per_sentence else len(column.counts())

"""Train a model: a tagger for each column of tags that the task reads, then the task's own stages."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

from searncli.data.tag_columns import given_tags
from searncli.data.tokens import TOKEN
from searncli.pipeline.model import Iteration, Pipeline
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.assembly import Assembly
from searncli.pipeline.training.data import checked_data
from searncli.pipeline.training.data_hashes import hashes_of
from searncli.pipeline.training.plan import is_optional
from searncli.pipeline.training.prose import train_splitter
from searncli.pipeline.training.stage_configs import LEMMA, stage_recipe, tagger_recipe
from searncli.runtime.workers import together
from searncli.storage.checkpoints import Checkpoint


def train_model(
    resolved: ResolvedConfig,
    executor: Executor,
    checkpoint: Checkpoint,
    on_iteration: Callable[[Iteration], None],
    overlap: bool = False,
    prose: bool = True,
) -> Pipeline:
    """With `overlap`, stages that need nothing of each other are trained at the same time.

    Without `prose`, the model gets no splitter.
    """
    data = checked_data(resolved, executor)
    resolved, train, dev, read, roles = data.resolved, data.train, data.dev, data.read, resolved.roles
    text = data.text if prose else data.text.only(["form"])
    data_hashes = hashes_of(resolved, train, dev)
    checkpoint.begin(resolved.saved(), data_hashes)
    optional = [role for role in read if is_optional(resolved, train, role)]
    tagged = [role for role in train.columns if role in read and role not in optional]

    columns = {role: train.column(role) for role in (*tagged, roles[-1])}
    labels = {
        role: [] if each.per_sentence or role == LEMMA else sorted(each.counts())
        for role, each in columns.items()
    }
    tag_sets = {role: labels[role] for role in tagged}
    dev = dev.without(tagged).with_columns(
        given_tags(dev, tag_sets, labels[roles[-1]], "give dev the same tags")
    )
    assembly = Assembly(train, dev, executor, checkpoint, on_iteration, overlap)
    tagger = tagger_recipe(resolved)
    for place, role in enumerate(tagged):
        assembly.add(tagger, [role], tagged[:place], pass_on=resolved.general.tags == "predicted")
    assembly.hide(
        [role for role in optional if role not in resolved.resources],
        resolved.general.seed,
        resolved.general.tags,
    )
    known = [*resolved.task.needs, *read]
    for place, targets in enumerate(resolved.targets, 1):
        # A tagger must not lean on a column that an input may lack.
        inputs = [
            role for role in known if role not in optional or not resolved.task.leaves_to_tagger(targets)
        ]
        pass_on = place < len(resolved.targets) and LEMMA not in targets
        assembly.add(stage_recipe(resolved, targets), targets, inputs, pass_on=pass_on)
        known = [*known, *targets] if pass_on else known
    last: list[Callable[[], Any]] = [
        assembly.settle,
        partial(train_splitter, text, resolved.general.seed, executor),
    ]
    _, splitter = together(last) if overlap and TOKEN in text.columns else [call() for call in last]

    words = train.column("form").counts()
    return Pipeline(
        stages=assembly.stages,
        taggers=len(tagged),
        layout=train.layout,
        labels=labels,
        words=sorted(words),
        # Good-Turing: new text has about as many unknown words as training has words seen once.
        unknown_share=sum(count == 1 for count in words.values()) / train.tokens,
        data_hashes=data_hashes,
        iterations=assembly.iterations,
        splitter=splitter,
    )

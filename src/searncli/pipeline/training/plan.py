"""Train one stage."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from searncli.data.corpus import Corpus
from searncli.features.dense import is_real
from searncli.features.lexicon import Lexicon
from searncli.features.resources.kinds import check_names
from searncli.features.resources.templates import resource_templates
from searncli.features.templates import Template, TemplateParser
from searncli.pipeline.methods import METHODS, Lesson
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.stage import Stage, seeds_of_words, widths_for, with_resources
from searncli.runtime.errors import SearnError
from searncli.runtime.random import seeds_of
from searncli.search.predictor import check_members
from searncli.search.task import TrainingContext
from searncli.searn.mixture import Mixture
from searncli.storage.checkpoints import Finished, StageCheckpointer

_BIAS: Template = ()
_MOST_TAGS = 200


def is_optional(resolved: ResolvedConfig, train: Corpus, role: str) -> bool:
    """Whether a column gets no tagger, and is used only where the input has it."""
    optional = *resolved.task.optional, *resolved.features.numeric
    return role in optional or len(train.column(role).counts()) > _MOST_TAGS


def _check_as_at_load(stage: Stage) -> None:
    """So that no time goes into a model that its loader would refuse."""
    try:
        stage.check()
    except ValueError as error:
        raise SearnError(
            f"a model of {','.join(stage.roles)} with these features could not be loaded ({error}); "
            "change the keys under features, and report this as a bug"
        ) from None


class Draft:
    """A stage with its tables and features, before it has learned. Mistakes in templates show here."""

    def __init__(
        self,
        resolved: ResolvedConfig,
        roles: Sequence[str],
        inputs: Sequence[str],
        train: Corpus,
        executor: Executor,
        resumed: Sequence[Sequence[Template]] = (),
    ) -> None:
        """`inputs` are the columns that default templates read; the user's may name more of `train`'s.

        `resumed` are a checkpoint's templates.
        """
        settings, features = resolved.task_settings, resolved.features
        jackknifed = resolved.task.jackknife(
            settings, roles, train, TrainingContext(executor, resolved.general.seed, resolved.data.encoding)
        )
        task, train = (
            resolved.task(settings, roles, jackknifed.practice_tables),
            train.take(jackknifed.sentences),
        )
        annotations = task.annotate(train, training=True)
        seen = task.tokenized(train).without(roles).with_columns(annotations)
        self._method = METHODS[resolved.general.method]
        design = self._method.design(task)
        resources = {
            name: each
            for name, each in resolved.resources.items()
            if name in seen.columns or not each.reads_input
        }
        check_names(resources, resolved.config, features, design.schema, seen)
        seen, inputs = with_resources(seen, resources), [role for role in inputs if role not in resources]
        parser = TemplateParser(design.schema, list(seen.columns), features.patterns)
        for name, given in {"features.extend": features.extend, "features.replace": features.replace}.items():
            try:
                for template in given or ():
                    parser.parse(template)
                    design.placed(0, template)
            except ValueError as error:
                raise SearnError(f"{resolved.config.where(name)}: in {name}, {error}") from None

        templates = []
        attributes: dict[str, str] = {}
        others = [role for role in inputs if is_optional(resolved, train, role)]
        tags = [role for role in inputs if role not in others]
        for decision, kind in enumerate(design.decisions):
            own = parser.applicable(design.templates(decision, tags, others))
            added: list[Template] = []
            for resource in resources.values():
                added += resource_templates(
                    resource, design.schema, tags, focus=kind.focus, has_classes=kind.classes is not None
                )
            if features.replace is not None:
                own, added = [], list(features.replace)
            placed = (design.placed(decision, each) for each in (*added, *features.extend))
            listed = [_BIAS, *own, *(each for each in placed if each is not None)]
            listed = list(resumed[decision]) if resumed else listed
            distinct = {frozenset(parser.parse(each)): list(each) for each in listed}
            # Those of real values come last, so that each of the others has its number in a key.
            widths = widths_for(kind, resources)
            order = sorted(distinct, key=lambda atoms: is_real(list(atoms), design.schema, widths))
            templates.append([distinct[atoms] for atoms in order])
            attributes |= {
                atom.attribute: atom.place for each in distinct.values() for atom in parser.parse(each)
            }
        of_words = [name for name, place in attributes.items() if place and name not in design.schema.marks]
        columns = list(dict.fromkeys(["form", *(name.partition(".")[0] for name in of_words)]))

        self._recipe, self._executor = resolved, executor
        # What its templates really read.
        self.inputs = [role for role in train.columns if role in columns[1:]]
        columns = list(dict.fromkeys([*columns, *task.needs]))
        lexicon = Lexicon.collect(seen, of_words, features.patterns)
        used = {name: each for name, each in resources.items() if name in columns}
        stage = Stage(resolved.saved(), task, design, columns, templates, lexicon, Mixture(), used)
        _check_as_at_load(stage)
        self._train = stage.problem(
            train, seeds_of(resolved.general.seed, np.arange(len(train))), annotations
        )
        self._stage = replace(stage, task=resolved.task(settings, roles, jackknifed.tables))

    def learn(self, dev: Corpus, checkpointer: StageCheckpointer) -> tuple[Stage, int]:
        """The stage, and the iteration that it kept."""
        stage, method = self._stage, self._method

        def check(result: Finished) -> None:
            check_members(result.policy.members, stage.design.decisions, stage.gauges)
            method.restore(stage.design, result.policy)

        if checkpointer.finished and (result := checkpointer.recall(Finished, check)):
            return replace(stage, policy=method.restore(stage.design, result.policy)), result.kept
        stage.task.warn_if_unprepared(dev)
        problem, checkpointer.templates = stage.problem(dev, seeds_of_words(dev)), stage.templates
        lesson = Lesson(self._recipe, self._train, problem, self._executor, checkpointer)
        policy, kept = method.learn(stage.design, lesson)
        checkpointer.finish(Finished(policy.saved(), kept))
        return replace(stage, policy=policy), kept

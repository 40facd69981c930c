"""Learn to split prose from the text of a treebank."""

from concurrent.futures import Executor

from searncli.config import Config
from searncli.data import Corpus
from searncli.pipeline.model import ProseStages
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.training.checkpointing import StageCheckpoint
from searncli.pipeline.training.plan import StagePlan
from searncli.pipeline.training.stage import Lesson, train_stage
from searncli.runtime.errors import log
from searncli.runtime.lazy import Lazy
from searncli.tasks.splitting.splitter import shows_its_text, splitter_data


def train_splitter(words: Corpus, seed: int, executor: Executor) -> ProseStages | None:
    """Train the stages that split prose, or return None if the data does not show its original text.

    This is too quick to need checkpoints.
    """
    if not shows_its_text(words):
        return None
    log.info("learning to split prose, for decode --raw")
    data, stages = splitter_data(words), []
    for kind, truth in data.truths.items():
        config = ResolvedConfig.of_kind(kind, Config.of({"seed": seed}, "the splitter"))
        plan = StagePlan(config, config.roles)
        stages.append(train_stage(plan, Lesson(truth), executor, StageCheckpoint()).stage)
    return ProseStages(data.endings, Lazy.of(stages))

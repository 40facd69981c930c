"""Learn to split prose from the text of a treebank."""

from concurrent.futures import Executor

import numpy as np

from searncli.config import Config
from searncli.data.corpus import MISSING, Column, Corpus
from searncli.data.formats.fields import normalized
from searncli.data.tokens import GAP, GAPS, WORD_BREAK, running_text, token_offsets
from searncli.pipeline.model import Stowed
from searncli.pipeline.prose import END_ROLE, WORDS_ROLE
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.stage import Stage
from searncli.pipeline.training.plan import Draft
from searncli.runtime.errors import log
from searncli.storage.checkpoints import StageCheckpointer
from searncli.storage.model_file import stow
from searncli.tasks.splitting.pieces import learn_endings, piece_ends, windows
from searncli.tasks.splitting.task import ENDS, NOTHING, SENTENCE_END, TOKEN_END, Boundaries
from searncli.tasks.tagging.choosing import Expanding
from searncli.text.splitter import cut_out

_SAMPLE = 5  # rows that stand in for a dev set: one iteration leaves nothing to choose
_SETTINGS = {"task": "pos", "searn.iterations": 1, "features.min_count": 2, "liblinear.c": 0.1}


def train_splitter(words: Corpus, seed: int, executor: Executor) -> Stowed | None:
    """None if the data does not show how its text was written."""
    if (words.column(GAP).ids == MISSING).any() or GAPS[0] not in words.column(GAP).counts():
        return None
    log.info("learning to split prose, for decode --raw")
    # One paragraph, since few treebanks mark theirs and much prose has lost them.
    text, token_starts, token_ends = running_text(words)
    bounds = token_offsets(words)
    offsets = np.searchsorted(bounds, words.offsets)
    endings = learn_endings(text, token_starts, token_ends)
    ends = piece_ends(text, endings)
    labels = np.full(len(text), NOTHING)
    labels[token_ends] = TOKEN_END
    labels[token_ends[offsets[1:] - 1]] = SENTENCE_END
    rows, piece = windows(text, ends)
    resolved = ResolvedConfig.of(Config.of({**_SETTINGS, "seed": seed}, "the splitter"))
    truth = rows.with_columns({END_ROLE: Column(ENDS, labels[ends[piece]])})
    stages = [_learn(resolved.of_kind(Boundaries.kind), END_ROLE, truth, executor)]

    if len(multiwords := np.flatnonzero(np.diff(bounds) > 1)):
        parts, written = words.column("form").strings(), cut_out(text, token_starts, token_ends)
        origin = words.files.take(bounds[:-1]), words.lines[bounds[:-1]]
        tokens = Corpus(offsets, {"form": normalized(Column.of(written))}, *origin)
        for token in multiwords.tolist():
            written[token] = WORD_BREAK.join(parts[bounds[token] : bounds[token + 1]])
        truth = tokens.with_columns({WORDS_ROLE: normalized(Column.of(written))})
        stages.append(_learn(resolved.of_kind(Expanding.kind), WORDS_ROLE, truth, executor))
    return stow("splitter", stages, endings=endings)


def _learn(resolved: ResolvedConfig, role: str, truth: Corpus, executor: Executor) -> Stage:
    """It takes too little time to be worth a checkpoint."""
    sample = truth.take(np.arange(min(len(truth), _SAMPLE)))
    return Draft(resolved, [role], [], truth, executor).learn(sample, StageCheckpointer.unsaved())[0]

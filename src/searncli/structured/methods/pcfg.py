"""`method: pcfg`: a probabilistic context-free grammar."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from searncli.search.method import EventCounts, Method, Settings, TrainingRun
from searncli.search.predictor import Decoder, SavedPredictor
from searncli.search.task import Task
from searncli.structured.pcfg.binarisation import Kind
from searncli.structured.pcfg.columns import TaggedWords
from searncli.structured.pcfg.grammar import NONE
from searncli.structured.pcfg.parser import CubeParser, Pcfg
from searncli.structured.pcfg.settings import CubeSettings, PcfgSettings


class PcfgMethod(Method[TaggedWords, Pcfg]):
    """A counted grammar that CKY decodes, with a reranking model that cube pruning decodes."""

    def design(self, task: Task[Any]) -> TaggedWords:
        return TaggedWords()

    def train(self, design: TaggedWords, run: TrainingRun) -> tuple[Pcfg, int]:
        from searncli.structured.pcfg.training import learn

        pcfg, cube = run.settings(PcfgSettings), run.settings(CubeSettings)
        cube = replace(cube, epochs=run.iterations(1 + cube.epochs) - 1)  # the first is the grammar alone
        return learn(run.train, run.dev, pcfg, cube, run.seed, run.executor, run.checkpointer)

    def restore(self, design: TaggedWords, saved: SavedPredictor) -> Pcfg:
        return Pcfg.restore(saved)

    def decoder(self, predictor: Pcfg, settings: Settings) -> Decoder:
        return CubeParser(predictor, settings(CubeSettings))

    def event_counts(self, predictor: Pcfg) -> EventCounts:
        """Return each symbol's rules and words. Symbols that differ only in their context count as one."""
        grammar, emissions = predictor.grammar, predictor.emissions
        names = [
            "ROOT" if kind == Kind.ROOT else "@" * (kind == Kind.PREFIX) + label
            for kind, label in zip(grammar.kinds.tolist(), grammar.labels, strict=True)
        ]
        counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (parent, *children), count in zip(grammar.rules.tolist(), grammar.counts.tolist(), strict=True):
            right = " ".join(names[child] for child in children if child != NONE)
            counts["rule", names[parent]][f"{names[parent]} → {right}"] += count
        for word, tag, count in emissions.entries.tolist():
            counts["word", names[tag]][f"w.lower={emissions.words[word]}"] += count
        return counts

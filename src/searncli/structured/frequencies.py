"""What a counted model has in place of features: how often each event was seen under each label."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from searncli.structured.hmm import Hmm
from searncli.structured.pcfg.binarisation import Kind
from searncli.structured.pcfg.grammar import NONE
from searncli.structured.pcfg.parser import Pcfg

Counts: TypeAlias = Mapping[tuple[str, str], Counter[str]]  # by the kind of event and the label


def counts_of(model: object) -> Counts:
    return _of_hmm(model) if isinstance(model, Hmm) else _of_pcfg(model) if isinstance(model, Pcfg) else {}


def _of_hmm(model: Hmm) -> Counts:
    tables, labels = model.saved().tables, model.structure.decisions[0].classes or ()
    words = np.asarray(tables["words.counts"], np.float64).reshape(-1, len(labels))
    pairs = np.asarray(tables["pairs"], np.float64).reshape(-1, len(labels))
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for label, word in np.argwhere(words.T).tolist():
        counts["word", labels[label]][f"w.form={tables['words'][word]}"] = int(words[word, label])
    for before, label in np.argwhere(pairs[1:]).tolist():
        counts["next", labels[before]][f"w+1.label={labels[label]}"] = int(pairs[before + 1, label])
    return counts


def _of_pcfg(model: Pcfg) -> Counts:
    """Symbols that differ only in their ancestors or siblings count as one."""
    grammar, emissions = model.grammar, model.emissions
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

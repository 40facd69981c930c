"""Short labelled inputs for the oracle check of a user's task.

The check cannot invent valid input for such a task, so it cuts runs of consecutive words out of the user's
data. The data's labels may not suit such an excerpt. Its truths are therefore drawn from the outputs that the
class's own moves can reach.
"""

from dataclasses import replace

import numpy as np

from searncli.data import Corpus
from searncli.runtime.arrays import offsets_of, ranges
from searncli.runtime.errors import SearnError
from searncli.runtime.random import seeds_of
from searncli.tasks.user.definition import Definition
from searncli.tasks.user.instance import Instance, Labels

# The check takes at most so many inputs of each length, and so many truths for each input.
_MOST_INPUTS, _MOST_TRUTHS = 50, 8
# A length gets no more inputs once it has enough states. An input with too many is refused.
_ENOUGH_STATES, _MOST_STATES = 5_000, 200_000


def excerpts(definition: Definition, data: Corpus, length: int) -> tuple[Corpus, list[Labels]]:
    """Return runs of `length` words from the data, and for each a truth that the class can reach."""
    firsts = ranges(data.offsets[:-1], np.maximum(data.lengths - length + 1, 0))
    firsts = firsts[np.argsort(seeds_of(0, firsts))[:_MOST_INPUTS]]
    lengths = np.full(len(firsts), length)
    tokens = ranges(firsts, lengths)
    inputs = replace(
        data,
        offsets=offsets_of(lengths),
        layers={role: data.column(role).take(tokens) for role in ("form", *definition.columns)},
        files=data.files.take(tokens),
        lines=data.lines[tokens],
    )
    sentences, truths, total = list[int](), list[Labels](), 0
    for number, instance in enumerate(Instance.each_of(definition, inputs)):
        outputs, states = _reachable(instance)
        count = max(min(len(outputs), _MOST_TRUTHS, _ENOUGH_STATES // states), 1)
        for place in np.argsort(seeds_of(number, np.arange(len(outputs))))[:count].tolist():
            sentences.append(number)
            truths.append(outputs[place])
        if (total := total + count * states) >= _ENOUGH_STATES:
            break
    return inputs.take(np.array(sentences, np.int64)), truths


def _reachable(instance: Instance) -> tuple[list[Labels], int]:
    """Return all the outputs that an instance can reach, and the number of states on the way."""
    layer, outputs, states = [instance.start()], set[Labels](), 0
    while layer:
        outputs.update(instance.output(node) for node in layer if not node.legal)
        states += len(layer)
        if states + sum(len(node.legal) for node in layer) > _MOST_STATES:
            raise SearnError(f"one input has over {_MOST_STATES:,} states; lower --max-length")
        children = (instance.step(node, move) for node in layer for move in node.legal)
        layer = list({child.state: child for child in children}.values())
    return sorted(outputs), states

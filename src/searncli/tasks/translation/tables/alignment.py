"""Word alignment: a Bayesian model in each direction, and a heuristic that joins the two.

The model is Östling and Tiedemann's (2016, "Efficient word alignment with Markov chain Monte Carlo").
"""

import math
from itertools import pairwise

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of, owners
from searncli.runtime.random import seeds_of
from searncli.tasks.translation.tables import _sampler
from searncli.tasks.translation.tables.links import Link, Links
from searncli.tasks.translation.tables.text import Text

CHAINS = 8  # Each run of the Gibbs sampler stays near one mode, so several short runs beat a long one.
WINDOW = 128  # A target word may link to this many source words, so time and memory are linear in the length.
_NEIGHBOURS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


def align(source: Text, target: Text, seed: int) -> Ints:
    """Return, for each target token, the position of its most probable source word, or -1 for none."""
    if not len(source.words) or not len(target.words):
        return np.full(len(target.words), -1)
    firsts, widths = _windows(source, target)
    sampler = _sampler.Sampler(source, target, firsts, offsets_of(widths + 1), WINDOW)
    # One sweep over a large corpus moves the counts as far as many over a small one.
    sweeps = min(max(round(5000 / math.sqrt(len(source))), 4), 100)
    for chain in seeds_of(seed, np.arange(CHAINS)).tolist():
        sampler.restart(chain)
        # Each model starts where a simpler one ended: IBM 1, the HMM, the HMM with fertility.
        for _ in range(max(sweeps // 4, 2)):
            sampler.sweep(jumps=False, fertility=False, record=False)
        for _ in range(sweeps // 4):
            sampler.sweep(jumps=True, fertility=False, record=False)
        for sweep in range(sweeps):
            sampler.sweep(jumps=True, fertility=True, record=sweep >= sweeps // 2)
    return sampler.most_probable()


def _windows(source: Text, target: Text) -> tuple[Ints, Ints]:
    """Return each target token's window of source positions, as its first position and its width.

    A token may link only within its window, which lies around the diagonal of the sentence pair.
    """
    sentence = owners(target.offsets)
    lengths = source.lengths[sentence]
    positions = np.arange(len(sentence)) - target.offsets[sentence]
    widths = np.minimum(lengths, WINDOW)
    diagonal = positions * lengths // target.lengths[sentence]
    return np.clip(diagonal - WINDOW // 2, 0, lengths - widths), widths


def symmetrise(source: Text, target: Text, forward: Ints, backward: Ints) -> Links:
    """Join `align(source, target)` and `align(target, source)` by grow-diag-final-and (Koehn et al. 2005)."""
    return Links.of(
        _grow_diag_final_and(
            {(i, j) for j, i in enumerate(forward[slice(*targets)].tolist()) if i >= 0},
            {(i, j) for i, j in enumerate(backward[slice(*sources)].tolist()) if j >= 0},
        )
        for sources, targets in zip(pairwise(source.offsets), pairwise(target.offsets), strict=True)
    )


def _grow_diag_final_and(forward: set[Link], backward: set[Link]) -> set[Link]:
    """Return the links that both directions share, with those others that grow-diag-final-and adds."""
    links = forward & backward
    sources, targets = {i for i, _ in links}, {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    disputed = forward ^ backward
    fresh = set(links)
    while fresh:
        before = set(links)
        for i, j in [(i + down, j + across) for i, j in sorted(fresh) for down, across in _NEIGHBOURS]:
            if (i, j) in disputed and (i not in sources or j not in targets):
                add(i, j)
        fresh = links - before
    for i, j in sorted(forward - links) + sorted(backward - links):
        if i not in sources and j not in targets:
            add(i, j)
    return links

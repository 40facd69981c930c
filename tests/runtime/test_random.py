import numpy as np
import pytest

from searncli.runtime.random import derive, seeds_of, uniform


def test_derived_seeds_are_the_published_outputs_of_splitmix64():
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert derive(np.zeros(3, np.uint64), np.arange(3)).tolist() == expected


def test_draws_are_uniform_and_independent_between_purposes_seeds_and_items():
    items = np.arange(20_000)
    draws = uniform(seeds_of(0, items), "a")
    assert np.histogram(draws, 10, (0, 1))[0] / 20_000 == pytest.approx(0.1, abs=0.01)
    for others in (uniform(seeds_of(0, items), "b"), uniform(seeds_of(1, items), "a"), np.roll(draws, 1)):
        assert abs(np.corrcoef(draws, others)[0, 1]) < 0.03

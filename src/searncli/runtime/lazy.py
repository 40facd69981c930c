"""A value that is built on first use, as the parts of a loaded model are, to keep loading quick."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Lazy(Generic[T]):
    """Unlike a cached function, it can be pickled, whether or not its value has been built."""

    build: Callable[[], T]

    @staticmethod
    def of(value: T) -> "Lazy[T]":
        return Lazy(partial(_itself, value))

    @cached_property
    def value(self) -> T:
        return self.build()


def _itself(value: T) -> T:
    return value

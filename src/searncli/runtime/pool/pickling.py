"""Pickle jobs and their results, with arrays out of band (PEP 574).

Installed code is pickled by name, as usual. The user's own code goes to a worker by value, through
cloudpickle: a worker cannot import a script or a notebook, and importing a module again would lose what
the program has changed in it, such as `MyTask.window = 3`. That code comes back by name, so the caller
gets its own class and not a copy.
"""

import copyreg
import io
import marshal
import pickle
import pkgutil
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

_CachedFunction = type(cache(abs))
_REGISTRY_LOCK = threading.Lock()  # cloudpickle has one list, for all threads, of the modules sent by value


class UnsendableError(Exception):
    """A job cannot be pickled, or a worker cannot unpickle it. It may hold a lock or an open file."""


def pickle_job(job: object) -> list[memoryview]:
    """Return the pickle of a job, followed by views of its arrays' memory."""
    with _REGISTRY_LOCK:
        registered = cloudpickle.list_registry_pickle_by_value()
        try:
            return _pickle(job, _JobPickler)
        except MemoryError:
            raise
        except Exception as error:
            raise UnsendableError(str(error)) from error
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - registered:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])


def pickle_reply(reply: object) -> list[memoryview]:
    """Return the pickle of a worker's reply, followed by views of its arrays' memory."""
    return _pickle(reply, _ReplyPickler)


def unpickle(parts: Sequence[bytearray | memoryview]) -> Any:
    """Return the job or reply that these parts hold. Its arrays use the parts' memory."""
    return pickle.loads(parts[0], buffers=parts[1:])


def is_users_module(name: str) -> bool:
    """Return whether this imported module is a Python file outside the standard and installed libraries."""
    package = name.partition(".")[0]
    if package in ("searncli", "__main__", "__mp_main__") or package in sys.stdlib_module_names:
        return False
    module = sys.modules.get(name)
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return isinstance(file, str) and _is_users_file(file)


@cache
def _is_users_file(file: str) -> bool:
    path = Path(file)
    # Libraries may also lie in a folder of any name, as after `pip install --target`.
    library_folders = Path(cloudpickle.__file__).parents[1], Path(pickle.__file__).parent
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return path.suffix == ".py" and not is_installed and not any(map(path.is_relative_to, library_folders))


def _pickle(value: object, pickler: Callable[..., pickle.Pickler]) -> list[memoryview]:
    stream = io.BytesIO()
    buffers: list[pickle.PickleBuffer] = []
    pickler(stream, protocol=5, buffer_callback=buffers.append).dump(value)
    return [memoryview(stream.getvalue()), *(buffer.raw() for buffer in buffers)]


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler that sends the user's classes, functions and modules by value."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) in copyreg.dispatch_table:  # cloudpickle would ignore a metaclass's own reducer
            return NotImplemented
        if isinstance(value, CodeType):  # cloudpickle would drop the file name, which tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, type | FunctionType | ModuleType | _CachedFunction):
            module = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
            is_users = is_users_module(module)
            if is_users:
                cloudpickle.register_pickle_by_value(sys.modules[module])
            if isinstance(value, _CachedFunction) and (is_users or module == "__main__"):
                # cloudpickle sends a function under `functools.cache` by name, wherever it is defined.
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)  # type: ignore[no-any-return]


class _ReplyPickler(pickle.Pickler):
    """A pickler that names the classes and functions that came by value, which only the parent can find."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType) and type(value) not in copyreg.dispatch_table:
            module = value.__module__
            if module == "__main__" or module not in sys.modules or is_users_module(module):
                return pkgutil.resolve_name, (f"{module}:{value.__qualname__}",)
        return NotImplemented

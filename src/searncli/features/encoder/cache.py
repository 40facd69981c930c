"""The cache of training sentences' vectors on disk, so that `--resume`, `tune` and later runs encode no more.

It is one SQLite file, which several processes may use at once. A sentence is found by a hash of its words
and of the encoder. When the file is full, the sentences that were used longest ago go first.
"""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from searncli.features.encoder.sentences import Halves, SentenceEncoder
from searncli.runtime.errors import SearnError, log

Words = tuple[str, ...]
_DEFAULT_GIGABYTES = 5
_OWNER_ONLY = 0o600  # A text can be worked out from its vectors, and one file holds those of all texts.
_BUSY_SECONDS = 120  # how long to wait while another process writes
# The times are a table of their own, so that they can be changed and sorted without reading any vector.
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, checksum INTEGER, numbers BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time REAL, size INTEGER) WITHOUT ROWID;
"""
_OLDEST = """
    SELECT key FROM (SELECT key, SUM(size) OVER (ORDER BY time DESC, key) AS newer FROM uses) WHERE newer > ?
"""


class VectorCache:
    """The cached vectors of one encoder. If the file cannot be used, a warning says so."""

    def __init__(self, encoder: SentenceEncoder, *, is_on: bool = True) -> None:
        from onnxruntime import __version__ as runtime
        from platformdirs import user_cache_path

        self._encoder, folder = encoder, os.environ.get("SEARN_CACHE") or user_cache_path("searn")
        self.path = Path(os.path.expanduser(folder), "vectors.sqlite")  # noqa: PTH111 - it never raises
        self._most_bytes = _size_limit() if is_on else 0
        # Another version of ONNX Runtime may round in another way.
        self._origin = f"{encoder.fingerprint} {runtime}"

    def get(self, sentences: Sequence[Words]) -> dict[Words, Halves]:
        """Return the vectors of those sentences that the cache holds."""
        found, now = {}, time.time()
        with self._database() as database:
            for words in sentences:
                key, shape = self._key(words), (len(words), self._encoder.width)
                for checksum, numbers in database.execute(
                    "SELECT checksum, numbers FROM vectors WHERE key = ?", [key]
                ):
                    is_whole = isinstance(numbers, bytes) and len(numbers) == 2 * shape[0] * shape[1]
                    if is_whole and zlib.crc32(numbers) == checksum:
                        found[words] = np.frombuffer(numbers, "<f2").reshape(shape)
            database.executemany(
                "UPDATE uses SET time = ? WHERE key = ?", [(now, self._key(each)) for each in found]
            )
        return found

    def put(self, sentences: Mapping[Words, Halves]) -> None:
        """Keep these vectors, and drop the oldest if the cache has grown past its limit."""
        if not self._most_bytes:
            return
        with self._database() as database:
            for words, vectors in sentences.items():
                key, numbers = self._key(words), vectors.astype("<f2").tobytes()
                database.execute("REPLACE INTO vectors VALUES (?, ?, ?)", [key, zlib.crc32(numbers), numbers])
                database.execute("REPLACE INTO uses VALUES (?, ?, ?)", [key, time.time(), len(numbers)])
            oldest = database.execute(_OLDEST, [self._most_bytes]).fetchall()
            database.executemany("DELETE FROM vectors WHERE key = ?", oldest)
            database.executemany("DELETE FROM uses WHERE key = ?", oldest)

    def _key(self, words: Words) -> bytes:
        return hashlib.sha256("\n".join([self._origin, *words]).encode()).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection, whose changes are one transaction. With the cache off, it is empty."""
        try:
            if self._most_bytes:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self.path.exists():  # Closing a file would drop the locks that this process has on it.
                    self.path.touch(_OWNER_ONLY)
                self.path.chmod(_OWNER_ONLY)  # SQLite gives its journal the same permissions
                database = sqlite3.connect(self.path, timeout=_BUSY_SECONDS)
                database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        if not self._most_bytes:
            database = sqlite3.connect(":memory:")
            database.executescript(_SCHEMA)
        try:
            with closing(database), database:
                yield database
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        log.warning("%s: vectors are not cached (%s); delete the file, or set SEARN_CACHE", self.path, error)
        self._most_bytes = 0


def _size_limit() -> int:
    """Return the most bytes of vectors to keep."""
    text = os.environ.get("SEARN_CACHE_GB") or str(_DEFAULT_GIGABYTES)
    try:
        gigabytes = float(text)
    except ValueError:
        gigabytes = -1
    if not 0 <= gigabytes <= 1e6:
        raise SearnError(f"SEARN_CACHE_GB cannot be {text!r}; give a number of gigabytes, or 0 for no cache")
    return int(gigabytes * 1e9)

"""Read the encoder that a config names, and give the training and dev sentences their vectors, once."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain

import numpy as np

from searncli.data import Column, Corpus
from searncli.data.letter_case import without_case
from searncli.data.shards import shards_of
from searncli.data.word_vectors import WordVectors
from searncli.features.encoder.cache import VectorCache, Words
from searncli.features.encoder.pretrained import read_pretrained
from searncli.features.encoder.resource import Encoder
from searncli.features.encoder.sentences import Halves, SentenceEncoder
from searncli.features.resources.resource import Resource
from searncli.features.settings import ENCODER
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.errors import SearnError, log
from searncli.runtime.extras import require_extra
from searncli.runtime.workers import run_all

_LIBRARIES = (
    "huggingface_hub",
    "onnx",
    "onnxruntime",
    "platformdirs",
    "safetensors",
    "threadpoolctl",
    "tokenizers",
)
# Each job is sent the encoder's weights, so it should not be small. Between these sizes, there are `_JOBS`.
_FEWEST_WORDS, _MOST_WORDS, _JOBS = 3000, 20_000, 16


class _Unread(Resource):
    """Stands in for the encoder while templates are checked."""

    kind, vector_width = ENCODER, 1

    def column(self, corpus: Corpus) -> Column:
        return Column([self.kind], np.zeros(corpus.tokens, np.int64))


def with_unread_encoder(resolved: ResolvedConfig, train: Corpus) -> ResolvedConfig:
    """Return a config under which templates can be checked, before any time goes into encoding."""
    if ENCODER in (*resolved.resources, *train.layers, *resolved.features.patterns):
        raise SearnError(
            f"{resolved.config.where('features.encoder')}: `{ENCODER}` would name both the encoder and "
            "another attribute of a word; rename the gazetteer, the pattern or the column"
        )
    return replace(resolved, resources={**resolved.resources, ENCODER: _Unread(ENCODER, {})})


def with_encoder(
    resolved: ResolvedConfig, corpora: Sequence[Corpus], executor: Executor
) -> tuple[ResolvedConfig, list[Corpus]]:
    """Return the config with the encoder among its resources, and the corpora with their vectors.

    The first corpus is the training data, which sets the vectors' scale.
    """
    sentence_encoder = _read(resolved)
    sentences = [[tuple(words) for words in corpus.sentences("form")] for corpus in corpora]
    found = _encoded(
        sentence_encoder, list(dict.fromkeys(chain(*sentences))), executor, resolved.caches_vectors
    )
    vectors = [[found[words] for words in own] for own in sentences]
    encoder = Encoder.fitted(ENCODER, sentence_encoder, vectors[0])
    return (
        replace(resolved, resources={**resolved.resources, ENCODER: encoder}),
        [each.with_vectors(encoder.standardised(own)) for each, own in zip(corpora, vectors, strict=True)],
    )


def caseless_vectors(resolved: ResolvedConfig, corpus: Corpus, executor: Executor) -> WordVectors:
    """Return the vectors of the corpus's words without their case."""
    encoder = resolved.resources[ENCODER]
    assert isinstance(encoder, Encoder)
    sentences = [tuple(words) for words in without_case(corpus).sentences("form")]
    found = _encoded(encoder.sentences, list(dict.fromkeys(sentences)), executor, resolved.caches_vectors)
    return encoder.standardised([found[words] for words in sentences])


def _read(resolved: ResolvedConfig) -> SentenceEncoder:
    features, where = resolved.features, resolved.config.where("features.encoder")
    assert features.encoder is not None
    try:
        require_extra(
            "encoder" if resolved.has_network else "encoder-runtime", "features.encoder", *_LIBRARIES
        )
        tables = read_pretrained(
            features.encoder, features.encoder_layers, features.encoder_precision == "int8"
        )
        encoder = SentenceEncoder(tables)
        encoder.check_tokenizer()
        return encoder
    except SearnError as error:
        raise SearnError(f"{where}: {error}") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SearnError(
            f"{where}: cannot read the encoder {features.encoder} ({cause}); "
            "download or save it again, or use another"
        ) from None


def _encoded(
    encoder: SentenceEncoder, sentences: Sequence[Words], executor: Executor, caches: bool
) -> dict[Words, Halves]:
    """Return each sentence's vectors: from the cache, or else from workers and into the cache."""
    if not encoder.transformer.layers[-1]:  # a look-up is faster than the cache
        return dict(zip(sentences, encoder.encode(sentences), strict=True))
    cache = VectorCache(encoder, is_on=caches)
    vectors = cache.get(sentences)
    missing = sorted((words for words in sentences if words not in vectors), key=len)  # for full batches
    lengths = np.array(list(map(len, missing)), np.int64)
    if not missing:
        log.info("the vectors of all %s sentences are in %s", f"{len(sentences):,}", cache.path)
        return vectors
    log.info("encoding %s words with %s", f"{lengths.sum():,}", encoder.name)
    size = int(np.clip(lengths.sum() // _JOBS, _FEWEST_WORDS, _MOST_WORDS))
    shards = [[missing[n] for n in shard] for shard in shards_of(np.arange(len(missing)), lengths, size)]

    def keep(job: int, found: list[Halves]) -> None:  # at once, so that an interrupted run loses little
        new = dict(zip(shards[job], found, strict=True))
        cache.put(new)
        vectors.update(new)

    run_all(executor, encoder.encode, [(shard,) for shard in shards], "encoding", keep)
    return vectors

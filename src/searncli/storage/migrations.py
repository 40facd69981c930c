"""All that is known of the older formats: how to read their models, and how to go on from their checkpoints.

Format 2 added encoders and networks.
Format 3 added caseless twins and context layers, and changed how the training data is spelt, ordered
and divided. It hashes rare words and packs the weights. The older formats also left out some keys at their
defaults, and held some entries that nothing read.
"""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from searncli.data import MISSING, Corpus
from searncli.data.chunk_labels import USUAL
from searncli.data.holding_out import Split
from searncli.data.tokens import DOCUMENT, GAP, TOKEN, document_numbers
from searncli.data.typography import CURLY_QUOTES
from searncli.pipeline.conventions import is_final_mark
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.runtime.arrays import Ints, offsets_of
from searncli.runtime.random import derive, seeds_of, uniform
from searncli.storage.array_store import ArrayStore
from searncli.storage.manifest import Reference

if TYPE_CHECKING:
    from searncli.pipeline.training.preparation import Preparation, Prepared

# In formats 1 and 2, the stages that split prose have a tagger's name and these keys, which nothing read.
_TAGGER_KEYS = ("loss", "data.target", "data.raw", "data.partial")
_SPAN_TASKS = ("chunk", "ner")
_LONGEST_PHRASE = 8
_LATER_FACTS = {"scale": 1.0, "mert_factors": ()}  # A score-based predictor of those formats may lack these.


def migrate_model(manifest: dict[str, Any], store: ArrayStore) -> None:
    """Bring a model's manifest and arrays up to the newest format, in place."""
    if manifest["format_version"] >= 3:
        return
    manifest["stages"] = [_migrated_stage(stage, store) for stage in manifest["stages"]]
    if splitter := manifest.setdefault("splitter", None):
        for stage in splitter["stages"]:
            kept = {key: value for key, value in stage["settings"].items() if key not in _TAGGER_KEYS}
            stage["settings"] = {**kept, "task": stage["kind"]}
        splitter["typeset"] = _curly_quotes(splitter["stages"][0]["vocabularies"], store)
        splitter["stages"] = [_migrated_stage(stage, store) for stage in splitter["stages"]]
    if span_splitter := manifest.setdefault("span_splitter", None):
        _migrate_span_splitter(span_splitter)
    manifest["saved_by"] = manifest.setdefault("versions", {}).get("searncli", "")
    manifest.setdefault("resources", {})
    manifest["stops_in_spans"] = []
    words = store.take_lines(manifest["words"])
    manifest["knows_stops"] = any(is_final_mark(word) for word in words if not word.isalnum())
    manifest["words"] = {"words": manifest["words"]}
    manifest["fingerprints"] = store.put("fingerprints", np.zeros(0, np.uint32))


def _curly_quotes(vocabularies: Mapping[str, Reference], store: ArrayStore) -> list[str]:
    """Return the quotes that were mostly curly in the text that a splitter learned from."""
    names = [vocabularies[name]["lines"] for name in ("left.norm", "right.norm") if name in vocabularies]
    seen = b"".join(store.arrays[name].tobytes() for name in names).decode()
    return [
        each for each, curlies in CURLY_QUOTES.items() if sum(map(seen.count, curlies)) > seen.count(each)
    ]


def _migrate_span_splitter(entry: dict[str, Any]) -> None:
    from searncli.text.span_splitter import abbreviation_digests, digest

    entry["abbreviations"], entry["folded_abbreviations"] = map(
        list, abbreviation_digests(entry["abbreviations"])
    )
    entry.update({affixes: list(map(digest, entry[affixes])) for affixes in ("prefixes", "suffixes")})
    entry.update(
        cuts={digest(word): places for word, places in entry["cuts"].items()}, running_on=False, patterns=[]
    )


def _hash_phrases(tables: dict[str, Reference], store: ArrayStore) -> None:
    """Replace a span dictionary's trie with the hash of each of its nodes.

    The root was node 0, and node n had the edge `edges[n - 1]`, which was `parent * word_count + word`.
    """
    edges, types = (store.take_array(tables.pop(f"spans.{name}")) for name in ("edges", "phrases"))
    parents, words = np.divmod(edges, max(len(store.arrays[tables["spans.closed"]["array"]]), 1))
    hashes = np.zeros(len(edges) + 1, np.uint64)
    for _ in range(_LONGEST_PHRASE):  # Each pass settles one more level.
        hashes[1:] = derive(hashes[parents], words)
    folder, is_phrase = tables["spans.closed"]["array"].rpartition("/")[0], types != MISSING
    tables |= store.put_tables(folder, {"spans.hashes": hashes[is_phrase], "spans.phrases": types[is_phrase]})


def _migrated_stage(stage: dict[str, Any], store: ArrayStore) -> dict[str, Any]:
    """Return the entry of a stage whose settings and fit were side by side."""
    settings, fit = _with_omitted_keys(stage["settings"]), {"resources": [], **stage}
    fit["facts"] = _LATER_FACTS | fit["facts"]
    if settings["method"] == "pcfg":  # It had a template that nothing read.
        fit.update(templates=[], vocabularies={})
    if settings["task"] in _SPAN_TASKS:  # The scheme was followed by its spelling only if that was unusual.
        scheme, spelling, *_ = *store.take_lines(reference := fit["tables"]["scheme"]), USUAL
        fit["tables"]["scheme"] = store.put(reference["lines"], [scheme, spelling])
    if "spans.edges" in fit["tables"]:
        _hash_phrases(fit["tables"], store)
    kind = stage.get("kind", "")
    return {"settings": settings, "kind": kind, "roles": stage["roles"], "fit": fit, "twin": None}


def _with_omitted_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings with the values that were meant where a key was left out."""
    omitted: dict[str, Any] = {"data.labels": []}
    if settings["method"] == "searn":
        omitted |= {"learner": "liblinear", "searn.eagerness": 0}
    if settings.get("learner") == "network":
        omitted |= {"network.context_layers": 0}
    if settings["task"] in _SPAN_TASKS:
        omitted["bias"] = 0
    return {**omitted, **settings}


def migrate_checkpoint(manifest: dict[str, Any]) -> Any:
    """Return the entry of a checkpoint's manifest, brought up to the newest format."""
    version, entry = manifest["format_version"], manifest["checkpoint"]
    if version >= 3:
        return entry
    entry.update(began_in=version, iterations=entry["rounds"], settings=_with_omitted_keys(entry["settings"]))
    if entry["finished"]:
        predictor = entry["state"]["policy"]
        predictor["facts"] = _LATER_FACTS | predictor["facts"]
    for examples in chain.from_iterable(entry["state"].get("examples", ())):
        examples["rows"]["dense_values"] = examples["rows"]["measures"]
    return entry


def preparation_of(version: int, data_hashes: Mapping[str, str]) -> "Preparation":
    """Return how a run prepared its data, given the format that it began in and its checkpoint's hashes."""
    from searncli.pipeline.training.preparation import prepare

    return prepare if version >= 3 else partial(_prepared_for_format_2, data_hashes.get("train"))


def _prepared_for_format_2(
    digest: str | None, resolved: ResolvedConfig, train: Corpus, dev: Corpus | None
) -> "Prepared":
    """Leave the words and their order alone. With no dev set, hold out a tenth for good."""
    from searncli.pipeline.training.data_hashes import digest_of
    from searncli.pipeline.training.preparation import Prepared

    seed = resolved.data.split_seed
    if dev is None:
        # Only some kinds of file were divided by documents. The hash tells whether this one was.
        by_document = _tenth(document_numbers(train), seed)
        fits = digest_of(train.take(by_document.kept).without([TOKEN, GAP, DOCUMENT])) == digest
        split = by_document if fits else _tenth(np.arange(len(train)), seed)
        train, dev = train.take(split.kept), train.take(split.held) if len(split.held) else train
    split = _tenth(np.arange(len(train)), seed)
    return Prepared(train, dev, split if len(split.held) else Split(split.kept, split.kept))


def _tenth(units: Ints, seed: int) -> Split:
    """Hold out whole units, given each sentence's, until they have a tenth of the sentences or 500."""
    sizes, wanted = np.bincount(units), min(int(len(units) * 0.1), 500)
    order = np.argsort(uniform(seeds_of(seed, np.arange(len(sizes))), "split"), kind="stable")
    order = order[sizes[order] <= 0.2 * len(units)]
    held = np.isin(units, order[offsets_of(sizes[order])[:-1] < wanted])
    return Split(np.flatnonzero(~held), np.flatnonzero(held))

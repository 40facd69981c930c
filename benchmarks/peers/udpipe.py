"""UDPipe 1's parser: `python -m benchmarks.peers.udpipe MODEL INPUT OUTPUT` parses tagged CoNLL-U."""

import sys
from pathlib import Path

from ufal import udpipe

from benchmarks.calls import median_seconds


def seconds_a_sentence(model_path: str, words: list[list[str]], tags: list[list[str]]) -> float:
    """Return the median time to parse one tagged sentence that is already in UDPipe's own form."""
    model, sentences = _load(model_path), [udpipe.Sentence() for _ in words]
    for sentence, own_words, own_tags in zip(sentences, words, tags, strict=True):
        for word, tag in zip(own_words, own_tags, strict=True):
            sentence.addWord(word).upostag = tag
    return median_seconds(lambda sentence: model.parse(sentence, udpipe.Model.DEFAULT), sentences)


def _load(path: str) -> udpipe.Model:
    model = udpipe.Model.load(path)
    if model is None:
        raise SystemExit(f"{path}: not a UDPipe model")
    return model


def main() -> None:
    model_path, source, output = sys.argv[1:]
    model = _load(model_path)
    pipeline = udpipe.Pipeline(model, "conllu", udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT, "conllu")
    Path(output).write_text(pipeline.process(Path(source).read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()

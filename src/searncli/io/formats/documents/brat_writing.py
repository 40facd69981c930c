"""Write documents as a folder of brat's files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from searncli.data import Answers, SourceSpan, SourceText
from searncli.io.formats.blocks import Block
from searncli.io.formats.contract import Writer
from searncli.io.formats.documents.brat_folder import BratFolder, filling
from searncli.io.formats.results import Results
from searncli.io.streams.privacy import Privacy
from searncli.runtime.errors import SearnError, log

_LINE = re.compile(r"[^\r\n]+")
_REFERENCE = re.compile(r"(?<![^ :])[TER][0-9]+(?![^ ])")
_UNSAFE = re.compile(r"[^\w .,()+=@#-]|^\.|^$")  # in a file's name


class _Documents:
    """Writes each document once it is whole. Those of a file of sentences may run over several blocks."""

    def __init__(self, folder: BratFolder) -> None:
        self._folder = folder
        self._names: set[str] = set()  # those that are taken, in lower case
        self._id: str | None = None  # of the unfinished document, which has these lines and spans
        self._lines: list[str] = []
        self._spans: list[SourceSpan] = []
        self._size = 0

    def write(self, block: Block, answers: Answers) -> None:
        if answers.ranking is not None:
            raise SearnError("brat has no place for n-best lists; leave out --nbest, or write jsonl")
        results = Results(block, answers)
        if not block.corpus.text:
            self._add_sentences(results)
        for number, document in enumerate(block.corpus.documents):
            spans = [SourceSpan(x.start, x.end, x.label, x._parts) for x in results.best_spans(number)]
            # An empty `.ann` file would say that the text has no spans.
            is_labelled = results.kind.is_spans or bool(document.annotations)
            self._save(
                document.id,
                document.text,
                _annotations(document.text, spans, document) if is_labelled else None,
            )

    def finish(self) -> None:
        """Write the unfinished document, if there is one."""
        if self._id is not None:
            text = "".join(self._lines)
            name = Path(self._id).name.strip("<>#")
            self._save(name.removesuffix(".txt"), text, _annotations(text, self._spans, None))
        self._id, self._lines, self._spans, self._size = None, [], [], 0

    def _add_sentences(self, results: Results) -> None:
        """Add each sentence to its document as a line."""
        for sentence, spans in zip(results.places, results.spans, strict=True):
            doc_id = sentence.doc_id or results.block.corpus.files.values[0]
            if doc_id != self._id:
                self.finish()
            self._id = doc_id
            self._spans += [SourceSpan(self._size + x.start, self._size + x.end, x.label) for x in spans]
            self._lines.append(sentence.text + "\n")
            self._size += len(self._lines[-1])

    def _save(self, doc_id: str, text: str, annotations: Sequence[str] | None) -> None:
        """Write a pair of files. An id that has slashes makes subfolders, and can name nothing outside."""
        name = "/".join(_UNSAFE.sub("_", part)[:60] for part in doc_id.split("/", 8))
        name = next(
            each for n in count(1) if (each := name if n == 1 else f"{name}-{n}").lower() not in self._names
        )
        self._names.add(name.lower())
        lines = "".join(f"{line}\n" for line in annotations or ()).encode(errors="replace")
        self._folder.add(name, text.encode(errors="replace"), None if annotations is None else lines)


@contextmanager
def open_folder(path: str, privacy: Privacy) -> Iterator[Writer]:
    """Yield a function that writes blocks into this folder, which is made if need be."""
    with filling(path, privacy) as folder:
        documents = _Documents(folder)
        yield documents.write
        documents.finish()


def _annotations(text: str, spans: Sequence[SourceSpan], source: SourceText | None) -> list[str]:
    """Return the lines of an `.ann` file.

    A span that the source's own file had keeps its id, and so do the relations and notes that refer to it.
    """
    old = [line.split("\t") for line in (source.annotations if source else ())]
    ids: dict[str, list[str]] = {}
    for fields in old:
        if fields[0][0] == "T" and len(fields) > 1:
            ids.setdefault(fields[1], []).append(fields[0])
    taken = {fields[0] for fields in old}
    fresh = (name for n in count(1) if (name := f"T{n}") not in taken)
    lines = []
    for span in spans:
        if " " in span.label:
            log.warning("brat's types have no spaces, so %r is written with _ for them", span.label)
        # brat wants a part for each line that a span covers.
        parts = [found for start, end in span.extents for found in _LINE.finditer(text, start, end)]
        body = f"{'_'.join(span.label.split())} {';'.join(f'{part.start()} {part.end()}' for part in parts)}"
        covered = " ".join(part[0] for part in parts)
        lines += [f"{name}\t{body}\t{covered}" for name in ids.get(body) or [next(fresh)]]
    others = kept = [fields for fields in old if fields[0][0] != "T"]
    while True:  # An event may refer to another, so dropping one can leave others dangling.
        known = {line.partition("\t")[0] for line in lines} | {fields[0] for fields in kept}
        sound = [fields for fields in kept if known.issuperset(_REFERENCE.findall("".join(fields[1:2])))]
        if len(sound) == len(kept):
            break
        kept = sound
    if source and len(kept) < len(others):
        log.warning(
            "%s: left out %d relation(s) or note(s) whose spans are gone",
            source.file,
            len(others) - len(kept),
        )
    return [*lines, *map("\t".join, kept)]

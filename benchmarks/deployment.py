"""What a deployment weighs: the packages on disk, and each kind of model when it starts."""

from collections.abc import Iterable
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

import searncli
from benchmarks import ours, teaching
from benchmarks.corpora import EWT, EWT_TREES, LITBANK, WNUT_17, read
from benchmarks.encoders import NETWORK
from benchmarks.speed import fastest, write_text
from benchmarks.tables import Cell, table

STARTS, SENTENCES = 5, 1000


def report(scratch: Path) -> str:
    return "\n\n".join([_installs(), _models(scratch)])


def _installs() -> str:
    lines = Path("requirements-decode.txt").read_text(encoding="utf-8").splitlines()
    decoding, full = [line for line in lines if not line.startswith("#")], _requirements("searncli", "")
    installs = {
        "For decoding": decoding,
        "For decoding, with `tokenizers`": [*decoding, "tokenizers"],
        "For decoding, with `tokenizers`, `onnx` and `onnxruntime`": [
            *decoding,
            "tokenizers",
            "onnx",
            "onnxruntime",
        ],
        "Plain": full,
        "`cluster`": _requirements("searncli", "cluster"),
        "`encoder-runtime`": _requirements("searncli", "encoder-runtime"),
        "`network`, with PyTorch's build for the CPU": _requirements("searncli", "network"),
    }
    own = [path for path in Path(searncli.__file__).parent.rglob("*") if path.suffix not in (".c", ".cpp")]
    rows: list[list[Cell]] = []
    for name, requirements in installs.items():
        files = [file.locate() for each in _closure(requirements) for file in distribution(each).files or ()]
        rows.append(
            [name, round(sum(path.stat().st_size for path in {*own, *files} if path.is_file()) / 1e6)]
        )
    return table("Installs", ["Install", "MB"], rows)


def _requirements(package: str, extra: str) -> list[str]:
    listed = map(Requirement, distribution(package).requires or ())
    kept = (each for each in listed if not each.marker or each.marker.evaluate({"extra": extra}))
    return [f"{each.name}[{','.join(each.extras)}]" for each in kept]


def _closure(requirements: Iterable[str]) -> set[str]:
    """Return the names of these packages, and of all that they need."""
    seen, waiting = set[tuple[str, str]](), list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        for new in {(wanted.name, extra) for extra in ("", *wanted.extras)} - seen:
            seen.add(new)
            waiting += _requirements(*new)
    return {name for name, _ in seen}


def _models(scratch: Path) -> str:
    models = {
        "Entities, WNUT17": ours.train(WNUT_17, scratch),
        "Nested entities, LitBank": ours.train(LITBANK, scratch),
        "Tagger, EWT": ours.train(EWT, scratch),
        "Parser, EWT": ours.train(EWT_TREES, scratch),
        "Parser, taught": teaching.taught(EWT_TREES, scratch, NETWORK),
        "Parser, roberta-base": teaching.accurate(EWT_TREES, scratch),
    }
    sentences, one, many = list(read(EWT.path("test"))), scratch / "first.txt", scratch / "many.txt"
    write_text(sentences[:1], one)
    write_text(sentences[:SENTENCES], many)
    rows: list[list[Cell]] = []
    for name, model in models.items():
        first = fastest(partial(model.decode, one, scratch / "deployed"), STARTS)
        memory = [round(each.megabytes) for each in (first, model.decode(many, scratch / "deployed"))]
        rows.append([name, round(model.path.stat().st_size / 1e6), round(1000 * first.seconds), *memory])
    header = ["Model", "File, MB", "First sentence, ms", "Memory, MB", f"For {SENTENCES:,} sentences, MB"]
    return table("Models as they start", header, rows)

"""Add to this folder what a release promises to keep: `make record`. It never changes what is there."""

import inspect
import lzma
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from systems import SYSTEMS, brief_settings, labelled, plain_text  # noqa: E402
from toys import SAMPLES  # noqa: E402

import searncli  # noqa: E402
from searncli.cli import searn  # noqa: E402
from searncli.config import describe  # noqa: E402
from searncli.pipeline.resolved_config import SECTIONS  # noqa: E402
from searncli.storage.archive import FORMAT_VERSION  # noqa: E402
from searncli.tasks import TASKS, task_type  # noqa: E402

SURFACE = HERE / "surface.txt"
RESUMABLE = ["pos-searn", "pos-crf", "mt-log-linear"]  # one for each kind of progress
DECODINGS = {"greedy": {}, "beam": {"beam": 4}, "nbest": {"nbest": 2}, "raw": {"raw": True}}
# For the parts of a file that no system has by default.
FULL = {
    "data.target": ["upos", "xpos", "feats", "lemma"],
    "features.gazetteers.place": SAMPLES / "ner" / "places.txt",
    "searn.beta": 0.5,
}


def surface():
    """A line for each public name, argument, option, key and choice."""
    for name in searncli.__all__:
        yield from _python(name, getattr(searncli, name))
    for name, command in searn.commands.items():
        for option in command.params:
            for flag in option.opts:
                yield f"searn {name} {flag}"
                yield from (f"searn {name} {flag} {each}" for each in getattr(option.type, "choices", ()))
    sections = [("config", *each) for each in SECTIONS.items()]
    sections += [(f"config of {task}", "", task_type(task).settings_type) for task in TASKS]
    for title, prefix, section in sections:
        for key in describe(section, prefix):
            yield f"{title} {key.name}"
            yield from (
                f"{title} {key.name} {each}" for each in key.type.partition("one of ")[2].split(", ") if each
            )


def _python(name, value):
    yield f"python {name}"
    if inspect.isfunction(value):
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            position = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
            yield f"python {name}({each.name}{position})"
    elif inspect.isclass(value):
        members = {field.name: None for field in fields(value)} if is_dataclass(value) else {}
        for member, each in (members | dict(vars(value))).items():
            if not member.startswith("_"):
                yield from _python(f"{name}.{member}", each)


def train(folder, task, method, model, more=None, **options):
    """On the copy of the data that `folder` keeps, since the samples may change."""
    data = ",".join(str(folder / "data" / f"{task}{number}") for number in range(1 + (task == "mt")))
    settings = brief_settings(method) | (more or {})
    return searncli.train(task, data, dev=data, model=model, settings=settings, jobs=1, **options)


def _record_system(folder, name, task, method, more, scratch):
    for number, path in enumerate(str(labelled(task, "dev")).split(",")):
        _add(
            folder / "data" / f"{task}{number}",
            _opening(Path(path), "\n" if task in ("mt", "const") else "\n\n"),
        )
    _add(source := folder / "data" / f"{task}.txt", _opening(plain_text(task), "\n", 4))
    model = train(folder, task, method, scratch / "model", more)
    _add(folder / f"{name}.searn.xz", lzma.compress(Path(model.path).read_bytes()))
    for decoding, options in DECODINGS.items():
        model.decode(source, scratch / "output", **options)
        _add(folder / "expected" / f"{name}.{decoding}", (scratch / "output").read_bytes())
    if name in RESUMABLE:
        with suppress(SystemExit):
            train(folder, task, method, scratch / "broken", on_iteration=sys.exit)
        checkpoint = scratch / "broken.checkpoint"
        _add(folder / f"{name}.checkpoint.xz", lzma.compress((checkpoint / "stage1.zip").read_bytes()))
        shutil.rmtree(checkpoint)


def _opening(path, end, count=12):
    return "".join(each + end for each in path.read_text(encoding="utf-8").split(end)[:count]).encode()


def _add(path, content):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def main():
    pinned = SURFACE.read_text(encoding="utf-8").splitlines() if SURFACE.exists() else []
    SURFACE.write_text("".join(f"{line}\n" for line in sorted({*pinned, *surface()})), encoding="utf-8")
    folder = HERE / f"format{FORMAT_VERSION}"
    systems = {f"{task}-{method}": (task, method, {}) for task, method in SYSTEMS}
    for name, system in (systems | {"dep-full": ("dep", "searn", FULL)}).items():
        if not (folder / f"{name}.searn.xz").exists():
            with tempfile.TemporaryDirectory() as scratch:
                _record_system(folder, name, *system, Path(scratch))


if __name__ == "__main__":
    main()

"""The names that a release promises to keep: those that the program offers and the user docs show.

`surface.txt` holds the lines of all releases. `make record` adds new lines to it, and never removes one.
A name that no page shows is not pinned, and may change. A line's first word says what it pins:

    python train(task at 0)                      a public name, or an argument of a public function
    searn decode --output-format jsonl           a command, an argument, a flag or a flag's choice
    config searn.keep best                       a config key, or one of its choices
    json ner decode --nbest: spans[].label       a key that this command prints for this task
    task WithOptimal step(state, move)           a call that is made to a user's task
"""

import inspect
import json
import logging
import lzma
import re
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from click.testing import CliRunner
from released import recording_task

import searncli
from searncli.cli import searn

PINNED = Path(__file__).parent / "surface.txt"
ROOT = Path(__file__).parents[2]
SAVED = Path(__file__).parent / "format1"
# For each task, a method other than SEARN whose output is saved.
OTHER_METHODS = {
    "pos": "hmm",
    "chunk": "hmm",
    "ner": "hmm",
    "dep": "arc-factored",
    "const": "pcfg",
    "mt": "log-linear",
}


def surface():
    """Return every line that the program offers and the user docs show."""
    keys = (line for task in OTHER_METHODS for line in json_keys(task))
    return set(filter(is_shown, [*python_names(), *command_line(), *config_keys(), *keys, *user_task()]))


def is_shown(line):
    """Tell whether one page of the user docs has all the names of a line as code.

    Python's arguments are the commands' options, so `--keep-labels` shows `keep_labels` too. A flag's choice
    may be in the prose, as IOB2 is.
    """
    kind, _, rest = line.partition(" ")
    choices = set()
    if kind == "config":  # These are read from a page.
        return True
    if kind == "json":
        rest = rest.partition(": ")[2]
    elif kind == "task":
        rest = re.split(r"[ (]", rest)[1]
    elif kind == "searn" and (match := re.fullmatch(r"(.* --\S+) ([^(]+)", rest)):
        rest, choices = match[1], _names(match[2])
    names = _names(re.sub(r" at \d+| \(.*\)|argument", "", rest))
    pages = _pages()
    return any(names <= code for code, _ in pages) and any(choices <= words for _, words in pages)


@cache
def _pages():
    """Return the names in the code of each page for users, and those in all its text."""
    paths = [ROOT / "README.md", *(path for path in ROOT.glob("docs/*/*.md") if path.stem != "architecture")]
    texts = [path.read_text(encoding="utf-8") for path in paths]
    code = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
    return [(_names(" ".join(code.findall(text))), _names(text)) for text in texts]


def _names(text):
    return {name.strip("_") for name in re.findall(r"\w+", text.lower().replace("-", "_"))}


def pinned(prefix=""):
    return {line for line in PINNED.read_text(encoding="utf-8").splitlines() if line.startswith(prefix)}


def python_names():
    for name in searncli.__all__:
        yield from _python(name, getattr(searncli, name))


def _python(name, value):
    """Yield a public name, with its arguments if it is a function, or its members if it is a class."""
    yield f"python {name}"
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        for place, each in enumerate(each for each in parameters if each.name != "self"):
            position = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
            yield f"python {name}({each.name}{position})"
    elif inspect.isclass(value):
        members = {field.name: None for field in fields(value)} if is_dataclass(value) else {}
        for member, each in (members | dict(vars(value))).items():
            if not member.startswith("_"):
                yield from _python(f"{name}.{member}", each)


def config_keys():
    """Yield the config keys with their choices, from the page that `make docs` writes."""
    page = (ROOT / "docs" / "reference" / "config.md").read_text(encoding="utf-8")
    for section in page.partition("\n## Defaults")[0].split("\n## ")[1:]:
        tasks = re.match(r"Task (.*)", section)
        titles = [f"config of {task}" for task in tasks[1].split(" and ")] if tasks else ["config"]
        for name, values in re.findall(r"^\| `(\S+)` \| (.*?) \|", section, re.MULTILINE):
            choices = filter(None, values.partition("one of ")[2].split(", "))
            for key in [name, *(f"{name} {choice}" for choice in choices)]:
                yield from (f"{title} {key}" for title in titles)


def command_line():
    """Yield the commands with their arguments and flags.

    The group loads its commands on demand, so its `commands` is empty, and it must be asked for each.
    """
    group = click.Context(searn, info_name="searn", **searn.context_settings)
    yield from _parameters(group)
    for name in searn.list_commands(group):
        yield from _parameters(click.Context(searn.get_command(group, name), group, name))


def _parameters(context):
    """Yield the lines of one command. An argument is pinned by its position, and a flag in each spelling."""
    command = " ".join(["searn", context.info_name] if context.parent else ["searn"])
    yield command
    parameters = context.command.get_params(context)  # unlike `params`, this includes --help
    for place, argument in enumerate(each for each in parameters if isinstance(each, click.Argument)):
        yield f"{command} argument at {place}"
        if not argument.required:
            yield f"{command} argument at {place} (optional)"
    for option in (each for each in parameters if isinstance(each, click.Option)):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{command} {flag} ({'switch' if option.is_flag else 'takes a value'})"
            if option.multiple:
                yield f"{command} {flag} (repeatable)"
            yield from (f"{command} {flag} {choice}" for choice in getattr(option.type, "choices", ()))


def json_keys(task):
    """Yield the keys that each command prints for a built-in task, from runs on the saved models and data."""
    text, data = SAVED / "data" / f"{task}.txt", SAVED / "data" / f"{task}0"
    # Another method's output stands in for the gold, so that the model has errors to list.
    gold, predicted = (
        SAVED / "expected" / f"{task}-{name}.greedy" for name in (OTHER_METHODS[task], "searn")
    )
    gold_for_model = gold
    if task == "mt":
        data, gold_for_model = f"{data},{SAVED / 'data' / 'mt1'}", f"{text},{gold}"

    with _scratch_folder() as folder:
        sentence = folder / "sentence.txt"
        sentence.write_text(text.read_text(encoding="utf-8").splitlines()[0], encoding="utf-8")
        model = ["--model", _unpacked(f"{task}-searn", folder)]
        # A span's keys show only if there is a span, and the first sentence alone has no entity.
        runs = _runs_with_a_model(model, text if task == "ner" else sentence, gold_for_model, predicted)
        runs["eval"] = ["--task", task, gold, predicted]
        runs["oracle-check"] = ["--task", task, "--max-length", 1, data]
        if task == "ner":  # training is slow, and all tasks print the same records
            training = ["--task", task, "--train", data, "--dev", data, "--set", "method=hmm"]
            runs["train"] = [*training, "--model", folder / "new.searn"]
            runs["tune"] = [*training, "--grid", "seed=0", "--output", folder / "tuned.yaml"]
        if task in ("pos", "dep"):
            targets = "--set=data.target=[upos,xpos,feats,lemma]"
            runs["eval with all targets"] = ["--task", task, targets, data, data]
            runs["eval --align"] = ["--task", task, "--align", data, data]
        if task == "chunk":  # the equations in the report are wrong for some inputs of this length
            runs["oracle-check --policy report"] = ["--task", task, "--policy", "report", "--max-length", 3]
        if task == "dep":  # this model also predicts xpos, feats and lemma
            full = ["--model", _unpacked("dep-full", folder)]
            runs["decode with all targets"] = [*full, sentence]
        yield from _keys_of_runs(task, runs)


def user_task():
    """Yield the calls that are made to a user's task, and the keys that each command prints for one."""
    with _scratch_folder() as folder:
        for name in ("WithCosts", "WithOptimal"):
            calls, data, path = (folder / f"{name}.{suffix}" for suffix in ("calls", "txt", "searn"))
            data.write_text(recording_task.labelled_text(calls), encoding="utf-8")
            task = ["--task", f"{recording_task.__name__}:{name}"]
            training = [*task, "--train", data, "--dev", data, "--set", "searn.iterations=1"]
            runs = {"train": [*training, "--model", path]}
            if name == "WithOptimal":
                baseline = folder / "baseline.txt"
                baseline.write_text(recording_task.labelled_text(calls, recording_task.MOVES), "utf-8")
                runs |= _runs_with_a_model([*task, "--model", path], data, data, baseline)
            yield from _keys_of_runs("user", runs)
            yield from (f"task {name} {call}" for call in calls.read_text(encoding="utf-8").splitlines())
        # This comes after the calls are read, since the check makes its truths from the task's outputs.
        yield from _keys_of_runs("user", {"oracle-check": [*task, "--max-length", 1, data]})


def _runs_with_a_model(model, text, gold, baseline):
    """Return the runs, by title, of the commands that take the arguments `model`."""
    return {
        "decode": [*model, text],
        "decode --nbest": [*model, text, "--nbest", 2],
        "decode --confidence": [*model, text, "--confidence"],
        "eval --errors --baseline": [*model, gold, "--errors", "--baseline", baseline],
        "explain": [*model, text, "--features", 1],
        "inspect": [*model, "--features", 1],
    }


def _keys_of_runs(task, runs):
    """Run commands and yield the keys that they print. `runs` maps a title to a command's arguments.

    The title's first word is the command.
    """
    for title, arguments in runs.items():
        command = title.split()[0]
        as_json = ["--output-format", "jsonl"] if command == "decode" else ["--json"]
        words = [command, *map(str, arguments), *as_json, "--quiet", "--jobs", "1"]
        result = CliRunner().invoke(searn, words, catch_exceptions=False)
        assert result.stdout, f"searn {' '.join(words)} printed nothing: {result.stderr}"
        # The keys under these depend on the data or the config. Under --align, the labels are metrics.
        free = {"features", "places", "config", "settings", "truth"}
        free |= set() if "--align" in words else {"labels"}
        for line in result.stdout.splitlines():
            yield from (f"json {task} {title}: {path}" for path in _key_paths(json.loads(line), "", free))


def _key_paths(value, path, free):
    """Yield the path to every key: `{"a": [{"b": 1}]}` has `a` and `a[].b`. Keys under `free` become `*`."""
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{path}[]", free)
    elif isinstance(value, dict):
        for key, item in value.items():
            name = "*" if path.rpartition(".")[2] in free else key
            inner = f"{path}.{name}" if path else name
            yield inner
            yield from _key_paths(item, inner, free)


def _unpacked(name, folder):
    path = folder / f"{name}.searn"
    path.write_bytes(lzma.decompress((SAVED / f"{name}.searn.xz").read_bytes()))
    return path


@contextmanager
def _scratch_folder():
    """Yield a folder to run commands in. Afterwards restore the logger, which each command configures."""
    log = logging.getLogger("searncli")
    handlers, propagate, level = list(log.handlers), log.propagate, log.level
    try:
        with TemporaryDirectory() as folder:
            yield Path(folder)
    finally:
        log.handlers[:] = handlers
        log.propagate = propagate
        log.setLevel(level)


def main():
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*pinned(), *surface()})), encoding="utf-8")


if __name__ == "__main__":
    main()

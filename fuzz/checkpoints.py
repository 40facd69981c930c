"""Cases of `train --resume`, from a checkpoint whose bytes are damaged or whose parts are forged."""

from contextlib import chdir
from functools import cache
from pathlib import Path
from random import Random
from shutil import copytree

import searncli
from fuzz.cases import TRAINED, Case
from fuzz.forgery import forged
from fuzz.mutations import of_bytes
from fuzz.specimens import Variant, config_and_data
from searncli.storage.checkpoints import SUFFIX

_FOLDER = TRAINED + SUFFIX
# The key that counts iterations, for each section that has one. Other methods leave nothing to resume.
ITERATIONS = {
    "searn": "searn.iterations",
    "objective": "sgd.epochs",
    "mert": "mert.iterations",
    "cube": "cube.epochs",
}


def checkpoint_case(forge: bool, variant: Variant, specimens: Path, random: Random) -> Case:
    """A run that resumes from damaged bytes must write the model of an unbroken run, or none."""
    folder = specimens.with_name("checkpoints") / variant.name
    stages = sorted(random.choice(_snapshots(variant, folder)).iterdir())
    given = config_and_data(variant) | {f"{_FOLDER}/{path.name}": path.read_bytes() for path in stages}
    stage = random.choice([*stages, stages[-1]])
    arguments = {"config": variant.config, "settings": _settings(variant), "resume": True}
    if forge:
        given[f"{_FOLDER}/{stage.name}"] = forged(stage, random)
    else:
        given[f"{_FOLDER}/{stage.name}"] = of_bytes(stage.read_bytes(), random)
        given["unbroken.searn"] = (folder / TRAINED).read_bytes()
        arguments["expected"] = "unbroken.searn"
    return Case(given, [("train", arguments)])


def _settings(variant: Variant) -> dict[str, object]:
    """Two iterations leave one to do after the first checkpoint. A parser's tagger is a further stage."""
    settings = {key: 2 if key in ITERATIONS.values() else value for key, value in variant.settings.items()}
    return settings | ({"tags": "predicted"} if variant.name == "dep-searn" else {})


@cache
def _snapshots(variant: Variant, folder: Path) -> list[Path]:
    """Train in this folder, and return a copy of the checkpoint as it stood after each iteration."""
    Case(config_and_data(variant)).save(folder)
    copies: list[Path] = []

    def copy(_: object) -> None:
        if (folder / _FOLDER).exists():
            copies.append(copytree(folder / _FOLDER, folder / str(len(copies))))

    with chdir(folder):
        searncli.train(
            config=variant.config, settings=_settings(variant), model=TRAINED, jobs=1, on_iteration=copy
        )
    return copies

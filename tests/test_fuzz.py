"""The fuzzer sees every kind of fault, and a short run of it finds none."""

import os
import signal

import pytest

from fuzz.campaign import campaign
from fuzz.cases import Case
from fuzz.isolation import FAULTS, LOG, outcome_of
from fuzz.specimens import variants
from fuzz.targets import TARGETS
from searncli.pipeline.methods import METHODS
from searncli.tasks import TASKS


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run_finds_no_fault(work, target):
    outcomes = list(campaign(target, len(list(variants())) if target == "model-parts" else 3, 0, work, 300))
    assert outcomes
    assert {folder.name: (folder / LOG).read_text() for each, folder in outcomes if each in FAULTS} == {}


def test_every_task_method_and_inference_is_fuzzed():
    assert {each.task for each in variants()} == set(TASKS)
    assert {each.method for each in variants()} == set(METHODS)
    assert {each.settings.get("inference", "dp") for each in variants()} == {"dp"}.union(
        *(entry.inferences for entry in METHODS.values())
    )


@pytest.mark.parametrize(
    ("action", "seconds", "outcome"),
    [
        (lambda: 1 / 0, 300, "traceback"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), 300, "crash"),
        (signal.pause, 0.01, "hang"),
    ],
)
def test_a_fault_is_named_for_its_kind(tmp_path, action, seconds, outcome):
    assert outcome_of(tmp_path, seconds, action) == outcome


@pytest.mark.parametrize(("predicted", "outcome"), [(b"a X\nb X\n", "result"), (b"c X\n", "refusal")])
def test_a_saved_case_is_replayed_from_its_folder(tmp_path, predicted, outcome):
    call = "compare", {"gold": "gold", "predicted": "predicted", "task": "pos"}
    Case({"gold": b"a X\nb Y\n", "predicted": predicted}, [call]).save(tmp_path)
    assert outcome_of(tmp_path, 300) == outcome

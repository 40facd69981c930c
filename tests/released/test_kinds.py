"""Models and checkpoints of every kind keep working. Mend a failure in the code, and never in `kinds/`."""

import json
import tarfile

import pytest
from released.record_kinds import FOLDER, KINDS, curve


def unpacked(name, folder):
    """Put a kind's model and any checkpoint into the folder, and return what was recorded of them."""
    with tarfile.open(FOLDER / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 added it.
        archive.extractall(folder)
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", KINDS)
def test_a_saved_model_gives_the_output_and_shows_the_settings_that_it_did(name, tmp_path):
    expected = unpacked(name, tmp_path)
    model = KINDS[name].load(tmp_path / "model.searn")
    assert KINDS[name].output(model, tmp_path) == expected["output"]
    assert model.inspect().config.items() >= expected["config"].items()


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if kind.broken_after])
def test_a_broken_run_goes_on_to_the_model_that_it_would_have_made(name, tmp_path):
    rows, expected = [], unpacked(name, tmp_path)
    model = KINDS[name].train(tmp_path / "broken", resume=True, on_iteration=rows.append)
    assert curve(rows) == expected["resumed"]
    assert KINDS[name].output(model, tmp_path) == expected["output"]

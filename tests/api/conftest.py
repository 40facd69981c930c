import functools

import pytest
from systems import brief_settings, labelled

import searncli

PEOPLE, PLACES = ["Ana", "Omar", "Mira", "Ben", "Yara"], ["Lima", "Oslo", "Porto", "Cairo", "Quito"]


@pytest.fixture(scope="session")
def model_for(tmp_path_factory):
    """Return a function from a task to a small model, as it is loaded from its file."""

    @functools.cache
    def model_for(task):
        path = tmp_path_factory.mktemp(task) / "model.searn"
        settings = (
            brief_settings("searn") | {"searn.iterations": 1} | ({"data.raw": True} if task == "mt" else {})
        )
        data, dev = labelled(task, "train"), labelled(task, "dev")
        searncli.train(task, data, dev=dev, model=path, settings=settings, jobs=1)
        return searncli.load(path)

    return model_for


@pytest.fixture(scope="session")
def nesting_model(tmp_path_factory):
    """It has learned that in "Ana joined the Bank of Lima." a place lies inside an organisation."""
    data = []
    for person in PEOPLE:
        for place in PLACES:
            text = f"{person} joined the Bank of {place}."
            names = {person: "PER", f"Bank of {place}": "ORG", place: "LOC"}
            spans = [[text.index(name), text.index(name) + len(name), label] for name, label in names.items()]
            data.append({"text": text, "label": spans})
    path = tmp_path_factory.mktemp("nested") / "model.searn"
    return searncli.train("ner", data, model=path, settings={"space": "span", "searn.iterations": 1}, jobs=1)

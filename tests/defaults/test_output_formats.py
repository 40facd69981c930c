"""With no format named, the output is what its name asks for, and holds all that the model found."""

import gzip
import json
from pathlib import Path

import pytest
from toys import ENTITIES

import searncli

CITIES = ["Kiel", "Rome", "Oslo", "Lima"]
BANKS = [
    {"text": f"We saw the Bank of {city} today.", "label": [[11, 23, "ORG"], [19, 23, "LOC"]]}
    for city in CITIES
]
ONE_MORE_TEMPLATE = {"features.extend": [["w-1.norm", "w.case"]], "searn.iterations": 1}


@pytest.fixture(autouse=True)
def text_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("We saw the Bank of Kiel today .\n")


@pytest.fixture(scope="module")
def nesting():
    return searncli.train("ner", BANKS * 3, dev=BANKS, save=False, settings=ONE_MORE_TEMPLATE, jobs=1)


def objects(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("x.csv", "sentence,word,"),
        ("x.CSV", "sentence,"),
        ("x.jsonl", '{"id"'),
        ("x.conllu", "# sent_id"),
        ("x.txt", "We\t"),
    ],
)
def test_the_suffix_picks_the_format(recogniser, name, start):
    recogniser.decode("in.txt", f"{name}.gz")
    searncli.select(recogniser, "in.txt", 1, name, jobs=1)
    assert gzip.decompress(Path(f"{name}.gz").read_bytes()).decode().startswith(start)
    assert Path(name).read_text().startswith(start)


def test_convert_and_cross_validate_go_by_the_suffix_too():
    searncli.convert(ENTITIES / "dev.txt", "a.jsonl")
    settings = {"searn.iterations": 1, "space": "word"}
    searncli.cross_validate("ner", ENTITIES / "dev.txt", folds=2, output="b.jsonl", settings=settings, jobs=1)
    assert len(objects("a.jsonl")) == len(objects("b.jsonl")) == 30


def test_a_named_format_beats_the_suffix_and_a_suffix_that_the_task_cannot_write_is_refused(recogniser):
    recogniser.decode("in.txt", "x.ptb", output_format="jsonl")
    assert objects("x.ptb")
    with pytest.raises(searncli.SearnError, match=r"x\.ptb: this name asks for ptb"):
        recogniser.decode("in.txt", "x.ptb")


def test_nested_spans_are_learned_under_an_added_template_and_all_written(nesting):
    nesting.decode("in.txt", "decoded")
    searncli.select(nesting, "in.txt", 1, "selected", jobs=1)
    for path in ("decoded", "selected"):
        assert [span["text"] for span in objects(path)[0]["spans"]] == ["Bank of Kiel", "Kiel"]


def test_spans_that_are_nested_too_deeply_are_refused():
    deep = {"text": "a " * 600, "label": [[0, 2 * n + 1, "X"] for n in range(600)]}
    with pytest.raises(searncli.SearnError, match="nested 600 deep here, and the limit is 50"):
        searncli.train("ner", [deep], save=False, jobs=1)
    Path("deep.txt").write_text(f"a\t{''.join(f'(X{n}' for n in range(51))}*\nb\t*{')' * 51}\n")
    with pytest.raises(searncli.SearnError, match=r"deep\.txt:1: spans are nested 51 deep"):
        searncli.train("ner", "deep.txt", save=False, jobs=1)


KIEL, BANK, WE = [
    {"start": a, "end": b, "label": name} for a, b, name in [(19, 23, "LOC"), (11, 23, "ORG"), (0, 2, "PER")]
]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (
            [{"head": 2, "tail": 0, "label": "in"}, {"head": 1, "tail": 0}],
            [{"head": 0, "tail": 1, "label": "in"}],
        ),
        ([[2, 0, "in"], [1, 2, "saw"]], [[0, 1, "in"]]),
        ([{"from_id": 7, "to_id": 8}], [{"from_id": 7, "to_id": 8}]),  # of doccano's own list
        (
            [{"head": 3, "child": 5, "head_span": BANK}],
            [{"head": 3, "child": 5, "head_span": BANK}],
        ),  # of tokens
    ],
)
def test_relations_follow_their_spans_or_go_with_them(nesting, given, written):
    Path("in.jsonl").write_text(
        json.dumps({"text": BANKS[0]["text"], "spans": [KIEL, WE, BANK], "relations": given})
    )
    nesting.decode("in.jsonl", "out")
    assert objects("out")[0]["relations"] == written


def test_spans_keep_the_ids_that_relations_use():
    spans, relations = [KIEL | {"id": 0}, BANK | {"id": 1}], [{"from_id": 1, "to_id": 0}]
    Path("in.jsonl").write_text(
        json.dumps({"text": BANKS[0]["text"], "spans": spans, "relations": relations})
    )
    searncli.convert("in.jsonl", "out", output_format="jsonl")
    (found,) = objects("out")
    assert ({span["id"]: span["text"] for span in found["spans"]}, found["relations"]) == (
        {0: "Kiel", 1: "Bank of Kiel"},
        relations,
    )


def test_a_sentence_with_no_solution_does_not_cost_the_others_their_file():
    settings = {"method": "hmm", "inference": "ilp", "constraints.at_least_once": ["PER", "LOC"]}
    model = searncli.train("ner", ENTITIES / "dev.txt", save=False, settings=settings, jobs=1)
    Path("in.txt").write_text("Hello\nMira left Porto\n")
    with pytest.raises(searncli.SearnError, match=r"in\.txt:1: no labelling"):
        model.decode("in.txt", "out")
    assert Path("out").read_text().startswith("Hello\t_\n\nMira\t")

import json
from pathlib import Path

import pytest
from toys import ENTITIES, TREEBANK

import searncli


@pytest.fixture
def text(tmp_path):
    (tmp_path / "input").write_text("The dog barks\nWe left\n")
    return tmp_path / "input"


def test_the_tables_and_the_json_tell_the_tags_that_decode_gives(searn, tagger, text):
    decoded = searn("decode", "--model", tagger.path, text, "--output-format", "columns").out.split()[1::2]
    tables = searn("explain", "--model", tagger.path, text).out
    assert [line.split()[-1] for line in tables.splitlines() if "→" in line] == decoded
    assert "# 2: We left\n\nupos label  w=1:We " in tables
    told = searn("explain", "--model", tagger.path, text, "--json", "--rivals", 1, "--features", 3).out
    steps = [step for sentence in json.loads(told)["sentences"] for step in sentence["steps"]]
    assert [step["move"]["name"] for step in steps] == decoded
    assert {(len(step["rivals"]), len(step["move"]["features"])) for step in steps} == {(1, 3)}


def test_prose_is_split_first(searn, tagger, text):
    text.write_text("The dog barks.\n")
    (sentence,) = json.loads(searn("explain", "--model", tagger.path, text, "--raw", "--json").out)[
        "sentences"
    ]
    assert (sentence["words"], len(sentence["steps"])) == (["The", "dog", "barks", "."], 4)


def test_no_input_is_an_empty_list_and_a_missing_one_prints_nothing(searn, tagger, text):
    text.write_text("")
    assert json.loads(searn("explain", "--model", tagger.path, text, "--json").out) == {"sentences": []}
    assert searn("explain", "--model", tagger.path, "absent", "--json").refused("absent: no such file")


def test_inspect_prints_what_its_json_holds(searn, tagger):
    found = json.loads(searn("inspect", "--model", tagger.path, "--json").out)
    lines = [" ".join(line.split()) for line in searn("inspect", "--model", tagger.path).out.splitlines()]
    assert found["config"]["searn.iterations"] == 1
    assert {"searn.iterations 1", f"train {found['data_hashes']['train']}"} <= set(lines)
    assert "{move} {weight:+.3f} {feature}".format(**found["features"][0]) in lines
    assert searn("inspect", "--model", tagger.path, "--set", "seed=1").refused("does not use seed")


def test_a_task_of_one_s_own_is_explained_in_its_own_words(searn, text, monkeypatch):
    root = Path(__file__).parent.parent.parent
    monkeypatch.syspath_prepend(root)
    task, strands = ("--task", "examples.rna.folding:Folding"), (root / "examples/rna/test.txt").read_text()
    Path("train.txt").write_text("\n\n".join(strands.split("\n\n")[:5]))
    assert (
        searn("train", *task, "--train", "train.txt", "--set", "searn.iterations=1", "--jobs", 1).status == 0
    )
    text.write_text("G G C A\n")
    (sentence,) = json.loads(searn("explain", *task, text, "--features", 100, "--json").out)["sentences"]
    move = sentence["steps"][0]["move"]
    assert "open=0 stacked=False" in move["features"]
    assert sum(move["features"].values()) == pytest.approx(move["score"], abs=1e-4)
    assert "bases" in searn("inspect", *task).out


def headings(tables):
    return [line for line in tables.splitlines() if "→" in line]


def test_by_default_explain_shows_what_wrote_the_output_and_what_was_close(searn, recogniser):
    blocks = (ENTITIES / "test.txt").read_text().strip().split("\n\n")
    sentences = [block.split()[::2] for block in blocks]
    Path("input").write_text("".join(" ".join(words) + "\n" for words in sentences))
    told = json.loads(searn("explain", "--model", recogniser.path, "input", "--json").out)["sentences"]
    steps = [step for sentence in told for step in sentence["steps"]]
    spans = [span for doc in recogniser.pipe(sentences) for span in doc.spans]
    assert [step["move"]["name"] for step in steps if step["writes"]] == [span.label for span in spans]
    kept = [step for step in steps if step["writes"] or step["is_close"]]
    assert len(spans) < len(kept) < len(steps)
    shown = searn("explain", "--model", recogniser.path, "input").out
    assert [(line.split()[-1], "(close)" in line) for line in headings(shown)] == [
        (step["move"]["name"], step["is_close"]) for step in kept
    ]
    assert "--all shows them" in shown
    assert len(headings(searn("explain", "--model", recogniser.path, "input", "--all").out)) == len(steps)


def test_a_decision_is_close_where_its_rival_is_a_quarter_as_likely(searn):
    """With two labels, the confidence gives the rival's probability, and 0.8 is the boundary."""
    rows = (line.split() for line in (ENTITIES / "train.txt").read_text().splitlines())
    Path("train.txt").write_text("".join(f"{x[0]}\t{x[1] == 'B-LOC'}\n" if x else "\n" for x in rows))
    model = searncli.train("pos", "train.txt", settings={"searn.iterations": 1}, save=False, jobs=1)
    sentences = [
        [word]
        for word in set((ENTITIES / "test.txt").read_text().split())
        if word.isalpha() and word.istitle()
    ]
    sentences = [["Al", "flew", "to", *each] for each in sorted(sentences)]
    close = [step.is_close for each in model.explain(sentences) for step in each.steps]
    sure = [token.confidence for doc in model.pipe(sentences, confidence=True) for token in doc.tokens]
    assert close == [each <= 0.8 for each in sure]
    assert 0 < sum(close) < len(close)


def test_inspect_opens_with_the_card_and_keeps_control_characters_from_the_terminal(searn):
    meta = {"meta.about": "red\x1b[31m\ntext", "meta.licence": "MIT", "meta.name": "names", "meta.task": "x"}
    model = searncli.train("ner", ENTITIES / "train.txt", dev=ENTITIES / "dev.txt", settings=meta, jobs=1)
    lines = [" ".join(line.split()) for line in searn("inspect").out.splitlines()]
    assert lines[:8] == [
        "name names",
        "licence MIT",
        "about red\\x1b[31m text",
        "meta.task x",
        "task ner",
        "labels LOC, MISC, ORG, PER",
        "train data 237 sentences, 2,257 words",
        "dev data 30 sentences, 277 words",
    ]
    person = searncli.evaluate(ENTITIES / "dev.txt", model).labels["PER"]
    row = "PER {precision:.2f} {recall:.2f} {f1:.2f} {gold}".format(**person)
    assert lines.index(row) < lines.index("config")


def test_a_type_that_is_named_like_a_move_is_still_explained(searn):
    Path("train.txt").write_text((ENTITIES / "train.txt").read_text().replace("-LOC", "-drop"))
    searncli.train("ner", "train.txt", settings={"searn.iterations": 1}, jobs=1)
    Path("input").write_text("We flew to Berlin .\n")
    assert headings(searn("explain", "input").out) == ["ner type  w=4:Berlin  e=4:Berlin  →  drop"]


def test_a_parser_explains_each_arc_and_gives_a_forced_move_no_score(searn):
    searncli.train("dep", TREEBANK / "dev.conllu", settings={"searn.iterations": 1}, jobs=1)
    Path("input").write_text("She saw the dog .\n")
    shown = searn("explain", "input").out
    assert sum(line.split()[-1] in ("left", "right") for line in headings(shown)) == 4
    assert "→  root\n    It was the only legal move.\n" in shown


def test_explain_says_that_it_leaves_out_the_rules(searn, recogniser, text):
    rules = "rules=[{label: X, pattern: dog}]"
    assert "without its rules" in searn("explain", "--model", recogniser.path, text, "--set", rules).err
    assert "rules" not in searn("explain", "--model", recogniser.path, text).err

import re
import shutil
from pathlib import Path

import pytest
from toys import CHUNKS, ENTITIES, SAMPLES, TREEBANK

import searncli

TEXT = SAMPLES / "input.txt"
SENTENCES = [line.split() for line in TEXT.read_text().splitlines()]


@pytest.fixture
def decode(tmp_path):
    def decode(model, text, **options):
        (tmp_path / "in").write_text(text)
        model.decode(tmp_path / "in", tmp_path / "out", **options)
        return (tmp_path / "out").read_text()

    return decode


def field(text, place):
    return [line.split()[place] for line in text.splitlines() if line and not line.startswith("#")]


def with_field(text, place, change, separator=" "):
    rows = [line.split(separator) for line in text.splitlines()]
    for row in rows:
        if len(row) > 1 and not re.fullmatch(r"\d+[-.]\d+", row[0]):
            row[place] = change(row[place])
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "gold", "metric", "floor"),
    [
        ("tagger", TREEBANK / "test.conllu", "accuracy", 80),
        ("chunker", CHUNKS / "test.txt", "f1", 75),
        ("recogniser", ENTITIES / "test.txt", "f1", 40),
    ],
)
def test_scoring_a_model_equals_scoring_its_output(request, tmp_path, name, gold, metric, floor):
    model = request.getfixturevalue(name)
    searncli.load(model.path).decode(gold, tmp_path / "out")
    report = searncli.evaluate(gold, model)
    assert report.metrics == searncli.evaluate(gold, tmp_path / "out", task=model.task).metrics
    assert report.value(metric) > floor


def test_predict_gives_what_decode_writes(chunker, decode):
    predicted = chunker.predict([[], *SENTENCES])
    assert predicted[0] == {"tag": [], "chunk": []}
    assert [label for each in predicted for label in each["chunk"]] == field(
        decode(chunker, TEXT.read_text()), -1
    )


def test_a_sentence_given_as_one_string_is_refused(tagger):
    with pytest.raises(searncli.SearnError, match="list of words"):
        tagger.predict(["The dog barks"])


def test_the_answers_in_a_column_file_are_never_read(chunker, decode):
    gold = (CHUNKS / "test.txt").read_text()
    assert field(decode(chunker, with_field(gold, 2, lambda _: "B-VP")), -1) == field(
        decode(chunker, gold), -1
    )


def test_the_answers_in_a_treebank_are_never_read(tagger, decode):
    gold = (TREEBANK / "test.conllu").read_text()
    wrong = with_field(with_field(gold, 3, lambda _: "X", "\t"), 4, lambda _: "FW", "\t")
    assert field(decode(tagger, wrong), 3) == field(decode(tagger, gold), 3)


def test_given_tags_are_used_unless_retag_asks_for_the_models_own(chunker, decode):
    gold = (CHUNKS / "test.txt").read_text()
    nouns = with_field(gold, 1, lambda _: "NN")
    plain = "".join(" ".join(field(block, 0)) + "\n" for block in gold.strip().split("\n\n"))
    own = field(decode(chunker, plain), -1)
    assert field(decode(chunker, nouns, retag=True), -1) == own != field(decode(chunker, nouns), -1)


def test_another_tag_set_is_an_error_that_names_retag(chunker, decode):
    foreign = with_field((CHUNKS / "test.txt").read_text(), 1, lambda tag: f"z{tag}")
    with pytest.raises(searncli.SearnError, match=r"in:1: .*--retag"):
        decode(chunker, foreign)
    assert field(decode(chunker, foreign, retag=True), 1) == field(foreign, 1)


@pytest.mark.parametrize(("retag", "tags"), [(False, "given"), (True, "predicted")])
def test_the_signature_says_where_the_tags_came_from(chunker, retag, tags):
    assert f"tags:{tags}" in searncli.evaluate(CHUNKS / "test.txt", chunker, retag=retag).signature


def test_a_taggers_output_pipes_into_an_entity_model_and_keeps_its_tags(tagger, recogniser, decode):
    tagged = decode(tagger, TEXT.read_text())
    both = decode(recogniser, tagged)
    assert field(both, 3) == field(tagged, 3)
    found = [misc.partition("NER=")[2] or "O" for misc in field(both, 9)]
    assert found == field(decode(recogniser, TEXT.read_text()), -1)


def test_a_chunker_finds_its_tag_set_among_a_treebanks_columns(chunker, decode):
    treebank = (TREEBANK / "test.conllu").read_text()
    assert field(decode(chunker, treebank), 9) != field(
        decode(chunker, with_field(treebank, 4, lambda _: "NN", "\t")), 9
    )


@pytest.mark.parametrize("first", ["tagger", "chunker", "recogniser"])
@pytest.mark.parametrize(("second", "retag"), [("tagger", False), ("recogniser", False), ("chunker", True)])
def test_any_output_pipes_into_any_model_with_retag_where_its_tags_differ(
    request, decode, first, second, retag
):
    piped = decode(request.getfixturevalue(first), TEXT.read_text())
    output = decode(request.getfixturevalue(second), piped, output_format="conllu", retag=retag)
    assert field(output, 1) == TEXT.read_text().split()


def test_another_models_chunks_are_not_taken_for_tags(chunker, recogniser, decode):
    entities = decode(recogniser, TEXT.read_text())
    assert field(decode(chunker, entities), -1) == field(decode(chunker, TEXT.read_text()), -1)


def test_a_model_never_replaces_a_file_that_is_none(tmp_path):
    (tmp_path / "corpus").write_text("a O\n")
    with pytest.raises(searncli.SearnError, match="not a model"):
        searncli.train("ner", ENTITIES / "dev.txt", model=tmp_path / "corpus")
    assert (tmp_path / "corpus").read_text() == "a O\n"


def test_dev_tags_of_another_set_are_an_error(tmp_path):
    (tmp_path / "dev").write_text("a Q1 B-NP\nb Q2 I-NP\nc Q3 O\n")
    with pytest.raises(searncli.SearnError, match=r"dev:1: .*give dev the same tags"):
        searncli.train("chunk", CHUNKS / "dev.txt", dev=tmp_path / "dev", model=tmp_path / "m", jobs=1)


@pytest.mark.parametrize("solver", [0, 2, 11])
def test_a_primal_solver_learns_with_its_own_tolerance(tmp_path, solver):
    settings = {"liblinear.solver": solver, "liblinear.c": 1, "searn.iterations": 1}
    model = searncli.train("pos", TREEBANK / "train.conllu", model=tmp_path / "m", settings=settings, jobs=1)
    assert model.iterations[0].dev > 80


def test_a_training_key_cannot_be_set_when_decoding(tagger, decode):
    with pytest.raises(searncli.SearnError, match="cannot change once a model is trained"):
        decode(tagger, "a\n", settings={"liblinear.c": 1})


def test_a_model_is_not_scored_as_another_task(tagger):
    with pytest.raises(searncli.SearnError, match="this model's task is pos, not ner"):
        searncli.evaluate(ENTITIES / "test.txt", tagger, task="ner")


def test_a_loaded_model_keeps_its_answers_whatever_happens_to_its_file(tmp_path, tagger, recogniser):
    path, text = tmp_path / "live.searn", "Ask Mira Tolvane in Porto. She can't."
    shutil.copy(tagger.path, path)
    model = searncli.load(path)
    with path.open("r+b") as file:  # as `cp` does, before any of the model has been used
        file.truncate(0)
        file.write(Path(recogniser.path).read_bytes())
    assert model(text).records() == tagger(text).records()

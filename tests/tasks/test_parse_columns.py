"""Parses in column files: read, scored, and piped into other models."""

import pytest

import searncli
from searncli.io.formats.contract import Expected
from searncli.io.formats.reading import Reading, stream
from searncli.io.roles.for_taggers import given_tags

QUICK = {"searn.iterations": 1, "tags": "given"}
CELLS = {
    "id": "1 2 3 4",
    "form": "the dog barks loudly",
    "tag": "DT NN VBZ RB",
    "head": "2 3 0 3",
    "label": "det nsubj root advmod",
    "deprel": "det nsubj root advmod",
    "ignore": "x x x x",
    "myhead": "2 3 0 2",  # one is wrong
    "mylabel": "det obj root advmod",  # and so is another
    "blank": "_ _ _ _",
    "tree": "(S(NP* *) (VP* *))",
    "cluster": "17 40 0 23",
}


@pytest.fixture
def table(tmp_path):
    def table(names, copies=1):
        rows = zip(*(CELLS[name].split() for name in names.split(",")), strict=True)
        path = tmp_path / names.replace(",", "-")
        path.write_text(("".join("\t".join(row) + "\n" for row in rows) + "\n") * copies)
        return path

    return table


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("decoded", ["form", "form,tag", "form,tag,head", "form,tag,head,label"])
@pytest.mark.parametrize("gold", ["form,tag,head,label", "form,tag,head,deprel", "form,tag,head"])
def test_the_heads_and_labels_that_decode_added_are_the_ones_scored(table, gold, decoded, named):
    settings = {"data.columns": gold} if named else {}
    report = searncli.evaluate(table(gold), table(f"{decoded},myhead,mylabel"), task="dep", settings=settings)
    assert (report.value("uas"), report.value("las")) == (75, 0 if gold.endswith("head") else 50)


@pytest.mark.parametrize(
    "predicted",
    ["id,form,myhead,mylabel,tag", "id,form,head,label,tag,myhead,mylabel", "form,myhead,mylabel"],
)
def test_named_heads_need_not_be_last(table, predicted):
    settings = {"data.columns": "ignore,form,head,deprel,tag"}
    report = searncli.evaluate(
        table("id,form,head,label,tag"), table(predicted), task="dep", settings=settings
    )
    assert (report.value("uas"), report.value("las")) == (75, 50)


def test_a_model_is_scored_on_gold_with_relations_where_its_training_file_had_heads(table, tmp_path):
    model = searncli.train("dep", table("form,tag,head", 12), model=tmp_path / "m", settings=QUICK, jobs=1)
    assert searncli.evaluate(table("form,head,label"), model).value("uas") == 100


@pytest.mark.parametrize(
    ("gold", "predicted", "warning"),
    [
        ("form,head,label", "form,myhead,blank", "only the prediction has no relations"),
        ("form,head", "form,myhead,mylabel", "only the gold has no relations"),
        ("form,head", "form,myhead,blank", ""),
        ("form,head,label", "form,myhead,mylabel", ""),
    ],
)
def test_relations_on_one_side_only_get_a_warning(table, caplog, gold, predicted, warning):
    searncli.evaluate(table(gold), table(predicted), task="dep")
    assert warning in caplog.text
    assert bool(warning) == bool(caplog.text)


@pytest.mark.parametrize("task", ["dep", "const"])
def test_parses_are_passed_over_where_a_model_expects_tags(table, tmp_path, task):
    answers = "head,label" if task == "dep" else "tree"
    data = table(f"form,tag,{answers}", 12)
    model = searncli.train(task, data, model=tmp_path / "m", settings=QUICK, jobs=1)
    for piped in ("form,tree", "form,myhead,mylabel", "form,myhead,blank"):
        model.decode(table(piped), tmp_path / "out")
        assert (tmp_path / "out").read_text() == table(f"{piped},{answers}").read_text()
    with pytest.raises(searncli.SearnError, match="--retag"):
        model.decode(table("form,cluster"), tmp_path / "out")


def test_relations_are_passed_over_with_their_heads_and_tags_are_not(table):
    def given(names):
        expected = Expected(known=frozenset(CELLS["tag"].split()))
        (document,) = stream([str(table(names))], Reading(), expected)
        found = given_tags(document.corpus, {"xpos": CELLS["tag"].split()}, ["O"], "")
        return [" ".join(column.strings()) for column in found.values()]

    assert given("form,head,label") == given("form,head,label,tree") == []
    assert given("form,head,tag") == given("form,head,label,tag") == [CELLS["tag"]]


def test_the_dev_columns_that_the_error_advises_work(table, tmp_path):
    def train(dev):
        data = table("form,tag,head,label", 12)
        return searncli.train("dep", data, dev=table(dev), model=tmp_path / "m", settings=QUICK, jobs=1)

    with pytest.raises(searncli.SearnError, match=r"or only form,head,label$"):
        train("form,tag,head")
    assert searncli.evaluate(table("form,head,label"), train("form,head,label")).value("las") == 100


@pytest.mark.parametrize(("task", "reads"), [("dep", "Malt-TAB"), ("const", "Penn"), ("pos", "data.target")])
def test_data_without_the_answers_is_an_error_that_says_what_the_task_reads(tmp_path, task, reads):
    (tmp_path / "in").write_text("1\ta\t_\t_\tDT\t_\t_\t_\t_\t_\n")
    with pytest.raises(searncli.SearnError, match=f"this task reads .*{reads}") as error:
        searncli.evaluate(tmp_path / "in", tmp_path / "in", task=task)
    assert ("data.target" in str(error.value)) == (task == "pos")


@pytest.mark.parametrize(("label", "expected"), [("\troot", ["dep", "dep", "root"]), ("", ["_"] * 3)])
def test_after_one_word_sentences_only_the_root_has_the_roots_label(tmp_path, label, expected):
    (tmp_path / "in").write_text(f"Hi\tUH\t0{label}\n\n" * 3)
    model = searncli.train("dep", tmp_path / "in", model=tmp_path / "m", settings=QUICK, jobs=1)
    (parsed,) = model.predict([["a", "b", "c"]])
    assert sorted(parsed["deprel"]) == expected


def test_a_models_own_tags_decide_what_is_punctuation_where_the_gold_has_none(table, tmp_path):
    model = searncli.train("const", table("form,tag,tree", 12), model=tmp_path / "m", settings=QUICK, jobs=1)
    assert "|punctuation:by-predicted-tags|" in searncli.evaluate(table("form,tree"), model).signature

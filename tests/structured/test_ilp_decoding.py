"""`inference: ilp`, from the command line."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from structured.enumeration import all_trees, crosses
from toys import ENTITIES, SAMPLES, TREEBANK

import searncli

TEXT, ILP = SAMPLES / "input.txt", "inference=ilp"
UPOS, XPOS, HEAD, RELATION = 3, 4, 6, 7
FOUR_TAGS = "constraints.at_least_once=[NOUN,VERB,ADJ,DET]"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, treebank = tmp_path_factory.mktemp("ilp"), TREEBANK / "train.conllu"
    recipes = {
        "hmm": ("pos", treebank, {"method": "hmm"}),
        "crf": ("pos", treebank, {"method": "crf", "features.extend": [["w-1.label", "w.case"]]}),
        "both": ("pos", treebank, {"method": "hmm", "data.target": ["upos", "xpos"]}),
        "ner": ("ner", ENTITIES / "train.txt", {"method": "crf"}),
        "dep": ("dep", treebank, {"method": "arc-factored", "tags": "given", "sgd.epochs": 2}),
    }
    return {
        name: searncli.train(task, data, model=folder / name, settings=settings, jobs=1).path
        for name, (task, data, settings) in recipes.items()
    }


@pytest.fixture
def decode(searn, models):
    def decode(model, *settings, text=None, nbest=None):
        Path("in.txt").write_text(TEXT.read_text() if text is None else text)
        actions = [f"--set={each}" for each in settings] + ([f"--nbest={nbest}"] if nbest else [])
        return searn("decode", "in.txt", "--model", models.get(model, model), *actions)

    return decode


def column(done, field):
    """[sentence][word]."""
    assert done.status == 0, done.err
    return written(done, field)


def failed(done, *phrases):
    """Whether it ended with status 2, and with these phrases in its last message."""
    return done.status == 2 and all(phrase in done.err.splitlines()[-1] for phrase in phrases)


def written(done, field):
    blocks = done.out.split("\n\n")[:-1]
    return [[line.split()[field] for line in block.splitlines() if line[0] != "#"] for block in blocks]


@pytest.mark.parametrize("model", ["hmm", "crf", "ner"])
@pytest.mark.parametrize("nbest", [None, 3])
def test_without_constraints_a_chain_decodes_as_by_dynamic_programming(decode, model, nbest):
    done = decode(model, ILP, nbest=nbest)
    assert done.status == 0
    assert done == decode(model, nbest=nbest)


@pytest.mark.parametrize("model", ["hmm", "crf"])
@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("at_most_once=[DET]", lambda tags: tags.count("DET") <= 1),
        ("at_least_once=[VERB,ADV]", lambda tags: "VERB" in tags and "ADV" in tags),
        ("requires=[[DET,NUM]]", lambda tags: "DET" not in tags or "NUM" in tags),
    ],
)
def test_a_constrained_list_is_the_free_list_filtered(decode, model, constraint, holds):
    every = column(decode(model, text="the the\n", nbest=1000), UPOS)
    found = column(decode(model, ILP, f"constraints.{constraint}", text="the the\n", nbest=2), UPOS)
    assert not holds(every[0])
    assert found == list(filter(holds, every))[:2]


def test_a_chunk_counts_once_however_long_it_is(decode):
    text = "Anders Kolvberg met Selma Orrivane in Dublin .\n"
    (free,) = column(decode("ner", text=text), 1)
    (kept,) = column(decode("ner", ILP, "constraints.at_most_once=[PER]", text=text), 1)
    assert (free.count("B-PER"), kept.count("B-PER")) == (2, 1)
    assert "I-PER" in kept


def test_a_constraint_binds_the_column_that_has_its_label(decode):
    done = decode("both", ILP, "constraints.at_least_once=[NUM,JJ]")
    assert all("NUM" in tags for tags in column(done, UPOS))
    assert all("JJ" in tags for tags in column(done, XPOS))


def test_the_list_of_a_short_sentence_has_every_tree_crossing_or_not(decode):
    heads = column(decode("dep", ILP, text="They left early\n", nbest=100), HEAD)
    found = {
        tuple(int(head) - 1 if head != "0" else word for word, head in enumerate(each)) for each in heads
    }
    assert found == set(map(tuple, all_trees(3).tolist()))
    assert any(map(crosses, found))


def test_training_teaches_the_ilp_to_avoid_wrong_arcs_that_cross(searn, models):
    """The true trees hardly cross, so on its own training data the ILP should be as right as Eisner."""
    dp, ilp = (
        json.loads(searn("eval", "--model", models["dep"], TREEBANK / "train.conllu", "--json", each).out)
        for each in ("--set=inference=dp", f"--set={ILP}")
    )
    assert ilp["uas"] > dp["uas"] - 1


def test_no_head_has_a_limited_relation_twice_and_no_head_changes(decode):
    def most(done):
        arcs = map(zip, column(done, HEAD), column(done, RELATION))
        counts = [Counter((head, name.partition(":")[0]) for head, name in each) for each in arcs]
        return max(n for each in counts for (_, name), n in each.items() if name in ("nsubj", "punct"))

    text = TEXT.read_text() + "He she it they left , , .\n"
    free, kept = (
        decode("dep", ILP, f"constraints.once_per_head=[{x}]", text=text) for x in ("", "nsubj,punct")
    )
    assert most(free) > most(kept) == 1
    assert column(free, HEAD) == column(kept, HEAD)


def test_unsatisfiable_constraints_name_the_sentence(decode):
    done = decode("hmm", ILP, FOUR_TAGS, text="The old dog barked .\n\nGo home\n")
    assert failed(done, "in.txt:3", "constraints.at_least_once")


@pytest.mark.parametrize("nbest", [None, 2])
def test_a_sentence_with_no_solution_costs_the_others_nothing(decode, nbest):
    first, last = "The old dog barked .\n", "A young cat left early .\n"
    done = decode("hmm", ILP, FOUR_TAGS, text=f"{first}Go home\n{last}Stop\n", nbest=nbest)
    assert failed(done, "in.txt:2", "2 sentences have no output")
    assert "in.txt:4: skipped" in done.err
    others = column(decode("hmm", ILP, FOUR_TAGS, text=first + last, nbest=nbest), UPOS)
    assert written(done, UPOS) == (others if nbest else [others[0], ["_", "_"], others[1], ["_"]])


@pytest.mark.parametrize(
    "command", [["decode", "--confidence"], ["decode", "--jobs=1"], ["select", "--count=1"]]
)
def test_other_ways_to_decode_end_in_the_error_of_a_sentence_with_no_solution(searn, models, command):
    Path("in.txt").write_text("Go home\nThe old dog barked .\n")
    done = searn(*command, "in.txt", "--model", models["hmm"], f"--set={ILP}", f"--set={FOUR_TAGS}")
    assert failed(done, "in.txt:1", "constraints.at_least_once")


def test_too_few_relations_for_a_heads_dependents_name_the_sentence(searn, decode):
    Path("train.tab").write_text("a\tX\t2\tdep\nb\tY\t0\troot\nc\tX\t2\tdep\n\n" * 5)
    assert (
        searn("train", "--task=dep", "--train=train.tab", "--set=method=arc-factored", "--jobs=1").status == 0
    )
    done = decode("model.searn", ILP, "constraints.once_per_head=[dep]", text="a b\na b c\n")
    assert failed(done, "in.txt:2", "constraints.once_per_head")


def test_out_of_time_the_output_keeps_the_constraints_and_gets_a_warning(decode):
    done = decode("hmm", ILP, FOUR_TAGS, "ilp.time_limit=1e-9", text="It is here now , too .\n")
    assert {"NOUN", "VERB", "ADJ", "DET"} <= set(*column(done, UPOS))
    assert "in.txt:1: ilp.time_limit" in done.err


def test_out_of_time_with_nothing_found_is_an_error(decode):
    assert failed(decode("hmm", ILP, FOUR_TAGS, "ilp.time_limit=1e-9", text="Go\n"), "in.txt:1", "time_limit")


@pytest.mark.parametrize(
    ("model", "settings", "phrase"),
    [
        ("hmm", ["constraints.at_most_once=[DET]"], "set inference=ilp"),
        ("hmm", [ILP, "constraints.at_most_once=[DT]"], "no label 'DT'"),
        ("hmm", [ILP, "constraints.requires=[[DET]]"], "pairs"),
        ("hmm", [ILP, "constraints.once_per_head=[nsubj]"], "does not use"),
        ("hmm", [ILP, "ilp.time_limit=0"], "ilp.time_limit"),
        ("ner", [ILP, "constraints.at_most_once=[B-PER]"], "no label 'B-PER'"),
        ("both", [ILP, "constraints.requires=[[DET,NN]]"], "different columns"),
        ("dep", [ILP, "constraints.at_most_once=[nsubj]"], "does not use"),
        ("dep", [ILP, "constraints.once_per_head=[subject]"], "no label 'subject'"),
    ],
)
def test_a_constraint_that_could_not_be_kept_is_refused(decode, model, settings, phrase):
    assert decode(model, *settings).refused(phrase)


def test_a_model_remembers_its_constraints_until_decoding_changes_them(searn, decode):
    Path("config.yaml").write_text(
        f"task: pos\nmethod: hmm\ndata.train: {TREEBANK / 'train.conllu'}\n"
        "inference: ilp\nconstraints:\n  at_least_once: [NUM]\n"
    )
    assert searn("train", "--config=config.yaml", "--set=constraints.at_most_once=[DT]").refused("'DT'")
    assert searn("train", "--config=config.yaml", "--jobs=1").status == 0
    free = column(decode("hmm"), UPOS)
    assert not all("NUM" in tags for tags in free)
    assert all("NUM" in tags for tags in column(decode("model.searn"), UPOS))
    assert column(decode("model.searn", "inference=dp"), UPOS) == free
    assert column(decode("model.searn", "constraints.at_least_once=[]"), UPOS) == free


def test_highs_is_imported_only_for_the_ilp(models, tmp_path):
    code = """if True:
        import sys, searncli
        for inference in "dp", "ilp":
            searncli.load(sys.argv[1]).decode(*sys.argv[2:], settings={"inference": inference})
            print("highspy" in sys.modules)"""
    command = [sys.executable, "-c", code, models["hmm"], TEXT, tmp_path / "out"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == ["False", "True"]

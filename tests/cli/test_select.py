"""`searn select` chooses what a model doubts, once each, and writes it as `decode` would."""

import io
import json
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from systems import SYSTEMS, labelled, plain_text, train_briefly
from toys import SAMPLES

import searncli
from searncli import select
from searncli.data import Confidences
from searncli.workflows.selection.doubt import word_doubts
from searncli.workflows.selection.duplicates import Fingerprint, NearDuplicates

DOCUMENTS = SAMPLES / "documents/dev.jsonl"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, models = tmp_path_factory.mktemp("models"), {}

    def trained(task, method="searn"):
        if (task, method) not in models:
            brief = {"searn.iterations": 1} if method == "searn" else {}
            models[task, method] = train_briefly(task, method, folder / f"{task}-{method}.searn", brief)
        return models[task, method]

    return trained


def objects(path):
    return list(map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()))


def pool_of(folder, lines, name="pool.txt"):
    (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return folder / name


def texts(selection):
    return [each.text for each in selection.selected]


@pytest.mark.parametrize(("task", "method"), [each for each in SYSTEMS if each[0] != "chunk"])
def test_every_system_writes_its_own_guesses_for_the_chosen(trained, tmp_path, task, method):
    model = trained(task, method)
    selection = select(model, plain_text(task), 3, tmp_path / "chosen", output_format="jsonl", jobs=1)
    model.decode(plain_text(task), tmp_path / "all", output_format="jsonl", jobs=1)
    decoded, worths = objects(tmp_path / "all"), [each.worth for each in selection.selected]
    assert objects(tmp_path / "chosen") == [decoded[each.line - 1] for each in selection.selected]
    assert len(set(texts(selection))) == 3
    assert worths == sorted(worths, reverse=True)


@pytest.mark.parametrize(
    ("task", "format", "between"),
    [
        ("pos", "conllu", "\n\n"),
        ("pos", "tagged", "\n"),
        ("ner", "columns", "\n\n"),
        ("ner", "jsonl", "\n"),
        ("const", "ptb", "\n"),
    ],
)
def test_the_output_is_in_the_pools_own_format(trained, tmp_path, task, format, between):
    pool, model = tmp_path / "pool", trained(task)
    model.decode(labelled(task, "train"), pool, output_format=format, jobs=1)
    select(model, pool, 20, tmp_path / "chosen", jobs=1)
    model.decode(pool, tmp_path / "all", jobs=1)
    *chosen, rest = (tmp_path / "chosen").read_text().split(between)
    decoded = "".join(each for each in (tmp_path / "all").open() if not each.startswith("# newdoc"))
    assert (len(set(chosen)), rest) == (20, "")
    assert set(chosen) <= set(decoded.split(between))


def test_a_table_has_one_header_and_reads_back_as_the_chosen_sentences(trained, tmp_path):
    rows = ["sentence,word", "1,Omar", "1,left", "2,Rain", "2,fell", "2,today", "3,Zorp", "3,sings"]
    selection = select(trained("ner"), pool_of(tmp_path, rows), 3, tmp_path / "chosen", jobs=1)
    again = select(trained("ner"), tmp_path / "chosen", 9, jobs=1)
    assert sorted(texts(again)) == sorted(texts(selection)) == ["Omar left", "Rain fell today", "Zorp sings"]
    assert (tmp_path / "chosen").read_text().count("sentence,word") == 1


def test_conllu_plus_keeps_its_declaration_first(trained, tmp_path):
    lines = ["# global.columns = ID FORM MY:NOTE", "# newdoc id = a", "1\t.\tx", "", "1\tZorp\ty", ""]
    select(trained("pos"), pool_of(tmp_path, lines), 2, tmp_path / "chosen", jobs=1)
    first, second, *rest = (tmp_path / "chosen").read_text().splitlines()
    assert first.startswith("# global.columns = ID FORM LEMMA")
    assert second.startswith("1\tZorp")
    assert not any(line.startswith("#") for line in rest)


def test_documents_stay_whole_and_keep_their_keys(trained, tmp_path):
    records = [{"id": n, "text": each["text"], "source": [n]} for n, each in enumerate(objects(DOCUMENTS))]
    pool = pool_of(tmp_path, map(json.dumps, [{"text": " "}, *records]))
    selection = select(trained("ner"), pool, 4, tmp_path / "chosen", jobs=1)
    trained("ner").decode(pool, tmp_path / "all", jobs=1)
    decoded = objects(tmp_path / "all")
    assert objects(tmp_path / "chosen") == [decoded[each.line - 1] for each in selection.selected]
    assert (selection.unit, selection.pool_size, len(selection.selected)) == ("documents", 10, 4)


def test_a_brat_pool_gives_brat_pairs(trained, tmp_path):
    searncli.convert(DOCUMENTS, tmp_path / "pool", output_format="brat")
    select(trained("ner"), tmp_path / "pool", 3, tmp_path / "chosen", jobs=1)
    trained("ner").decode(tmp_path / "pool", tmp_path / "all", output_format="brat", jobs=1)
    files = list((tmp_path / "chosen").glob("[!.]*"))
    assert len(files) == 6
    assert all(each.read_text() == (tmp_path / "all" / each.name).read_text() for each in files)


def test_prose_is_chosen_by_the_sentence_and_keeps_its_offsets(trained, tmp_path):
    pool = pool_of(tmp_path, [each["text"] for each in objects(DOCUMENTS)])
    select(trained("ner"), pool, 12, tmp_path / "chosen", output_format="jsonl", raw=True, jobs=1)
    trained("ner").decode(pool, tmp_path / "all", output_format="jsonl", raw=True, jobs=1)
    chosen, decoded = objects(tmp_path / "chosen"), objects(tmp_path / "all")
    assert len(chosen) == 12
    assert any(each["spans"] for each in chosen)
    assert all(each in decoded for each in chosen)


def test_a_translation_is_written_beside_its_source(trained, tmp_path):
    model = trained("mt", "log-linear")
    selection = select(model, plain_text("mt"), 2, tmp_path / "chosen", jobs=1)
    model.decode(plain_text("mt"), tmp_path / "all", jobs=1)
    decoded = (tmp_path / "all").read_text().splitlines()
    expected = [f"{each.text}\t{decoded[each.line - 1]}" for each in selection.selected]
    assert (tmp_path / "chosen").read_text().splitlines() == expected


def known_sentences():
    paragraphs = labelled("pos", "dev").read_text().strip().split("\n\n")
    rows = [[line.split("\t") for line in each.splitlines()] for each in paragraphs]
    return [" ".join(row[1] for row in each if row[0].isdecimal()) for each in rows]


def test_unknown_words_come_first_and_count_for_each_word(trained, tmp_path):
    known = known_sentences()
    short, long = "zorp blick quux", f"{known[0]} {known[1]} {known[2]} flim grob wug snarf"
    selection = select(trained("pos"), pool_of(tmp_path, [*known[3:], long, short]), 2, jobs=1)
    assert texts(selection) == [short, long]


def test_a_word_that_is_chosen_is_worth_less_afterwards(trained, tmp_path):
    lines = ["zorp blick quux", "quux zorp blick", "blick quux zorp"]
    first, second, _ = select(trained("pos"), pool_of(tmp_path, lines), 3, jobs=1).selected
    (alone,) = select(trained("pos"), pool_of(tmp_path, [second.text] * 3), 1, jobs=1).selected
    assert second.worth < 0.8 * alone.worth <= first.worth


def test_a_chosen_word_keeps_its_worth_where_spans_are_sought(trained, tmp_path):
    lines = ["Zorp met Blick in Quux", "Quux met Zorp in Blick"]
    _, second = select(trained("ner"), pool_of(tmp_path, lines), 2, jobs=1).selected
    (alone,) = select(trained("ner"), pool_of(tmp_path, [second.text] * 2), 1, jobs=1).selected
    assert second.worth == alone.worth > 0.01


def test_near_duplicates_are_chosen_once(trained, tmp_path, caplog):
    lines = [f"Parcel {n} for zorp blick was sent from the northern depot on day {n * 7}" for n in range(50)]
    lines += ["PARCEL 1 for zorp blick was sent from the southern depot on day 3 !", "The dog barks ."]
    chosen = texts(select(trained("pos"), pool_of(tmp_path, lines), 10, jobs=1))
    assert len(chosen) == 2
    assert "The dog barks ." in chosen
    assert "only 2 sentences" in caplog.text


def test_sequences_of_few_letters_are_not_taken_for_duplicates():
    draw, seen = random.Random(0), NearDuplicates()
    for _ in range(100):
        letters = draw.choices("ACGU", k=80)
        assert Fingerprint.of(letters) not in seen
        seen.add(Fingerprint.of(letters))
        assert Fingerprint.of([*letters[:40], "A", *letters[40:]]) in seen


def test_labelled_sentences_can_be_excluded(trained, tmp_path):
    pool = pool_of(tmp_path, [*known_sentences(), "The dog barks ."])
    assert texts(select(trained("pos"), pool, 5, exclude=labelled("pos", "dev"), jobs=1)) == [
        "The dog barks ."
    ]


def test_a_sentence_that_is_too_long_is_passed_over(trained, tmp_path):
    pool = pool_of(
        tmp_path, ["zorp " * (trained("pos")._pipeline.config.data.max_length + 1), "", "The dog barks ."]
    )
    assert texts(select(trained("pos"), pool, 2, jobs=1)) == ["The dog barks ."]


def test_memory_does_not_grow_with_the_pool_and_a_late_sentence_is_found(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("searncli.io.streams.inputs.BATCH_BYTES", 20_000)
    monkeypatch.setattr("searncli.workflows.selection.shortlist._LEAST_WORDS", 100)
    monkeypatch.setattr("searncli.workflows.selection.worth._BUCKETS", 1 << 12)
    draw, known, peaks = random.Random(0), known_sentences(), []
    for size in (600, 600, 3000):  # the first run fills the model's caches
        lines = [" ".join(draw.sample(known, 3)) for _ in range(size)]
        pool = pool_of(tmp_path, [*lines, "zorp blick quux"])
        tracemalloc.start()
        assert texts(select(trained("pos"), pool, 1, jobs=1)) == ["zorp blick quux"]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_workers_choose_the_same(trained, monkeypatch):
    monkeypatch.setattr("searncli.pipeline.decoding.dispatch._ALONE_SECONDS", 0)
    pool = labelled("pos", "train")
    assert select(trained("pos"), pool, 10, jobs=2) == select(trained("pos"), pool, 10, jobs=1)


def test_the_command_prints_the_choice_or_its_json(searn, trained):
    arguments = ("select", "--model", trained("pos").path, plain_text("pos"), "--count", 2)
    plain, found = searn(*arguments), json.loads(searn(*arguments, "--json").out)
    written = [line.removeprefix("# text = ") for line in plain.out.splitlines() if line.startswith("# text")]
    lines = plain_text("pos").read_text().splitlines()
    assert written == [lines[each["line"] - 1] for each in found["selected"]]
    assert len(written) == 2
    assert "selected 2 of 8 sentences" in plain.err
    assert found["pool_words"] == len(" ".join(lines).split())


def test_bad_input_is_refused_and_nothing_is_lost(searn, trained, tmp_path):
    pool, old = pool_of(tmp_path, ["Dogs bark ."]), pool_of(tmp_path, ["Cats purr ."], "old.txt")
    command = ("select", "--model", trained("pos").path, "--count", 1)
    assert searn(*command, pool, "--output", pool).refused("also an input")
    assert searn(*command, pool, "--exclude", old, "--output", old).refused("also an input")
    assert searn(*command, pool_of(tmp_path, [""], "empty.txt"), "--output", old).refused("pool is empty")
    assert searn(*command, pool, "--output-format", "ptb").refused("change --output-format")
    assert (pool.read_text(), old.read_text()) == ("Dogs bark .\n", "Cats purr .\n")
    for arguments in ((pool, 2.5), (pool, 0), ([["Dogs"]], 1), ([], 1)):
        with pytest.raises(searncli.SearnError):
            select(trained("pos"), *arguments)


def test_the_words_of_a_span_share_its_doubt():
    # A span of four words holds one of two. The next sentence's one word happens to be as doubtful.
    confidences = Confidences.of(np.array([[0.9, 1], [0.2, 1], [0.2, 1], [0.2, 0.4], [0.2, 0.4], [0.2, 1]]))
    offsets = np.array([0, 5, 6])
    assert word_doubts(confidences, offsets, True) == pytest.approx([0.1, 0.2, 0.2, 0.3, 0.3, 0.8])
    assert word_doubts(confidences, offsets, False) == pytest.approx([0.1, 0.8, 0.8, 0.8, 0.8, 0.8])


def test_a_doubtful_span_counts_once_however_long_it_is(trained, tmp_path):
    pool = pool_of(tmp_path, ["Zorp Blick Quux"])
    trained("ner").decode(pool, tmp_path / "all", output_format="jsonl", confidence=True, jobs=1)
    (decoded,), (chosen,) = objects(tmp_path / "all"), select(trained("ner"), pool, 1, jobs=1).selected
    assert [span["text"] for span in decoded["spans"]] == ["Zorp Blick Quux"]
    # A word that the pool has once has a third of the full weight.
    assert chosen.worth == pytest.approx((1 - decoded["confidences"][0]) / 3 / 3, abs=1e-4)


def test_a_terminal_shows_progress(searn, trained, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    model, terminal = trained("pos").path, Terminal()
    arguments = ("select", "--model", model, plain_text("pos"), "--count", 1)
    assert "reading the pool" not in searn(*arguments).err
    monkeypatch.setattr("sys.stderr", terminal)
    searn(*arguments)
    assert "reading the pool" in terminal.getvalue()

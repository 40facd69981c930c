"""Offsets are read as their file counts them."""

import json
import re
from pathlib import Path

import pytest

import searncli
from searncli import SearnError

# How long each count takes the text before an offset to be, and what it takes from an end.
COUNTS = {
    "code-points": (len, 0),
    "utf-16": (lambda text: len(text.encode("utf-16-le")) // 2, 0),
    "bytes": (lambda text: len(text.encode()), 0),
    "inclusive": (len, 1),
}
TEXTS = {
    "English": ["😀 [Alva] left [Kiel] today", "🎉🎉 to see [Bodil] in [Rome].", "[Ines] is here"],
    "Russian": ["🙂 [Анна] уехала в [Омск] вчера", "Привет 👋 [Борис] и [Юлия]"],
    "Hindi": ["🙏 [राम] कल [दिल्ली] गया", "आज 🌧 [सीता] और [मोहन] आए"],
    "Arabic": ["😀 سافر [أحمد] إلى [دمشق] أمس", "🌹 وصلت [ليلى] اليوم"],
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(marked, count="code-points"):
    """Return doccano's object for a text whose spans are in square brackets."""
    (size, less), text, spans = COUNTS[count], "", []
    for place, piece in enumerate(re.split(r"[\[\]]", marked)):
        if place % 2:
            spans.append([size(text), size(text + piece) - less, "X"])
        text += piece
    return {"text": text, "label": spans}


def names(marked):
    return [re.findall(r"\[(.*?)\]", each) for each in marked]


def covered(records, **settings):
    """Return the text of each span that `convert` reads from these objects."""
    Path("in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    searncli.convert("in.jsonl", "out.jsonl", output_format="jsonl", settings=settings)
    lines = Path("out.jsonl").read_text(encoding="utf-8").splitlines()
    return [[span["text"] for span in json.loads(line)["spans"]] for line in lines]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("language", TEXTS)
def test_each_count_is_detected_and_can_be_named(language, count):
    records = [record(each, count) for each in TEXTS[language]]
    assert covered(records) == covered(records, **{"data.offsets": count}) == names(TEXTS[language])


@pytest.mark.parametrize("count", COUNTS)
def test_a_spans_own_text_settles_the_count_in_brat(count):
    ((start, end, _),) = record("😀 他去了[北京]旅游", count)["label"]
    Path("a.txt").write_text("😀 他去了北京旅游", encoding="utf-8")
    Path("a.ann").write_text(f"T1\tX {start} {end}\t北京\n", encoding="utf-8")
    assert searncli.evaluate("a.ann", [record("😀 他去了[北京]旅游")], task="ner").value("f1") == 100


def test_the_files_count_settles_a_text_that_two_counts_fit():
    marked = [*TEXTS["English"], "😀😀😀 [Al] or Bo"]
    assert covered(record(each, "utf-16") for each in marked) == names(marked)


@pytest.mark.parametrize("count", ["utf-16", "bytes", "inclusive"])
def test_code_points_stand_beside_texts_in_another_count(count):
    marked = [*TEXTS["English"], *TEXTS["Russian"]]
    assert covered([*map(record, marked), *(record(each, count) for each in marked)]) == names(marked) * 2


@pytest.mark.parametrize(
    "marked",
    [
        ["[Anna]s Haus", "[Peter]s Hut", "[Udo] fährt nach [Köln]", "[Eva] und [Jan]"],
        ["[철수]가 [서울]에 갔다", "[영희]는 [부산]에 산다"],
        ["😀 נסעתי ל[חיפה] עם [דנה]", "גר ב[ירושלים] 🙂"],
        ["u[Thabo] uya e[Thekwini]", "u[Sipho] no[Zodwa]"],
        ["AC[GTT]AGC", "TT[GTT]ACC"],
    ],
    ids=["German", "Korean", "Hebrew", "Zulu", "DNA"],
)
def test_spans_that_are_meant_to_cut_words_stand(marked):
    assert covered(map(record, marked)) == names(marked)


@pytest.mark.parametrize(
    "records",
    [
        [{"text": "Alva left Kiel", "label": [[10, 19, "X"]]}],
        [{"text": "Zoë Åsa left Kiel", "label": [[14, 18, "X"]]}],
        [{"text": "Alva left Kiel today.", "label": [[1, 5, "X"], [11, 15, "X"]]}],
        [{"text": "😀 é x y", "label": [[6, 6, "X"], [7, 8, "X"]]}, {"text": "a", "label": [[0, 5, "X"]]}],
    ],
    ids=["beyond the end", "within the bytes and on no word", "counted from 1", "one text that none fits"],
)
def test_offsets_that_no_count_fits_are_an_error_that_names_the_key(records):
    with pytest.raises(SearnError, match=r"in.jsonl:\d: .*data.offsets"):
        covered(records)


def test_doccanos_export_gets_a_warning_where_nothing_shows_its_count(caplog):
    records = [record("😀他去了[北京]旅游", "utf-16") | {"Comments": []}]
    assert covered(records) == [["京旅"]]
    assert "data.offsets" in caplog.text
    assert covered(records, **{"data.offsets": "utf-16"}) == [["北京"]]


def test_what_convert_wrote_under_a_named_count_reads_the_same_without_it():
    covered([record("😀他去了[北京]旅游", "utf-16")], **{"data.offsets": "utf-16"})
    assert searncli.evaluate("out.jsonl", [record("😀他去了[北京]旅游")], task="ner").value("f1") == 100


def test_a_named_count_applies_to_the_gold_and_to_kept_labels_but_not_to_our_output(recogniser):
    settings, gold = {"data.offsets": "bytes"}, record("Très émus, we flew to [Lisbon].", "bytes")
    gold["label"][0][2] = "LOC"
    Path("gold.jsonl").write_text(json.dumps(gold))
    recogniser.decode("gold.jsonl", "out.jsonl", keep_labels=True, settings=settings, jobs=1)
    assert searncli.evaluate("gold.jsonl", "out.jsonl", task="ner", settings=settings).value("recall") == 100
    assert searncli.evaluate("gold.jsonl", recogniser, settings=settings, jobs=1).value("recall") == 100

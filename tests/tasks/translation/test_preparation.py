"""What training says of its parallel text, and of a language model that does not fit it."""

import pytest
from toys import SAMPLES

import searncli
from searncli.data import Corpus, SentenceValues
from searncli.tasks.translation import preparation
from searncli.tasks.translation.preparation import Bitext
from searncli.tasks.translation.settings import TranslationSettings


def bitext(sources, targets, **settings):
    truth = Corpus.of(form=[line.split() for line in sources])
    truth = truth.with_layers({"translation": SentenceValues.of(targets)})
    return Bitext(TranslationSettings(**settings), truth, "utf-8")


@pytest.mark.parametrize(
    ("known", "warning"),
    [("the dog cat", ""), ("THE dog cat", "lacks 60% of the target words in training, such as 'the', 'and'")],
)
def test_a_language_model_that_lacks_much_of_the_target_text_gets_a_warning(tmp_path, caplog, known, warning):
    entries = "".join(f"-1\t{word}\n" for word in known.split())
    (tmp_path / "lm").write_text(f"\\data\\\nngram 1=3\n\\1-grams:\n{entries}\\end\\\n")
    bitext(["der Hund und die Katze"], ["the dog and the cat"], language_model=str(tmp_path / "lm"))
    assert warning in caplog.text
    assert bool(warning) == bool(caplog.text)


def test_weights_are_not_learned_on_a_very_long_pair(caplog):
    lines = ["a " * 501] * 4 + ["a " * 500] + ["a " * 20_000] * 5
    assert bitext(lines, lines).practice(0).tolist() == [4]
    assert "<sentences>:1: 9 training pair(s) have over 500 source words" in caplog.text


@pytest.mark.parametrize("settings", [{}, {"searn.shards": 2}, {"method": "log-linear"}], ids=str)
def test_with_only_long_pairs_a_model_translates_by_its_untuned_weights(
    tmp_path, monkeypatch, caplog, settings
):
    monkeypatch.setattr(preparation, "_LONGEST_PRACTICE", 0)
    train, dev = (f"{SAMPLES}/parallel/{name}.de,{SAMPLES}/parallel/{name}.en" for name in ("train", "dev"))
    searncli.train("mt", train, dev=dev, model=tmp_path / "model", settings=settings, jobs=1)
    assert "no weights are learned" in caplog.text
    assert searncli.evaluate(dev, searncli.load(tmp_path / "model")).value("bleu") > 50

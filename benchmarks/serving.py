"""A model in a service: one sentence for each call, one very long sentence, and two threads."""

import json
import os
import sys
from pathlib import Path

from benchmarks import calls, ours
from benchmarks.corpora import EWT, EWT_TREES, WNUT_17
from benchmarks.peers import crfsuite, udpipe
from benchmarks.processes import run
from benchmarks.speed import all_of_ewt, write_text
from benchmarks.tables import Cell, table


def report(scratch: Path) -> str:
    text, sentences = scratch / "served.txt", all_of_ewt()
    write_text(sentences, text)

    def measure(model: ours.Model, cores: int = 1) -> dict[str, float]:
        command = [sys.executable, "-m", "benchmarks.calls", model.path, text]
        return json.loads(run(command, cores).output)

    def on_prose(name: str, model: ours.Model) -> list[Cell]:
        command = [sys.executable, "-m", "benchmarks.text_calls", model.path, EWT.path("test")]
        seconds = json.loads(run(command, 1).output)
        predict, words, prose = (1000 * seconds[call] for call in ("predict", "words", "text"))
        return [name, predict, words, words / predict, prose, prose / predict]

    prose = [on_prose("Entity recogniser", ours.train(WNUT_17, scratch))]
    short = calls.short_sentences([word for each in sentences for word in each.words])
    tags = calls.short_sentences([tag for each in sentences for tag in each.labels])
    peer = os.environ.get("SEARN_UDPIPE_MODEL")
    systems = {
        "Tagger, and python-crfsuite": (EWT, crfsuite.train(EWT, scratch, "ap").seconds_a_sentence(short)),
        "Tagger and parser, and UDPipe's parser alone": (
            EWT_TREES,
            udpipe.seconds_a_sentence(peer, short, tags) if peer else None,
        ),
    }
    single, long, threads = list[list[Cell]](), list[list[Cell]](), list[list[Cell]]()
    for name, (corpus, peer_seconds) in systems.items():
        model, own = ours.train(corpus, scratch), name.partition(",")[0]
        alone, shared = measure(model), measure(model, cores=2)
        single.append([name, 1000 * alone["short"], peer_seconds and 1000 * peer_seconds])
        prose.append(on_prose(own, model))
        long.append([own, alone["long"] / alone["batch"]])
        for size in calls.CALL_SIZES:
            one, two = shared[f"threads1x{size}"], shared[f"threads2x{size}"]
            threads.append([f"{own}, {size} in each call", round(1 / one), round(1 / two), one / two])
    return "\n\n".join(
        [
            table(
                f"`predict` on one sentence of {calls.SHORT} words",
                ["Milliseconds", "searn", "The peer"],
                single,
            ),
            table(
                "`model(text)` on one sentence of EWT's test set",
                ["Median milliseconds", "`predict`", "`model(words)`", "Ratio", "`model(text)`", "Ratio"],
                prose,
            ),
            table(
                f"One sentence of {calls.LONG:,} words",
                ["Model", "Times a word's cost in a batch"],
                long,
            ),
            table(
                "Threads that call one model", ["Sentences a second", "One thread", "Two", "Ratio"], threads
            ),
        ]
    )

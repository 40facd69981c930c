"""`python -m benchmarks [SECTION]...` prints Markdown tables. Progress goes to standard error."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from benchmarks import (
    audit,
    chunking,
    commands,
    confidence,
    constituency,
    defaults,
    dependency,
    deployment,
    documents,
    encoders,
    lstm_runtimes,
    methods,
    overview,
    prose,
    relations,
    scale,
    selection,
    serving,
    speed,
    tagging,
    teaching,
    translation,
    untidy,
    upkeep,
)

# Each section takes a scratch folder and returns Markdown. The slowest come first, so that no core is left
# with a long one at the end.
SECTIONS = {
    "overview": overview.report,
    "pool": teaching.report_pool,
    "relations": relations.report,
    "methods": methods.report,
    "translation": translation.report,
    "encoder-runtimes": encoders.report_runtimes,
    "default-dep": defaults.report_dependencies,
    "default-ner": defaults.report_entities,
    "default-chunk": defaults.report_chunks,
    "default-const": defaults.report_constituents,
    "settings": teaching.report_settings,
    "default-mt": defaults.report_translations,
    "selection": selection.report,
    "case": untidy.report_case,
    "case-encoders": untidy.report_case_with_encoders,
    "audit": audit.report,
    "prose": prose.report,
    "network-parsers": teaching.report_parsers,
    "encoder-iterations": encoders.report_iterations,
    "late-label": upkeep.report_late_label,
    "growth": scale.report_growth,
    "case-peers": untidy.report_case_of_peers,
    "little-data": untidy.report_little_data,
    "tagging": tagging.report,
    "chunking": chunking.report_chunks,
    "entities": chunking.report_entities,
    "dependency": dependency.report,
    "constituency": constituency.report,
    "default-pos": defaults.report_tags,
    "rules": upkeep.report_rules,
    "documents": documents.report,
    "shards": scale.report_shards,
    "stops": untidy.report_stops,
    "confidence": confidence.report,
    "deployment": deployment.report,
    "speed": speed.report,
    "serving": serving.report,
    "searches": commands.report_searches,
    "commands": commands.report,
    "lstm-runtimes": lstm_runtimes.report,
    "cores": scale.report_cores,
}
# These sections time decoding, so they run alone at the end. Those of the first group run twice: the earlier
# run, beside the other sections, only trains their models.
TRAINED_FIRST = ("overview", "relations", "methods", "translation", "encoder-runtimes", "rules", "documents")
ONLY_TIMED = ("deployment", "speed", "serving", "searches", "commands", "lstm-runtimes", "cores")
PACKAGES = (
    "searncli",
    "liblinear-official",
    "numpy",
    "python-crfsuite",
    "scikit-learn",
    "spacy",
    "vowpalwabbit",
    "ufal.udpipe",
)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    processor = names[0] if names else platform.machine()
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], text=True).strip()
    return f"Commit {commit}; {processor}; Python {platform.python_version()}, {versions}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if not os.environ.get("SEARN_CORPORA"):
        parser.error("set SEARN_CORPORA to a folder of the corpora that docs/reference/benchmarks.md lists")
    os.environ["SEARN_CACHE_GB"] = "0"  # so that the times of training include encoding
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory(prefix="searn-bench-") as scratch:
        failed = _run_sections(names, Path(scratch))
    if failed:
        raise SystemExit(f"these sections failed: {', '.join(failed)}")


def _run_sections(names: list[str], scratch: Path) -> list[str]:
    """Run a section on each of two cores, and then the timed ones alone. Return those that failed."""
    failed, timed = [], [name for name in names if name in (*TRAINED_FIRST, *ONLY_TIMED)]

    def attempt(name: str, shown: bool) -> None:
        try:
            tables = SECTIONS[name](scratch)
        except (Exception, SystemExit):  # one fault should not cost the hours of the later sections
            traceback.print_exc()
            if shown:
                failed.append(name)
        else:
            if shown:
                print(f"\n{tables}", flush=True)

    cores = sorted(os.sched_getaffinity(0))[-2:]
    with ThreadPoolExecutor(len(cores), initializer=lambda: os.sched_setaffinity(0, [cores.pop()])) as lanes:
        early = [name for name in names if name not in ONLY_TIMED]
        list(lanes.map(attempt, early, [name not in timed for name in early]))  # Ctrl-C cancels the rest.
    print(time.strftime("%H:%M:%S"), "timing the sections that run alone", file=sys.stderr, flush=True)
    for name in timed:
        attempt(name, shown=True)
    return failed


if __name__ == "__main__":
    main()

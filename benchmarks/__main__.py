"""`python -m benchmarks [SECTION]...` prints Markdown tables. Progress goes to standard error."""

import argparse
import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import (
    audit,
    builds,
    chunking,
    confidence,
    constituency,
    defaults,
    dependency,
    documents,
    encoders,
    methods,
    prose,
    scale,
    serving,
    speed,
    tagging,
    training,
    translation,
)

# Each takes a scratch folder and returns Markdown.
SECTIONS = {
    "tagging": tagging.report,
    "chunking": chunking.report_chunks,
    "entities": chunking.report_entities,
    "constituency": constituency.report,
    "speed": speed.report,
    "dependency": dependency.report,
    "serving": serving.report,
    "training": training.report,
    "build": builds.report,
    "prose": prose.report,
    "documents": documents.report,
    "encoder-choices": encoders.report_choices,
    "encoder-runtimes": encoders.report_runtimes,
    "encoder-iterations": encoders.report_iterations,
    "encoder-tasks": encoders.report_tasks,
    "methods": methods.report,
    "default-pos": defaults.report_tags,
    "default-chunk": defaults.report_chunks,
    "default-ner": defaults.report_entities,
    "default-dep": defaults.report_dependencies,
    "default-const": defaults.report_constituents,
    "default-mt": defaults.report_translations,
    "confidence": confidence.report,
    "audit": audit.report,
    "translation": translation.report,
    "cores": scale.report_cores,
    "growth": scale.report_growth,
    "shards": scale.report_shards,
}
PACKAGES = (
    "searncli",
    "liblinear-official",
    "numpy",
    "python-crfsuite",
    "spacy",
    "vowpalwabbit",
    "ufal.udpipe",
)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    processor = names[0] if names else platform.machine()
    return f"One core of {processor}; Python {platform.python_version()}, {versions}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if not os.environ.get("SEARN_CORPORA"):
        parser.error("set SEARN_CORPORA to a folder of the corpora that docs/benchmarks.md lists")
    print(machine())
    with tempfile.TemporaryDirectory(prefix="searn-bench-") as scratch:
        for name in names:
            print(f"\n{SECTIONS[name](Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()

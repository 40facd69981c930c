"""Read the HTML pages that searn writes, as they are or as a browser has built them."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import TreeBuilder

import pytest


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, dict(attributes))
        if tag in ("meta", "input"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def parsed(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def page():
    return parsed(Path("page.html").read_text(encoding="utf-8"))


def texts(node, path):
    return ["".join(each.itertext()) for each in node.iterfind(path)]


def in_browser(path):
    """Return a page as Chromium has built it. Without Chromium the test is skipped, but in CI it fails."""
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("SEARN_REQUIRE_BROWSER") else pytest.skip)("chromium is not on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # it will not start as root with one
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [browser, *flags, f"--user-data-dir={profile}", "--dump-dom", Path(path).resolve().as_uri()]
        done = subprocess.run(command, capture_output=True, check=True, timeout=120)
    return parsed(done.stdout.decode())


def measured(html, expression):
    """Return the value of a JavaScript expression on a copy of a page that is allowed to run it."""
    html = re.sub('<meta http-equiv="Content-Security-Policy".*?>', "", html)
    script = f"<script>document.documentElement.dataset.value = JSON.stringify({expression})</script>"
    Path("measured.html").write_text(html + script, encoding="utf-8")
    return json.loads(in_browser("measured.html").get("data-value"))

"""report.html as headless Chromium lays it out, from a file and with no network."""

import html
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

BINARY = os.environ.get("TILEFUZZ", str(Path(__file__).parents[2] / "build/tilefuzz"))
HOSTILE = "</pre><script>document.title='run'</script><img src=x>" + "w" * 400

# The report allows no script of its own, so a page around it does the measuring.
PROBE = """<!DOCTYPE html><body><iframe src="r/report.html" width="%d" height="800"></iframe>
<script>
document.querySelector("iframe").onload = ({target: {contentWindow: view}}) => {
  const page = view.document, style = view.getComputedStyle.bind(view);
  const all = (selector) => [...page.querySelectorAll(selector)];
  all("details").forEach((details) => details.open = true);
  const size = (e) => Math.min(e.getBoundingClientRect().width, e.getBoundingClientRect().height);
  document.body.textContent = JSON.stringify({
    text: page.body.innerText,
    foreign: all("script, img, link, iframe").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: style(page.body).backgroundColor,
    ink: style(page.body).color,
    statuses: all(".badge").map((badge) => badge.textContent),
    marks: all("figure .wrong").map(size),
    signs: all(".legend .cell").map((cell) => style(cell, "::after").content),
    columns: all(".matrix tr").map((row) => [...row.cells].reduce((n, c) => n + c.colSpan, 0)),
  });
};
</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    step = {"op": "mean", "inputs": [HOSTILE], "args": {"dim": [-1]}, "output": "y"}
    case = {"format": 1, "name": HOSTILE, "tensors": {HOSTILE: {"shape": [70, 3]}}, "steps": [step]}
    issue = {"id": "old", "condition": "op == var", "property": "values", "link": HOSTILE}
    suites = [
        {"name": "drawn", "ops": ["var", "relu"], "where": "steps == 1", "cases": 100},
        {"name": "saved", "corpus": ["case.json"]},
    ]
    files = {
        "case.json": case,
        "known.json": {"format": 1, "issues": [issue]},
        "sweep.json": {"format": 1, "seed": 1, "known": "known.json", "suites": suites},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    faults = "mean-divides-by-padded,variance-divides-by-n"
    run = [BINARY, "run", "sweep.json", "--inject", faults, "--no-shrink", "--out", "r"]
    done = subprocess.run(run, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    return folder


def measure(folder, width, dark):
    probe = folder / "probe.html"
    probe.write_text(PROBE % width)
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",  # It cannot have one as root, or in most containers.
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={folder / 'profile'}",
        f"--blink-settings=preferredColorScheme={0 if dark else 1}",
        "--dump-dom",
        probe.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    return json.loads(html.unescape(re.search(r"<body>(\{.*\})", dom, re.DOTALL)[1]))


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour))) / 3


@pytest.mark.parametrize(("width", "dark"), [(1200, False), (420, True)])
def test_the_page_is_readable(folder, width, dark):
    page = measure(folder, width, dark)
    assert page["overflow"] == 0
    contrast = brightness(page["ink"]) - brightness(page["background"])
    assert (contrast if dark else -contrast) > 150
    assert page["statuses"] == ["new", "known"] * 2  # In the table, and on the findings.
    assert min(page["marks"]) > 1
    assert len(set(page["signs"])) == 6
    assert len(set(page["columns"])) == 1
    assert HOSTILE in page["text"]
    assert page["foreign"] == 0

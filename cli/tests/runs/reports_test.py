"""The three reports of a run, read as a browser, a CI server and a job summary read them."""

import json
import re
import subprocess
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

import pytest

FAULT = ("--inject", "mean-divides-by-padded")
SEARCH = ("--seed", 1, "--cases", 200, "--jobs", 1, "--no-explain")
HOSTILE = "<script>alert(1)</script> \"'`` ``` ]]> --> {{x}} &amp; | [a](javascript:b) \x1b[2J\x00"
SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\x00", "\\x00")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(Path(path).read_bytes().decode())

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, **dict(attrs)})

    def handle_data(self, data):
        self.text += data

    def having(self, name):
        return [e for e in self.elements if name in e.get("class", "").split()]


def junit(folder):
    root = ET.parse(Path(folder, "junit.xml")).getroot()
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for node in [root, *root]:
        for total, tag in totals.items():
            if node is root and total == "skipped":
                assert node.get(total) is None  # Jenkins's xunit schema forbids it there.
            else:
                assert int(node.get(total)) == len(node.findall(f".//{tag}"))
    return root


def findings(folder):
    return json.loads(Path(folder, "summary.json").read_text())["findings"]


def without_times(path):
    """The saved state rounds these."""
    return re.sub(r'time="[\d.]+"|[\d.]+ s\b|[\d.,]+/s', "", Path(path).read_text())


def outside_code(markdown):
    markdown = re.sub(r"(?ms)^(`{3,})\w*\n.*?^\1$", "", markdown)
    return re.sub(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)", "", markdown)


def write_target(body):
    head = "import tilefuzz\nclass T(tilefuzz.Target):\n    ops = {'relu'}\n"
    Path("t.py").write_text(head + body)
    return "--target", "t.py"


def save_sweep_of(case):
    Path("case.json").write_text(json.dumps({"format": 1, **case}))
    suite = {"name": "saved", "corpus": ["case.json"], "shrink": False, "explain": False}
    Path("sweep.json").write_text(json.dumps({"format": 1, "seed": 1, "suites": [suite]}))


def test_a_clean_run_has_a_passing_test_case_for_each_op(tilefuzz):
    tilefuzz("run", *SEARCH, "--op", "relu,mean", "--out", "r")
    root = junit("r")
    assert {case.get("name") for case in root.iter("testcase")} == {"relu", "mean", "completes"}
    assert (root.get("failures"), root.get("errors")) == ("0", "0")
    assert Path("r/report.md").read_text().startswith("# tilefuzz: No findings on model\n")
    assert Page("r/report.html").having("green")


def test_each_new_finding_is_in_every_report(tilefuzz):
    tilefuzz("run", *SEARCH, *FAULT, "--op", "relu,mean", "--out", "r", status=1)
    failing = [c for c in junit("r").iter("testcase") if c.find("failure") is not None]
    assert [case.get("name") for case in failing] == [f["id"] for f in findings("r")]
    page = Page("r/report.html")
    assert len(page.having("finding")) == len(failing)
    for text in [page.text, Path("r/report.md").read_text(), failing[0].find("failure").text]:
        assert f"replay --inject {FAULT[1]} r/{findings('r')[0]['path']}" in text
        assert "elements are wrong" in text


def test_a_failing_saved_case_counts_once_and_is_named(tilefuzz):
    steps = [{"op": "mean", "inputs": ["x"], "output": "y"}]
    save_sweep_of({"name": "narrow", "tensors": {"x": {"shape": [3]}}, "steps": steps})
    tilefuzz("run", "sweep.json", *FAULT, "--out", "r", status=1)
    [failure] = junit("r").iter("failure")
    assert "first at narrow" in failure.text
    assert "Saved case narrow is not as expected" in junit("r").findtext("testsuite/system-out")


def test_a_saved_case_that_cannot_be_checked_is_an_error_and_no_failure(tilefuzz):
    target = write_target(
        "    def call(self, step, inputs):\n"
        "        if inputs[0].ndim == 2: raise tilefuzz.Unsupported('not in this set-up')\n"
        "        return inputs[0].clip(min=0)\n"
    )
    steps = [{"op": "relu", "inputs": ["x"], "output": "y"}]
    cases = [{"format": 1, "tensors": {"x": {"shape": s}}, "steps": steps} for s in ([3], [3, 3])]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    Path("sweep.json").write_text(json.dumps({"format": 1, "corpus": "cases.jsonl"}))
    done = tilefuzz("run", "sweep.json", *target, "--out", "r", status=3)
    assert "the saved case cases-2 could not be checked" in done.stderr
    assert junit("r").get("failures") == "0"
    assert junit("r").find("testsuite/testcase[@name='cases-2']/error") is not None


def test_report_writes_what_the_run_wrote(tilefuzz):
    tilefuzz("run", *SEARCH, *FAULT, "--op", "mean", "--out", "r", status=1)
    tilefuzz("report", "r", "--html", "a", "--junit", "b", "--markdown", "c")
    for copy, original in {"a": "report.html", "b": "junit.xml", "c": "report.md"}.items():
        assert without_times(copy) == without_times(f"r/{original}")
    assert tilefuzz("report", "r").stdout == Path("c").read_text()
    assert "absent" in tilefuzz("report", "absent", status=2).stderr


@pytest.mark.parametrize(
    ("link", "followed"),
    [("https://example.com/1?a=b&c", True), ("javascript:alert(1)", False), ('http://a"b', False)],
)
def test_a_known_finding_does_not_fail_and_only_a_web_link_is_one(tilefuzz, link, followed):
    issue = {"id": "old", "condition": "op == mean", "property": "values", "link": link}
    Path("k.json").write_text(json.dumps({"format": 1, "issues": [issue]}))
    tilefuzz("run", *SEARCH, *FAULT, "--op", "mean", "--known", "k.json", "--out", "r")
    root = junit("r")
    assert root.get("failures") == "0"
    assert link in root.find(".//testcase[@name='old']/skipped").get("message")
    page = Page("r/report.html")
    assert link in page.text
    assert [e["href"] for e in page.elements if "href" in e] == ["#finding-1", *[link] * followed]
    assert (link in outside_code(Path("r/report.md").read_text())) == followed


def test_a_run_that_checked_nothing_is_an_error_and_not_green(tilefuzz):
    target = write_target("    domain = 'rank > 8'\n    def call(self, s, x): raise ValueError()\n")
    tilefuzz("run", *SEARCH, *target, "--properties", "values", "--out", "r", status=3)
    assert "no case was checked" in junit("r").find(".//error").get("message")
    assert Page("r/report.html").having("amber")


def test_the_matrix_tells_passed_failed_and_never_tried_apart(tilefuzz):
    where = ("--where", "layout == tile && steps == 1")
    tilefuzz("run", *SEARCH, *FAULT, *where, "--op", "mean,relu", "--out", "r", status=1)
    cells = [e for e in Page("r/report.html").having("cell") if "title" in e]

    def looks(trait):
        return [e["class"].split()[1] for e in cells if e["title"].startswith(f"{trait}:")]

    assert looks("layout tile") == ["failed", "passed"]
    assert looks("layout row_major") == ["untried", "untried"]
    assert looks("dtype uint8")[0] in {"undefined", "refused"}


def test_the_picture_marks_the_shard_that_was_lost(tilefuzz):
    memory = {"buffer": "l1", "strategy": "height", "grid": [[0, 0, 0, 0]], "shard_shape": [32, 32]}
    x = {"shape": [2, 20, 16], "memory": memory, "data": {"kind": "constant", "value": 3}}
    steps = [{"op": "relu", "inputs": ["x"], "output": "y"}]
    save_sweep_of({"tensors": {"x": x}, "steps": steps})
    tilefuzz("run", "sweep.json", "--inject", "surplus-shards-dropped", "--out", "r", status=1)
    tilefuzz("report", "r", "--html", "again.html")
    page = Page("again.html")
    # 64 padded rows in 224 pixels make 3.5 for each element.
    assert page.having("data")[0]["d"] == "M0 0h56v70h-56zM0 112h56v70h-56z"
    assert page.having("wrong")[0]["d"] == "M0 112h56v70h-56z"
    assert "M0 112h112" in page.having("shards")[0]["d"]
    assert "no core" in page.text


def assert_stays_text(folder):
    page = Page(Path(folder, "report.html"))
    assert SHOWN in page.text
    active = [e for e in page.elements if e["tag"] in {"script", "a", "img", "link"}]
    assert all(e == {"tag": "a", "href": f"#finding-{n}"} for n, e in enumerate(active, 1))
    nodes = list(junit(folder).iter())
    assert any(SHOWN in text for n in nodes for text in [n.text or "", *n.attrib.values()])
    markdown = Path(folder, "report.md").read_bytes().decode()
    assert "alert(1)" in markdown
    assert not re.search(r"<|(?<!\\)[\[\]`]|[\x00-\x08\x1b]", outside_code(markdown))


def test_a_targets_messages_are_escaped(binary):
    target = write_target(
        f"    version = {HOSTILE!r}\n"
        f"    def call(self, s, x): raise ValueError({HOSTILE!r} + '\\n```\\n# \\udcff\\uffff')\n"
    )
    folder = "r<b>\udcff"
    run = [binary, "run", *target, "--seed", "1", "--cases", "5", "--no-shrink", "--no-explain"]
    assert subprocess.run([*run, "--out", folder], capture_output=True, check=False).returncode == 1
    assert_stays_text(folder)


def test_the_names_in_a_case_are_escaped(tilefuzz):
    steps = [{"op": "mean", "inputs": [HOSTILE], "output": HOSTILE + "y"}]
    save_sweep_of({"name": HOSTILE, "tensors": {HOSTILE: {"shape": [3]}}, "steps": steps})
    tilefuzz("run", "sweep.json", *FAULT, "--out", "r", status=1)
    assert_stays_text("r")


def test_the_summary_fits_a_job_however_much_goes_wrong(tilefuzz):
    case = {
        "format": 1,
        "tensors": {"x": {"shape": [1]}},
        "steps": [{"op": "relu", "inputs": ["x"], "output": "y"}],
        "expect": {"outcome": "refused"},
    }
    lines = [json.dumps({**case, "name": f"{i}" + "`|" * 4000}) for i in range(250)]
    Path("cases.jsonl").write_text("\n".join(lines))
    sweep = {"format": 1, "seed": 1, "suites": [{"name": "saved", "corpus": ["cases.jsonl"]}]}
    Path("sweep.json").write_text(json.dumps(sweep))
    tilefuzz("run", "sweep.json", "--out", "r", status=1)
    assert Path("r/report.md").stat().st_size < 2**20
    assert "And 50 more." in Path("r/report.md").read_text()
    assert junit("r").get("failures") == "250"

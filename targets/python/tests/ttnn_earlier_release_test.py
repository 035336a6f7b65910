"""A run says whether its findings are regressions."""

import json

from runs import ROOT, tilefuzz
from ttnn_runs import DRY, INSTALLATION, PYTHON, needs_ttnn

KEEPS_ALL_DIMS = """
import importlib

def import_and_mend(name, *more, import_module=importlib.import_module):
    module = import_module(name, *more)
    if name == "ttnn":
        embedding = module.embedding
        module.embedding = lambda *inputs, **options: module.unsqueeze(
            embedding(*inputs, **options), 0
        )
        importlib.import_module = import_module
    return module

importlib.import_module = import_and_mend
"""


def install_as(cache, release, sitecustomize=""):
    """The tested TTNN under another number."""
    folder = cache / f"tilefuzz/ttnn-{release}"
    metadata = folder / f"ttnn-{release}.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text(f"Name: ttnn\nVersion: {release}\n")
    (folder / "sitecustomize.py").write_text(sitecustomize)
    python = folder / "env/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}:$PYTHONPATH" exec "{PYTHON}" "$@"\n')
    python.chmod(0o755)


@needs_ttnn
def test_earlier_releases_are_tried_until_one_passes(tmp_path, monkeypatch):
    install_as(tmp_path, "0.80.0")
    install_as(tmp_path, "0.79.0", KEEPS_ALL_DIMS)
    install_as(tmp_path, "0.78.0")
    (tmp_path / "tilefuzz" / INSTALLATION.folder.name).symlink_to(INSTALLATION.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    sweep = tmp_path / "sweep.json"
    case = ROOT / "corpus/cases/ttnn/embedding-loses-dims.json"
    sweep.write_text(json.dumps({"format": 2, "corpus": str(case)}))
    process = tilefuzz("run", sweep, *DRY, "--jobs", 1, "--out", tmp_path / "run", "--json")
    [finding] = json.loads(process.stdout)["findings"]
    assert finding["earlier_releases"] == {"0.80.0": "fail", "0.79.0": "pass"}
    issue = tilefuzz("export", tmp_path / "run" / finding["path"], "--markdown").stdout
    assert "it fails on 0.80.0, and passes on 0.79.0" in issue

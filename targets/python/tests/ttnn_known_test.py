"""`--known ttnn` does not hide a second bug in an op that has known ones."""

import os

from runs import fuzz
from ttnn_runs import DRY, needs_ttnn

# Each op gets a new bug that breaks the same property as one of its known bugs does.
PLANTS = """
import importlib, os, signal

def adds_a_dim(ttnn, op, *inputs, **options):
    return ttnn.unsqueeze(op(*inputs, **options), 0)

def ignores_memory_config(ttnn, op, *inputs, memory_config=None, **options):
    return op(*inputs, **options)

def fails(ttnn, op, *inputs, **options):
    raise RuntimeError("bad optional access")

def crashes(ttnn, op, *inputs, **options):
    os.kill(os.getpid(), signal.SIGFPE)

BUGS = {
    "embedding": adds_a_dim, "pad": adds_a_dim, "glu": adds_a_dim,
    "sum": ignores_memory_config, "reshape": ignores_memory_config, "matmul": ignores_memory_config,
    "typecast": fails, "softmax": fails, "concat": crashes, "layer_norm": crashes,
}

def planted(ttnn, op, bug):
    def call(x, *inputs, **options):
        is_hit = len(getattr(x, "shape", x)) in (2, 4)
        return bug(ttnn, op, x, *inputs, **options) if is_hit else op(x, *inputs, **options)
    call.__doc__ = op.__doc__
    return call

def import_and_plant(name, *more, import_module=importlib.import_module):
    module = import_module(name, *more)
    while name == "ttnn" and BUGS:
        op, bug = BUGS.popitem()
        setattr(module, op, planted(module, getattr(module, op), bug))
    return module

importlib.import_module = import_and_plant
"""
PROPERTY_OF_OP = {
    **dict.fromkeys(["embedding", "pad", "glu"], "shape"),
    **dict.fromkeys(["sum", "reshape", "matmul"], "spec"),
    **dict.fromkeys(["typecast", "softmax"], "accepts_valid"),
    **dict.fromkeys(["concat", "layer_norm"], "no_crash"),
}


@needs_ttnn
def test_a_bug_planted_in_each_of_ten_ops_is_new(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(PLANTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    flags = [*DRY, "--known", "ttnn", "--op", ",".join(PROPERTY_OF_OP), "--no-shrink", "--jobs", 1]
    process, summary = fuzz(tmp_path, *flags, cases=1000)
    assert process.returncode == 1, process.stderr
    new = [finding for finding in summary["findings"] if finding["status"] == "new"]
    broken = {(op, finding["property"]) for finding in new for op in finding["ops"]}
    assert set(PROPERTY_OF_OP.items()) <= broken

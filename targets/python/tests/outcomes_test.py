"""Each way in which a Python target can misbehave gets the right outcome, and loses no result."""

import json
import shutil
import subprocess
import sys

import pytest

from runs import BINARY, ROOT, WIDE, fuzz, relu_target, replay, tilefuzz

FAULTS = {
    "wrong shape": ("y = y[..., :-1]", "shape", ""),
    "wrong value": ("y = y + 1", "values", ""),
    "none": ("y = None", "shape", "returned None"),
    "text": ("y = 'done'", "shape", "returned str"),
    "ragged": ("y = [[1], [1, 2]]", "shape", "returned list"),
    "exception": ("raise ValueError('too wide')", "accepts_valid", "ValueError: too wide"),
    "segfault": ("ctypes.string_at(0)", "no_crash", "SIGSEGV"),
    "exit": ("sys.exit(0)", "no_crash", "exited with status 0"),
    "hang": ("time.sleep(600)", "terminates", "timeout"),
}


@pytest.mark.parametrize(("fault", "broken", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_fails_its_own_case_and_no_other(tmp_path, fault, broken, words):
    flags = relu_target(tmp_path, fault)
    timeout = "3s" if broken == "terminates" else "2m"
    process, results = replay(tmp_path, [3, 50, 4], *flags, "--timeout", timeout)
    assert [result["outcome"] for result in results] == ["pass", "fail", "pass"]
    assert results[1]["property"] == broken
    assert words in results[1]["message"]
    assert results[1]["target"] == "relu.py"
    assert process.returncode == 1


def test_a_crash_is_found_shrunk_and_saved_with_its_output(tmp_path):
    flags = relu_target(tmp_path, "print('bad address', file=sys.stderr); os.abort()")
    process, summary = fuzz(tmp_path, *flags, "--jobs", 2)
    assert process.returncode == 1
    assert sum(summary["outcomes"].values()) == 60
    assert summary["outcomes"]["error"] == 0
    (finding,) = summary["findings"]
    assert finding["property"] == "no_crash"
    assert finding["count"] == summary["outcomes"]["fail"]
    saved = (tmp_path / "run" / finding["path"]).read_text()
    assert "bad address" in saved
    assert [tensor["shape"] for tensor in json.loads(saved)["tensors"].values()] == [[41]]


def test_printing_changes_nothing(tmp_path):
    noise = "os.write(1, bytes(range(256)) * 999); print('{\"problem\": 1}', file=sys.stderr)"
    flags = relu_target(tmp_path, noise, when="True", on_import="print('hello')")
    process, results = replay(tmp_path, [3, 50], *flags)
    assert [result["outcome"] for result in results] == ["pass", "pass"]
    assert process.returncode == 0


def test_a_set_up_problem_is_an_error_and_no_finding(tmp_path):
    flags = relu_target(tmp_path, "raise tilefuzz.Unsupported('no such instruction')")
    process, results = replay(tmp_path, [50, 3], *flags)
    assert [result["outcome"] for result in results] == ["error", "pass"]
    assert process.returncode == 3


@pytest.mark.parametrize("method", ["upload", "call", "download"])
def test_no_memory_for_a_tiny_tensor_is_a_finding(tmp_path, method):
    flags = relu_target(tmp_path)
    with open(tmp_path / "relu.py", "a") as target:
        target.write(f"\n    def {method}(self, *_):\n        raise MemoryError\n")
    process, (result,) = replay(tmp_path, [1], *flags)
    assert (result["outcome"], result["property"]) == ("fail", "fits")
    assert process.returncode == 1


ONE_TENSOR_FITS = """
    last = staticmethod(lambda: None)

    def upload(self, values, spec):
        if self.last() is not None:
            raise tilefuzz.OutOfMemory("the last case's tensor is still there", "l1")
        tensor = values.copy()
        self.last = weakref.ref(tensor)
        return tensor
"""


def test_a_case_does_not_inherit_the_memory_of_one_that_raised(tmp_path):
    flags = relu_target(tmp_path, "error = ValueError(); raise error", on_import="import weakref")
    with open(tmp_path / "relu.py", "a") as target:
        target.write(ONE_TENSOR_FITS)
    _, (raised, after) = replay(tmp_path, [50, 3], *flags, "--jobs", 1, "--properties", "fits")
    assert (raised["outcome"], after["outcome"]) == ("refused", "pass")


WEDGE = "(HERE / 'wedged').touch(); os.abort()"


def test_the_reset_command_brings_the_device_back(tmp_path):
    flags = relu_target(tmp_path, WEDGE)
    reset = f"rm '{tmp_path}/wedged'"
    process, results = replay(
        tmp_path, [50, 3, 60, 4], *flags, "--reset-command", reset, "--jobs", 1
    )
    assert [result["outcome"] for result in results] == ["fail", "pass", "fail", "pass"]
    assert process.returncode == 1


def test_a_device_that_times_out_hangs_and_is_reset(tmp_path):
    flags = relu_target(tmp_path, "(HERE / 'wedged').touch(); raise tilefuzz.Hang('timed out')")
    reset = f"rm '{tmp_path}/wedged'"
    _, results = replay(tmp_path, [50, 3], *flags, "--reset-command", reset, "--jobs", 1)
    assert [result["outcome"] for result in results] == ["fail", "pass"]
    assert results[0]["property"] == "terminates"
    assert not (tmp_path / "wedged").exists()


def test_a_device_that_stays_bad_ends_the_run_with_its_results_saved(tmp_path):
    flags = relu_target(tmp_path, WEDGE, when=f"{WIDE} and x.shape[-1] % 8 == 1")
    process, summary = fuzz(tmp_path, *flags, "--jobs", 1, cases=100_000)
    assert "the card is wedged" in process.stderr
    assert 0 < summary["outcomes"]["pass"] < summary["cases"] < 100_000
    (finding,) = summary["findings"]
    assert finding["property"] == "no_crash"
    assert (tmp_path / "run" / finding["path"]).exists()
    assert process.returncode == 1  # A new finding comes before a lost target.


def test_a_device_that_goes_bad_with_no_finding_gives_status_3(tmp_path):
    fault = "(HERE / 'wedged').touch(); raise tilefuzz.Unavailable('link down')"
    process, summary = fuzz(tmp_path, *relu_target(tmp_path, fault), "--jobs", 1, cases=100_000)
    assert "the card is wedged" in process.stderr
    assert summary["findings"] == []
    assert process.returncode == 3


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin/python"


@pytest.mark.parametrize(
    ("on_import", "words"),
    [
        ("import no_such_kernels", "No module named 'no_such_kernels'"),
        ("ctypes.string_at(0)", "died of SIGSEGV while importing"),
        ("(HERE / 'wedged').touch()", "the health check failed: RuntimeError: the card is wedged"),
    ],
)
def test_a_target_that_does_not_start_gives_status_3(tmp_path, on_import, words):
    process = tilefuzz("run", *relu_target(tmp_path, on_import=on_import), cwd=tmp_path)
    assert words in process.stderr
    assert process.returncode == 3


@pytest.mark.parametrize(
    ("target", "words"),
    [("relu.py", "pip install numpy"), ("torch", "pip install torch"), ("ttnn-dry", "setup-ttnn")],
)
def test_a_missing_package_gets_status_3_and_what_to_install(tmp_path, bare_python, target, words):
    relu_target(tmp_path)
    process = tilefuzz("run", "--target", target, "--python", bare_python, cwd=tmp_path)
    assert words in process.stderr
    assert process.returncode == 3


@pytest.mark.parametrize("python", ["/no/such/python", "true"])
def test_a_missing_python_gets_status_3_and_what_to_install(tmp_path, python):
    process = tilefuzz("run", "--target", "torch", "--python", python, cwd=tmp_path)
    assert "Python 3.10 or newer" in process.stderr
    assert process.returncode == 3


@pytest.mark.parametrize("target", ["missing.py", "troch"])
def test_an_unknown_target_is_bad_usage(tmp_path, target):
    process = tilefuzz("run", "--target", target, cwd=tmp_path)
    assert target in process.stderr
    assert process.returncode == 2


def test_a_moved_binary_brings_the_package_and_a_target_imports_its_neighbours(tmp_path):
    (tmp_path / "neighbour.py").write_text("import tilefuzz.ttnn")
    check = f"import neighbour; assert not tilefuzz.__file__.startswith('{ROOT}')"
    flags = relu_target(tmp_path, on_import=check)
    (tmp_path / "bin").mkdir()
    moved = shutil.copy(BINARY, tmp_path / "bin")
    subprocess.run([moved, "run", "--cases", "20", *flags], cwd=tmp_path / "bin", check=True)


def test_the_example_passes(tmp_path):
    flags = ["--target", ROOT / "docs/examples/numpy_target.py", "--python", sys.executable]
    process, summary = fuzz(tmp_path, *flags, cases=1000)
    assert summary["findings"] == []
    assert summary["outcomes"]["pass"] > 500
    assert process.returncode == 0

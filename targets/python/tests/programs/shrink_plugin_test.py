"""`pytest --tilefuzz-shrink`, on tests that fail in real TTNN."""

import re

import pytest

from ttnn_runs import needs_ttnn, needs_ttsim
from user_programs import CONFTEST, run_pytest, write

pytestmark = needs_ttnn

DRY = ["--tilefuzz-target", "ttnn-dry"]
TESTS = """
def test_empty_concat(device):
    ttnn.concat([upload(device, torch.zeros(4, 96, 0), layout=ttnn.ROW_MAJOR_LAYOUT)] * 3, dim=0)

def test_patch_embedding(device):
    x = ttnn.from_torch(torch.randn(1, 224, 224, 3), ttnn.bfloat16, device=device)
    ttnn.conv2d(
        input_tensor=x, weight_tensor=ttnn.from_torch(torch.randn(96, 3, 4, 4), ttnn.bfloat16),
        device=device, in_channels=3, out_channels=96, batch_size=1,
        input_height=224, input_width=224, kernel_size=(4, 4), stride=(4, 4), padding=(0, 0),
        conv_config=ttnn.Conv2dConfig(shard_layout=ttnn.TensorMemoryLayout.HEIGHT_SHARDED),
    )

def test_embedding(device):
    indices = upload(device, torch.randint(100, (2, 4, 48)), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT)
    table = upload(device, torch.randn(100, 64), layout=ttnn.ROW_MAJOR_LAYOUT)
    assert list(ttnn.embedding(indices, table).shape) == [2, 4, 48, 64]

def test_unsupported(device):
    x = ttnn.relu(upload(device, torch.randn(3, 100, 70)))
    ttnn.softmax(ttnn.typecast(x, ttnn.int32), dim=-1)

def test_invalid(device):
    ttnn.matmul(upload(device, torch.randn(32, 64)), upload(device, torch.randn(96, 32)))

def test_own_mistake(device):
    assert list(ttnn.relu(upload(device, torch.randn(32, 64))).shape) == [1]

def test_passes(device):
    with pytest.raises(RuntimeError):
        ttnn.matmul(upload(device, torch.randn(32, 64)), upload(device, torch.randn(96, 32)))
"""
WRONG_VALUE = """
def test_value(device):
    x = torch.rand(3, 40, 70)
    rows = upload(device, x, ttnn.float32, ttnn.ROW_MAJOR_LAYOUT)
    y = ttnn.pad(rows, [(0, 0), (0, 3), (0, 10)], 6)
    assert torch.equal(ttnn.to_torch(y), torch.nn.functional.pad(x, (0, 10, 0, 3), value=6))
"""


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrunk")
    (folder / "conftest.py").write_text(CONFTEST)
    write(folder / "test_model.py", TESTS)
    return folder, run_pytest(folder, "--tilefuzz-shrink", *DRY)


def test_each_failure_gets_a_minimal_test_or_a_reason(shrunk):
    folder, process = shrunk
    assert process.returncode == 1, process.stdout
    assert "FAILED test_model.py::test_empty_concat - died of SIGFPE" in process.stdout
    assert "5 failed, 1 passed" in process.stdout
    assert "is invalid: " in process.stdout
    assert "ttnn-dry computes no values" in process.stdout
    names = {"empty_concat", "patch_embedding", "embedding", "unsupported"}
    assert {x.name for x in folder.glob("*_minimal.py")} == {f"test_{x}_minimal.py" for x in names}


def test_the_minimal_tests_fail_alike_and_their_neighbours_pass(shrunk):
    folder, _ = shrunk
    files = ["test_patch_embedding_minimal.py", "test_embedding_minimal.py"]
    for name in files:
        sizes = re.findall(r"\b\d+\b", (folder / name).read_text().partition("def test_")[2])
        assert not {"224", "96", "48", "100"} & set(sizes)
    # Nothing after the calls can pass where no values are computed.
    for path in folder.glob("*_minimal.py"):
        path.write_text(
            re.sub(r"\n\n    \w+ = ttnn.to_torch", r"\n    return\g<0>", path.read_text())
        )
    process = run_pytest(folder, *DRY, "-s", *files)
    assert "2 failed, 2 passed" in process.stdout
    assert "Block height" in process.stdout
    assert process.stdout.count("the conftest opens the device") == 4
    assert run_pytest(folder, *DRY, "test_empty_concat_minimal.py").returncode == -8


def test_a_hang_ends_the_test_and_the_others_go_on(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    code = """
    import time

    def test_hangs(device):
        ttnn.neg.function = lambda x: time.sleep(1000)
        ttnn.neg(upload(device, torch.randn(32, 64)))

    def test_after():
        pass
    """
    write(tmp_path / "test_hang.py", code)
    process = run_pytest(tmp_path, "--tilefuzz-shrink", *DRY, "--tilefuzz-timeout", 15)
    assert process.returncode == 1
    assert "FAILED test_hang.py::test_hangs - hangs" in process.stdout
    assert "1 passed" in process.stdout
    assert "does not fail on ttnn-dry" in process.stdout


@needs_ttsim()
def test_a_wrong_value_is_shrunk_on_the_simulator(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    write(tmp_path / "test_value.py", WRONG_VALUE)
    process = run_pytest(tmp_path, "--tilefuzz-shrink")
    assert "Shrunk on ttnn-sim" in process.stdout
    again = run_pytest(tmp_path, "--tilefuzz-target", "ttnn-sim", "test_value_minimal.py")
    assert "1 failed, 1 passed" in again.stdout

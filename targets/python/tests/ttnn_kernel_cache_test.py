"""The folder of built kernels stays within its bound, and trimming it holds up no case."""

import os
import shutil
import threading

import pytest

from runs import wait_until
from tilefuzz.ttnn import kernel_cache

KERNEL_BYTES = 1 << 20


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Holds three kernels, of which "2" is the newest."""
    monkeypatch.setenv("TT_METAL_CACHE", str(tmp_path))
    for age in range(3):
        kernel = tmp_path / f"build/kernels/reader/{age}"
        kernel.mkdir(parents=True)
        (kernel / "brisc.elf").write_bytes(os.urandom(KERNEL_BYTES))
        os.utime(kernel, (age, age))
    return tmp_path


def files(folder):
    return sum(len(names) for _, _, names in os.walk(folder))


def test_the_oldest_kernels_go_and_only_beyond_the_bound(cache):
    assert not kernel_cache.trim(4 * KERNEL_BYTES)
    assert files(cache) == 3
    assert kernel_cache.trim(KERNEL_BYTES * 3 // 2)
    assert os.listdir(cache / "build/kernels/reader") == ["2"]
    wait_until(lambda: files(cache) == 1)


def test_a_trim_does_not_wait_for_the_disk(cache, monkeypatch):
    disk_ready = threading.Event()
    delete = shutil.rmtree
    monkeypatch.setattr(shutil, "rmtree", lambda path, **_: disk_ready.wait(60) and delete(path))
    assert kernel_cache.trim(0)
    assert (files(cache / "build"), files(cache)) == (0, 3)
    disk_ready.set()
    wait_until(lambda: files(cache) == 0)


def test_no_thread_starts_when_there_is_nothing_to_delete(cache, monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread started"))
    assert not kernel_cache.trim(4 * KERNEL_BYTES)


def test_trims_on_a_slow_disk_share_one_thread(cache, monkeypatch):
    disk_ready, deleters = threading.Event(), set()
    delete = shutil.rmtree

    def slow_delete(path, **options):
        deleters.add(threading.current_thread())
        disk_ready.wait(60)
        delete(path, **options)

    monkeypatch.setattr(shutil, "rmtree", slow_delete)
    assert kernel_cache.trim(KERNEL_BYTES * 3 // 2)
    wait_until(lambda: deleters)
    assert kernel_cache.trim(0)
    disk_ready.set()
    wait_until(lambda: files(cache) == 0)
    assert len(deleters) == 1

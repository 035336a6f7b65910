"""The folder of built kernels stays within its bound, and trimming it holds up no case."""

import os
import shutil
import threading
import time

import pytest

from runs import wait_until
from tilefuzz.ttnn import kernel_cache
from tilefuzz.ttnn.kernel_cache import KernelCache
from tilefuzz.ttnn.own_folder import OwnFolder

KERNEL_BYTES = 1 << 20


@pytest.fixture
def cache(tmp_path):
    """Holds three kernels that were last used long ago, of which "2" is the newest."""
    for age in range(3):
        kernel = tmp_path / f"shared/tt-metal-cache7/kernels/reader/{age}"
        kernel.mkdir(parents=True)
        (kernel / "brisc.elf").write_bytes(os.urandom(KERNEL_BYTES))
        os.utime(kernel, (age, age))
    return KernelCache(tmp_path / "shared", OwnFolder(tmp_path))


def names(cache):
    return sorted(kernel.name for kernel in cache.kernels())


def programs_on_disk(cache):
    return sum(files.count("brisc.elf") for _, _, files in os.walk(cache.folder.parent))


def test_the_oldest_kernels_go_and_only_beyond_the_bound(cache):
    cache.trim(4 * KERNEL_BYTES)
    assert names(cache) == ["0", "1", "2"]
    cache.trim(KERNEL_BYTES * 3 // 2)
    assert names(cache) == ["2"]
    wait_until(lambda: programs_on_disk(cache) == 1)


def test_a_kernel_that_another_process_may_be_building_stays(cache):
    next(kernel for kernel in cache.kernels() if kernel.name == "0").touch()
    cache.trim(0)
    assert names(cache) == ["0"]


def test_discarding_names_all_kernels_but_those_to_keep(cache):
    assert cache.discard({"reader/1"}) == ["reader/0", "reader/2"]
    assert cache.discard({"reader/1"}) == []
    assert names(cache) == ["1"]
    cache.own.empty_trash(seconds_to_wait=60)
    assert programs_on_disk(cache) == 1


def test_live_processes_get_folders_of_their_own(cache):
    assert OwnFolder(cache.folder.parent).path != cache.own.path


def test_a_cache_is_abandoned_only_if_nothing_has_started_or_trimmed_in_it_for_weeks(cache):
    month_ago = (time.time() - 30 * 24 * 3600,) * 2
    cache.tidy_if_due()
    os.utime(cache.folder, month_ago)
    assert not kernel_cache.is_abandoned(cache.folder)
    os.utime(cache.folder / "last-trim", month_ago)
    assert kernel_cache.is_abandoned(cache.folder)


def test_no_thread_starts_when_there_is_nothing_to_delete(cache, monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread started"))
    cache.trim(4 * KERNEL_BYTES)
    assert programs_on_disk(cache) == 3


def test_trims_do_not_wait_for_a_slow_disk_and_one_thread_deletes_each_kernel_once(
    cache, monkeypatch
):
    disk_ready, deleters = threading.Event(), []
    delete = shutil.rmtree

    def slow_delete(path, **options):
        deleters.append(threading.current_thread())
        disk_ready.wait(60)
        delete(path, **options)

    monkeypatch.setattr(shutil, "rmtree", slow_delete)
    cache.trim(KERNEL_BYTES * 3 // 2)
    wait_until(lambda: deleters)
    cache.trim(0)
    assert (names(cache), programs_on_disk(cache)) == ([], 3)
    disk_ready.set()
    cache.own.empty_trash(seconds_to_wait=60)
    assert (programs_on_disk(cache), len(deleters), len(set(deleters))) == (0, 3, 1)

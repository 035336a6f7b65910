"""Kills a worker whose memory keeps growing within one request, before the machine runs out.

Resident memory is watched, since an rlimit would also count the address space that drivers and
simulators reserve. Only growth within one request counts, so a slow leak blames no call.
"""

import mmap
import os
import signal
from pathlib import Path

#: How the fuzzer knows that such a death is a hang.
MARKER = "one request took over its memory cap"


class MemoryCap:
    """Made before the fork. The worker counts its requests, and the supervisor enforces."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._requests = memoryview(mmap.mmap(-1, 8)).cast("Q")
        self._watched_request = 0
        self._bytes_at_first = 0

    def count_request(self) -> None:
        self._requests[0] += 1

    def enforce(self, worker: int) -> None:
        request = self._requests[0]
        if request == 0:  # Opening the device is not capped.
            return
        _, resident, shared, *_ = map(int, Path(f"/proc/{worker}/statm").read_text().split())
        private_bytes = (resident - shared) * mmap.PAGESIZE
        if request != self._watched_request:
            self._watched_request, self._bytes_at_first = request, private_bytes
        elif private_bytes - self._bytes_at_first > self._most_bytes:
            print(f"{MARKER} of {self._most_bytes >> 20} MiB")
            os.kill(worker, signal.SIGKILL)

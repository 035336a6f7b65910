"""Where TTNN keeps the kernels that it has built, and how that stays within a bound.

TTNN writes each file under a temporary name and then renames it, so processes can share a cache.
A process reads a kernel once, and then needs its files no more.
"""

import os
import time
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from tilefuzz.ttnn.own_folder import OwnFolder

MOST_BYTES = 4 << 30
#: Another process may still be building or reading a kernel that is younger.
SECONDS_SPARED = 15 * 60
_SECONDS_BETWEEN_TRIMS = 5 * 60
_SECONDS_UNTIL_ABANDONED = 14 * 24 * 3600
# Files that have not yet been written to the disk are far quicker to delete.
_SECONDS_BETWEEN_DISCARDS = 20


@dataclass(frozen=True)
class KernelCache:
    folder: Path
    own: OwnFolder
    #: False for the mock device's empty programs.
    is_worth_keeping: bool = True

    def kernels(self) -> list[Path]:
        """Each is kernels/NAME/HASH, in the folder of a build configuration."""
        return list(self.folder.glob("tt-metal-cache*/kernels/*/*"))

    def discard(self, kept: Set[str] = frozenset()) -> list[str]:
        """Deletes the kernels that are not `kept`, and returns their names."""
        discarded: list[str] = []
        for source in list(self.folder.glob("tt-metal-cache*/kernels/*")):
            built = {f"{source.name}/{name}" for name in os.listdir(source)}
            unwanted = [source.parent / name for name in built - kept]
            self.own.move_to_trash(unwanted if built & kept else [source])
            discarded += built - kept
        self.own.empty_trash()
        return sorted(discarded)

    def trim(self, most_bytes: int = MOST_BYTES) -> None:
        """Deletes the kernels that were used longest ago, but no firmware."""
        sizes = {kernel: _bytes_on_disk(kernel) for kernel in self.kernels()}
        for kernel in sorted(sizes, key=_seconds_unused):
            most_bytes -= sizes[kernel]
            if most_bytes < 0 and _seconds_unused(kernel) > SECONDS_SPARED:
                self.own.move_to_trash([kernel])
        self.own.empty_trash()

    def tidy_if_due(self) -> None:
        # The time is in a file, since it is for all processes that share the cache.
        last_trim = self.folder / "last-trim"
        if last_trim.exists() and abs(_seconds_unused(last_trim)) < self.seconds_between_tidying:
            return
        last_trim.touch()
        if self.is_worth_keeping:
            self.trim()
        else:
            self.discard()

    @property
    def seconds_between_tidying(self) -> int:
        return _SECONDS_BETWEEN_TRIMS if self.is_worth_keeping else _SECONDS_BETWEEN_DISCARDS


_in_use: list[KernelCache] = []


def use(cache: KernelCache) -> None:
    """Call before importing TTNN."""
    cache.folder.mkdir(parents=True, exist_ok=True)
    (cache.folder / "last-start").touch()
    if cache.folder != cache.own.path:
        cache.own.move_to_trash(cache.own.path.glob("tt-metal-cache*"))
    os.environ["TT_METAL_CACHE"] = f"{cache.folder}/"
    _in_use[:] = [cache]


def is_abandoned(folder: Path) -> bool:
    """As the cache of a compiler is, some time after it was replaced."""
    used = min(_seconds_unused(path) for path in (folder, *folder.glob("last-*")))
    return used > _SECONDS_UNTIL_ABANDONED


def in_use() -> KernelCache:
    return _in_use[0]


def _seconds_unused(path: Path) -> float:
    """TTNN rewrites a kernel's generated headers whenever it looks the kernel up on the disk."""
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _bytes_on_disk(folder: Path) -> int:
    total = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            try:
                total += 512 * os.lstat(os.path.join(parent, name)).st_blocks
            except FileNotFoundError:  # Another process is building this kernel.
                continue
    return total

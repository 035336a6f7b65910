"""The chips that the mock device and ttsim can be."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from tilefuzz.errors import Unavailable

Grid = tuple[int, int]


@dataclass(frozen=True)
class Architecture:
    name: str
    #: How ttsim's releases name its library.
    abbreviation: str
    pci_id: int
    #: A file in TTNN's tt_metal/soc_descriptors.
    soc_descriptor: str
    l1_bank_bytes: int
    #: The worker grids that its cards have, the usual one first.
    grids: tuple[Grid, ...]

    @property
    def default_chip(self) -> Chip:
        return Chip(self, self.grids[0])


@dataclass(frozen=True)
class Chip:
    architecture: Architecture
    grid: Grid

    def __str__(self) -> str:
        return "{}-{}x{}".format(self.architecture.name, *self.grid)

    def as_options(self) -> dict[str, str]:
        """The options that select this chip in `tilefuzz.ttnn.load`."""
        l1_bank_bytes = str(self.architecture.l1_bank_bytes)
        return {"grid": "{}x{}".format(*self.grid), "l1_bank_bytes": l1_bank_bytes}

    @property
    def card(self) -> Chip:
        """The chip of the smallest card that has all of its cores."""
        for columns, rows in self.architecture.grids:
            if self.grid[0] <= columns and self.grid[1] <= rows:
                return Chip(self.architecture, (columns, rows))
        raise Unavailable(
            f"by the size of its L1 the chip is a {self.architecture.name.title()}, which has at "
            f"most {columns}x{rows} cores, not {self.grid[0]}x{self.grid[1]}"
        )


WORMHOLE = Architecture(
    name="wormhole",
    abbreviation="wh",
    pci_id=0x401E1E52,
    soc_descriptor="wormhole_b0_80_arch.yaml",
    l1_bank_bytes=1464 << 10,
    grids=((8, 8),),
)
BLACKHOLE = Architecture(
    name="blackhole",
    abbreviation="bh",
    pci_id=0xB1401E52,
    soc_descriptor="blackhole_140_arch.yaml",
    l1_bank_bytes=1536 << 10,
    grids=((11, 10), (13, 10)),
)
ARCHITECTURES = (WORMHOLE, BLACKHOLE)

#: Those of `tilefuzz list chips`.
NAMED = {
    "wormhole_n150": Chip(WORMHOLE, (8, 8)),
    "wormhole_n300": Chip(WORMHOLE, (8, 8)),
    "blackhole_p150": Chip(BLACKHOLE, (11, 10)),
    "blackhole_p150_13x10": Chip(BLACKHOLE, (13, 10)),
}


def wanted(options: Mapping[str, str]) -> Chip | None:
    """The chip with the options' grid, of the architecture whose L1 is nearest to theirs."""
    if "grid" not in options:
        return None
    columns, rows = map(int, options["grid"].split("x"))
    l1_bank_bytes = int(options["l1_bank_bytes"])
    architecture = min(ARCHITECTURES, key=lambda each: abs(each.l1_bank_bytes - l1_bank_bytes))
    chip = Chip(architecture, (columns, rows))
    _ = chip.card  # Refuses a grid that is too large.
    return chip

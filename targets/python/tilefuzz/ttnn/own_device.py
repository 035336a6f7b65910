"""Prepares a process for the device that the user's environment chooses: usually a card."""

import os
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import card, kernel_cache, releases
from tilefuzz.ttnn.cardless import chips, environment, mock
from tilefuzz.ttnn.installation import Installation
from tilefuzz.ttnn.kernel_cache import KernelCache
from tilefuzz.ttnn.own_folder import OwnFolder


def attach(installation: Installation) -> None:
    """Call before importing TTNN."""
    if not card.has_stand_in() and not card.is_present():
        raise Unavailable(
            "there is no card in /dev/tenstorrent; install Tenstorrent's driver (tt-kmd), "
            "or use --target ttnn-sim or ttnn-dry"
        )
    _use_cache(installation)


def attach_compiler(installation: Installation, options: Mapping[str, str]) -> None:
    """Likewise, for a process that builds the device's kernels into its cache, but never opens it.

    TTNN files a kernel under all that went into it, so the device finds only those that it would
    have built itself. The mock device's are filed as a card's, but not as a simulator's.
    """
    releases.check(installation.release, on_a_card=False)
    environment.enter_scratch_folder(_use_cache(installation))
    simulator = os.environ.get("TT_METAL_SIMULATOR", "")
    if simulator and not simulator.endswith(".so"):
        raise Unavailable(f"{simulator} is not a library, so it may not run twice")
    if not card.has_stand_in():
        chip = chips.wanted(options) or chips.WORMHOLE.default_chip
        mock.choose_as_device(installation.release, chip)


def _use_cache(installation: Installation) -> OwnFolder:
    # If the user has chosen a kernel cache, ours goes in a subfolder of it.
    place = os.environ.get("TT_METAL_CACHE")
    own = OwnFolder(Path(place, "tilefuzz") if place else installation.kernels / "own")
    # Earlier releases write a kernel's files in place, where another process may be reading them.
    can_share = releases.needs_no_card(installation.release)
    kernel_cache.use(KernelCache(own.path.with_name("shared") if can_share else own.path, own))
    return own

"""The targets that run real TTNN: on whatever device it opens, on a dry one, or on ttsim."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.target import Target
from tilefuzz.ttnn import mock
from tilefuzz.ttnn.releases import Release, installed_release
from tilefuzz.ttnn.rig import attach


def load(name: str, options: Mapping[str, str]) -> type[Target]:
    """Prepares this process for the target `name`, imports TTNN and returns the target's class.

    May restart the program. Opens no device, so the process can be forked afterwards.
    """
    if name not in ("ttnn", "ttnn-dry", "ttnn-sim"):
        raise Unavailable(f'"{name}" is not one of ttnn, ttnn-dry, ttnn-sim')
    ttsim = _ttsim_library(options) if name == "ttnn-sim" else None
    for package in ("ttnn", "torch"):
        if importlib.util.find_spec(package) is None:
            raise Unavailable(
                f"{sys.executable} has no {package}; run `tilefuzz setup-ttnn` for ttnn-dry and "
                "ttnn-sim, or name a Python that has ttnn and torch with --python"
            )
    release = installed_release()
    if name == "ttnn":
        _require_a_device()
        _import_ttnn(release)
        from tilefuzz.ttnn.devices import OwnDevice

        return OwnDevice
    if name == "ttnn-dry" and release.has_mock_device:
        mock.attach(release)
        _import_ttnn(release)
        from tilefuzz.ttnn.devices import MockDevice

        return MockDevice
    attach.attach(ttsim)
    _import_ttnn(release)
    from tilefuzz.ttnn.devices import DryRig, SimulatedRig

    return DryRig if ttsim is None else SimulatedRig


def _ttsim_library(options: Mapping[str, str]) -> Path:
    if "ttsim" not in options:
        raise Unavailable(
            "ttnn-sim needs --ttsim LIBRARY, the Wormhole library from github.com/tenstorrent/ttsim"
        )
    library = Path(options["ttsim"]).absolute()
    if not library.is_file():
        raise Unavailable(f"--ttsim: {library} is not a file")
    return library


def _require_a_device() -> None:
    # Left to find out by itself, 0.59.0 crashes without a word.
    stand_ins = ("TT_METAL_SIMULATOR", "TT_METAL_MOCK_CLUSTER_DESC_PATH")
    if not any(map(os.environ.get, stand_ins)) and not any(Path("/dev/tenstorrent").glob("*")):
        raise Unavailable(
            "there is no card in /dev/tenstorrent; install Tenstorrent's driver (tt-kmd), "
            "or use --target ttnn-dry"
        )


def _import_ttnn(release: Release) -> None:
    if release.needs_metal_home and not os.environ.get("TT_METAL_HOME"):
        raise Unavailable(
            f"TTNN {release.version} needs TT_METAL_HOME; with no card, use --target ttnn-dry"
        )
    os.environ.setdefault("LOGURU_LEVEL", "ERROR")
    # A pool of threads does not survive the fork, and torch only converts dtypes here.
    os.environ["OMP_NUM_THREADS"] = "1"
    try:
        importlib.import_module("torch")
        importlib.import_module("ttnn")
    except (ImportError, OSError, RuntimeError) as error:
        raise Unavailable(f"{sys.executable} cannot import ttnn and torch: {error}") from error

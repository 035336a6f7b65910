"""The targets that run real TTNN: on whatever device it opens, on its mock device, or on ttsim."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Mapping

from tilefuzz.errors import Unavailable
from tilefuzz.target import Target
from tilefuzz.ttnn import own_device, preload, releases
from tilefuzz.ttnn.cardless import attach, mock
from tilefuzz.ttnn.installation import Installation, installed_releases


def load(name: str, options: Mapping[str, str]) -> type[Target]:
    """Prepares this process for the target `name`, imports TTNN and returns the target's class.

    May restart the program. Opens no device, so the process can be forked afterwards. The options:

    - `release`: the one that this Python must have.
    - `grid`, such as "11x10", and `l1_bank_bytes`: the chip of ttnn-dry and ttnn-sim.
    - `ttsim` and `sfpi`: paths to use in place of what was set up.
    - `only_compiles`: the target ttnn opens a stand-in for its device, of that chip.
    """
    if name not in ("ttnn", "ttnn-dry", "ttnn-sim"):
        raise Unavailable(f'"{name}" is not one of ttnn, ttnn-dry, ttnn-sim')
    on_a_card = name == "ttnn"
    if "release" in options:
        require_release(options["release"], on_a_card=on_a_card)
    for package in ("ttnn", "torch"):
        if importlib.util.find_spec(package) is None:
            raise Unavailable(
                f"{sys.executable} has no {package}; run `tilefuzz setup-ttnn` for ttnn-dry and "
                f"ttnn-sim, or name a Python that has ttnn and torch with --python"
                f"{_other_releases_hint()}"
            )
    releases.check(releases.installed(), on_a_card=on_a_card)
    preload.restart_with_heap_checker(*([mock.STAND_IN_LIBRARY] if name == "ttnn-dry" else []))
    installation = Installation(releases.installed())
    if on_a_card:
        if "only_compiles" in options:
            own_device.attach_compiler(installation, options)
        else:
            own_device.attach(installation)
        _import_ttnn()
        from tilefuzz.ttnn.devices import OwnDevice

        return OwnDevice
    device = attach.attach(name, options)
    _import_ttnn()
    from tilefuzz.ttnn.devices import MockDevice, Simulator

    if name == "ttnn-dry":
        return MockDevice
    Simulator.version = f"{installation.release} on {device}"
    return Simulator


def require_release(release: str, *, on_a_card: bool) -> None:
    """Raises Unavailable unless it can work, and is the one that this Python has."""
    releases.check(release, on_a_card=on_a_card)
    found = releases.installed() if importlib.util.find_spec("ttnn") else None
    if found == release:
        return
    if Installation(release).python.exists():
        has = f"TTNN {found}" if found else "no TTNN"
        raise Unavailable(
            f"{sys.executable} has {has}, not {release}; leave out --python or --ttnn"
        )
    raise Unavailable(
        f"TTNN {release} is not set up; run `tilefuzz setup-ttnn --release {release}`"
        f"{_other_releases_hint()}"
    )


def _other_releases_hint() -> str:
    usable = [release for release in installed_releases() if releases.needs_no_card(release)]
    return f"; --ttnn can name {', '.join(usable)}" if usable else ""


def _import_ttnn() -> None:
    os.environ.setdefault("LOGURU_LEVEL", "ERROR")
    # A pool of threads does not survive the fork, and torch only converts dtypes here.
    os.environ["OMP_NUM_THREADS"] = "1"
    try:
        importlib.import_module("torch")
        importlib.import_module("ttnn")
    except (ImportError, OSError, RuntimeError) as error:
        raise Unavailable(f"{sys.executable} cannot import ttnn and torch: {error}") from error

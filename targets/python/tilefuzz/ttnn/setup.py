"""Installs TTNN for use with no card. Needs only the standard library; safe to run again."""

from __future__ import annotations

import argparse
import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

RIG_RELEASE = "0.59.0"
RIG_PACKAGE = f"tt-metalium={RIG_RELEASE}=py310h65a12bd_0"
MOCK_RELEASE = "0.81.1"
# pytest runs the files that `tilefuzz export` writes.
_BESIDE_TTNN = ["pytorch=2.6.*=cpu*", "pytest=8.*"]


def release_folder(release: str) -> Path:
    """Where a release's environment, and all that is built for it, is kept."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache).absolute() / "tilefuzz" / f"ttnn-{release}"


def _create_environment(prefix: Path, conda_packages: list[str], wheels: list[str]) -> None:
    finished = prefix / "tilefuzz-installed"
    wanted = " ".join([*conda_packages, *wheels])
    if finished.exists() and finished.read_text() == wanted:
        return
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        sys.exit("none of micromamba, mamba and conda is on PATH; install one and run this again")
    if not finished.exists():
        shutil.rmtree(prefix, ignore_errors=True)
    action = "install" if finished.exists() else "create"
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = [installer, action, "--yes", "--quiet", "--prefix", str(prefix), *channel]
    subprocess.run([*command, *conda_packages], check=True)
    if wheels:
        pip = [str(prefix / "bin/python"), "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *wheels], check=True)
    finished.write_text(wanted)


def _set_up(release: str) -> Path:
    folder = release_folder(release)
    folder.mkdir(parents=True, exist_ok=True)
    prefix = folder / "env"
    python = prefix / "bin/python"
    with (folder / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if release == RIG_RELEASE:
            _create_environment(prefix, [RIG_PACKAGE, *_BESIDE_TTNN], [])
            package_root = Path(__file__).resolve().parents[2]
            subprocess.run(
                [python, "-B", "-m", "tilefuzz.ttnn.rig.install"], cwd=package_root, check=True
            )
        else:
            packages = ["python=3.10", "pip", "numpy<2", *_BESIDE_TTNN]
            _create_environment(prefix, packages, [f"ttnn=={release}"])
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--newest",
        action="store_true",
        help=f"install ttnn {MOCK_RELEASE} from PyPI, for its mock device, not {RIG_RELEASE}",
    )
    release = MOCK_RELEASE if parser.parse_args().newest else RIG_RELEASE
    try:
        python = _set_up(release)
    except subprocess.CalledProcessError as error:
        sys.exit(f"setting up TTNN {release} failed: {error}")
    print(f"TTNN {release} is ready in {python}", file=sys.stderr)


if __name__ == "__main__":
    main()

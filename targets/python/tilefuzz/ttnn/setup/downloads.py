"""Gets SFPI and ttsim from Tenstorrent's releases."""

import hashlib
import http.client
import lzma
import platform
import re
import tarfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.cardless import sfpi, ttsim
from tilefuzz.ttnn.cardless.chips import Architecture
from tilefuzz.ttnn.setup import progress

GITHUB = "https://github.com"
TTSIM_RELEASE = "1.10.0"
_SECONDS_OF_SILENCE = 30
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class SfpiRelease:
    version: str
    file: str
    sha256: str


def sfpi_wanted_by(environment: Path) -> SfpiRelease:
    """Reads the file in which TTNN's wheel names its compiler."""
    files = environment.glob("lib/python3*/site-packages/ttnn/tt_metal/sfpi-version")
    text = "".join(file.read_text() for file in files)
    values = dict(re.findall(r"^sfpi_(\w+)='([\w.-]+)'$", text, re.MULTILINE))
    system = platform.freedesktop_os_release()
    family = "fedora" if "fedora" in f"{system['ID']} {system.get('ID_LIKE')}" else "debian"
    build = f"{platform.machine()}_{family}"
    version, sha256 = values.get("version"), values.get(f"{build}_txz_hash")
    if not version or not sha256 or values.get("hashtype") != "sha256":
        raise Unavailable(f"the wheel's tt_metal/sfpi-version gives no SHA-256 for {build}")
    return SfpiRelease(version, f"sfpi_{version}_{build}.txz", sha256)


def get_sfpi(host: str, release: SfpiRelease, folder: Path) -> None:
    """Leaves `compiler/` and `include/` in the folder."""
    url = f"{host}/tenstorrent/sfpi/releases/download/{release.version}/{release.file}"
    archive = folder / release.file
    if (sha256 := _download(url, archive)) != release.sha256:
        raise Unavailable(f"{url} has the SHA-256 {sha256}, and TTNN asks for {release.sha256}")
    _unpack(archive, folder)
    archive.unlink()
    for part in list(folder.glob("sfpi/*")):
        part.rename(folder / part.name)
    sfpi.version_of(folder)


def get_ttsim(host: str, architecture: Architecture, library: Path) -> None:
    suffix = "_aarch64" if platform.machine() == "aarch64" else ""
    file = f"libttsim_{architecture.abbreviation}{suffix}.so"
    url = f"{host}/tenstorrent/ttsim/releases/download/v{TTSIM_RELEASE}/{file}"
    _download(url, library)
    if ttsim.architecture_of(library) is not architecture:
        raise Unavailable(f"{url} simulates another chip than {architecture.name.title()}")
    library.with_name(ttsim.VERSION_FILE).write_text(TTSIM_RELEASE)


def _download(url: str, path: Path) -> str:
    """Returns the file's SHA-256."""
    progress.say(f"Downloading {url}")
    digest = hashlib.sha256()
    received = 0
    try:
        with (
            urllib.request.urlopen(url, timeout=_SECONDS_OF_SILENCE) as reply,
            path.open("wb") as file,
        ):
            total = int(reply.headers.get("Content-Length", 0))
            while chunk := reply.read(_CHUNK_BYTES):
                file.write(chunk)
                digest.update(chunk)
                progress.show_bytes(received, received + len(chunk), total)
                received += len(chunk)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Unavailable(f"cannot download {url}: {error}") from None
    if received < total:
        raise Unavailable(f"the download of {url} broke off after {received} of {total} bytes")
    return digest.hexdigest()


def _unpack(archive: Path, folder: Path) -> None:
    # tarfile's own filter is missing from Debian 12's Python.
    folder = folder.resolve()
    try:
        with tarfile.open(archive, "r:xz") as tar:
            for member in tar:
                if not _stays_inside(member, folder):
                    raise Unavailable(f"{archive.name} has the unsafe entry {member.name!r}")
                tar.extract(member, folder, set_attrs=False)
                if member.isfile():
                    (folder / member.name).chmod(member.mode & 0o755 | 0o600)
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise Unavailable(f"{archive.name} cannot be unpacked: {error}") from None


def _stays_inside(member: tarfile.TarInfo, folder: Path) -> bool:
    """Follows the links that are already unpacked."""
    paths = [folder / member.name]
    if member.issym():
        paths.append(paths[0].parent / member.linkname)
    elif member.islnk():
        paths.append(folder / member.linkname)
    elif not member.isfile() and not member.isdir():
        return False
    return all(path.resolve().is_relative_to(folder) for path in paths)

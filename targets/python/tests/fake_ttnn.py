"""Small stand-ins for what `setup-ttnn` installs, and a loopback server that offers them."""

import contextlib
import hashlib
import http.server
import io
import platform
import subprocess
import tarfile
import threading
import zipfile

SFPI_VERSION = "7.0.1"
SFPI_PATHS = [
    f"/tenstorrent/sfpi/releases/download/7.0.1/sfpi_7.0.1_{platform.machine()}_{family}.txz"
    for family in ("debian", "fedora")
]
PCI_IDS = {"wormhole": 0x401E1E52, "blackhole": 0xB1401E52, "unknown": 0xFEED1E52}


def ttsim_path(abbreviation):
    suffix = "_aarch64" if platform.machine() == "aarch64" else ""
    return f"/tenstorrent/ttsim/releases/download/v1.10.0/libttsim_{abbreviation}{suffix}.so"


def wheel(folder, name, version, files=()):
    info = f"{name}-{version}.dist-info"
    contents = {
        f"{name}/__init__.py": "",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
        **dict(files),
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in contents.items():
            archive.writestr(path, text)


def sfpi_version_file(archive):
    """The wheel's tt_metal/sfpi-version, which asks for that archive."""
    sha256 = hashlib.sha256(archive).hexdigest()
    return f"sfpi_version='{SFPI_VERSION}'\nsfpi_hashtype='sha256'\n" + "".join(
        f"sfpi_{platform.machine()}_{family}_txz_hash='{sha256}'\n"
        for family in ("debian", "fedora")
    )


def _compiler(version):
    return f"#!/bin/sh\necho 'riscv-tt-elf-g++ (tenstorrent/sfpi:{version}[1]) 15.1.0'\n"


def sfpi_folder(folder, version=SFPI_VERSION):
    (folder / "include").mkdir(parents=True)
    compiler = folder / "compiler/bin/riscv-tt-elf-g++"
    compiler.parent.mkdir(parents=True)
    compiler.write_text(_compiler(version))
    compiler.chmod(0o755)
    return folder


def entry(name, kind=tarfile.REGTYPE, link=""):
    member = tarfile.TarInfo(name)
    member.type, member.linkname, member.mode = kind, link, 0o755
    return member


def sfpi_archive(*more_entries):
    entries = [
        entry("sfpi/include", tarfile.DIRTYPE),
        entry("sfpi/compiler/bin/g++"),
        entry("sfpi/compiler/bin/c++", tarfile.LNKTYPE, "sfpi/compiler/bin/g++"),
        entry("sfpi/compiler/bin/riscv-tt-elf-g++", tarfile.SYMTYPE, "../bin/c++"),
        *more_entries,
    ]
    script = _compiler(SFPI_VERSION).encode()
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz") as tar:
        for member in entries:
            member.size = len(script) if member.isfile() else 0
            tar.addfile(member, io.BytesIO(script))
    return archive.getvalue()


def library(path, source):
    command = ["g++", "-x", "c++", "-shared", "-fPIC", "-o", path, "-"]
    subprocess.run(command, input=f'extern "C" {{ {source} }}', text=True, check=True)
    return path


def ttsim(folder, architecture):
    """Named as a source build is, whatever its chip."""
    (folder / architecture).mkdir()
    return library(
        folder / architecture / "libttsim.so",
        "void libttsim_init() {}"
        f"unsigned libttsim_pci_config_rd32(int, int) {{ return {PCI_IDS[architecture]}; }}",
    )


class Truncated(bytes):
    """Served with its whole length in the header, but only half of its bytes."""


@contextlib.contextmanager
def server(files):
    """Serves the dict, as it is at each request. Yields its URL, and the paths asked for."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if (body := files.get(self.path)) is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if isinstance(body, Truncated) else body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        thread = threading.Thread(target=listener.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}", requests
        finally:
            listener.shutdown()
            thread.join()

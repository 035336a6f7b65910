"""`tilefuzz record`: runs a command, each of whose Python processes appends its calls to a file."""

import argparse
import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tilefuzz.recording.converter import describe_losses
from tilefuzz.recording.import_hook import around_import_of_ttnn
from tilefuzz.target import Json
from tilefuzz.ttnn.cardless import attach

_SETTINGS = "TILEFUZZ_RECORD"
_BAD_USAGE = 2
_NOTHING_RECORDED = 3


def _append(path: Path, value: object) -> None:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(json.dumps(value), file=file, flush=True)


class _ToFile:
    def __init__(self, out: Path, scratch: Path) -> None:
        self._out, self._scratch = out, scratch

    @contextlib.contextmanager
    def watching(self, function: str, reply: Json) -> Iterator[None]:
        if "is_upload" in reply:
            # If the upload kills the process, `main` finds this file.
            pending = self._scratch / f"upload-{os.getpid()}"
            pending.write_text(json.dumps(reply["case"]))
            try:
                yield
            except Exception:
                _append(self._out, reply["case"])
                raise
            finally:
                pending.unlink(missing_ok=True)
            return
        if "case" in reply:
            _append(self._out, reply["case"])
        if "left_out" in reply or reply.get("changed"):
            _append(self._scratch / "losses", [function, reply | {"case": None}])
        yield


def start_in_this_process() -> None:
    if _SETTINGS not in os.environ:
        return
    settings = json.loads(os.environ[_SETTINGS])

    def record() -> None:
        from tilefuzz.recording import ttnn_calls

        ttnn_calls.record_calls(_ToFile(Path(settings["out"]), Path(settings["scratch"])))

    around_import_of_ttnn(
        lambda: attach.attach_program(settings["target"], settings["chip"]), record
    )


def _run(flags: argparse.Namespace, scratch: Path) -> int:
    here = Path(__file__).parent
    path = [
        str(here / "startup"),
        str(here.parents[1]),
        *filter(None, [os.environ.get("PYTHONPATH")]),
    ]
    settings = {
        "out": str(flags.out.absolute()),
        "scratch": str(scratch),
        "target": flags.target or "ttnn",
        "chip": flags.chip,
    }
    variables = {
        "PYTHONPATH": os.pathsep.join(path),
        "TILEFUZZ": flags.program,
        _SETTINGS: json.dumps(settings),
    }
    with subprocess.Popen(flags.command, env=os.environ | variables) as command:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to the command too.
        signal.signal(signal.SIGTERM, lambda number, _: command.send_signal(number))
        return command.wait()


def main() -> None:
    # `tilefuzz record --help` describes them.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path)
    for flag in ("--program", "--target", "--chip"):
        parser.add_argument(flag)
    parser.add_argument("command", nargs="+")
    flags = parser.parse_args()
    try:
        if shutil.which(flags.command[0]) is None:
            raise OSError(
                f"{flags.command[0]} is not a command; to run a script, put `python` before it"
            )
        flags.out.parent.mkdir(parents=True, exist_ok=True)
        flags.out.write_text("")
    except OSError as error:
        print(f"tilefuzz: {error}", file=sys.stderr)
        sys.exit(_BAD_USAGE)

    with tempfile.TemporaryDirectory(prefix="tilefuzz-record-") as folder:
        scratch = Path(folder)
        (scratch / "losses").touch()
        status = _run(flags, scratch)
        for upload in scratch.glob("upload-*"):
            _append(flags.out, json.loads(upload.read_text()))
        losses = describe_losses(map(json.loads, (scratch / "losses").read_text().splitlines()))
    with flags.out.open() as lines:
        count = sum(1 for _ in lines)
    death = f"; the command died of {signal.Signals(-status).name}" if status < 0 else ""
    print(f"{flags.out}: {count} TTNN calls saved{death}\n{losses}", end="", file=sys.stderr)
    sys.exit(128 - status if status < 0 else status or (0 if count else _NOTHING_RECORDED))

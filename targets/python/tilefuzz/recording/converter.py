"""Has the tilefuzz program turn calls into cases. corpus/import/call_stream.cc reads them."""

import json
import math
import os
import subprocess
from collections import Counter
from collections.abc import Iterable

from tilefuzz import program
from tilefuzz.errors import Unavailable
from tilefuzz.target import Json


class Converter:
    """A forked process must make its own."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        # It has a session of its own so that a program which survives Ctrl-C is still recorded.
        # It ends when its input does.
        self._process = subprocess.Popen(
            [program.path(), "import", "--stream"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def convert(self, call: Json) -> Json:
        """Returns `case` and `changed`, or `left_out`."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        requests.write(json.dumps(call).encode() + b"\n")
        requests.flush()
        reply: Json = json.loads(replies.readline() or "{}")
        if not reply:
            raise Unavailable(f"tilefuzz ended with status {self._process.wait()} on {call['op']}")
        return reply

    def close(self) -> None:
        self._process.communicate()


def number(value: float) -> float | str:
    """As JSON can hold it."""
    return value if math.isfinite(value) else str(value)


def describe_losses(replies: Iterable[tuple[str, Json]]) -> str:
    """Lines on the calls that were left out or changed, from each call's function and reply."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for function, reply in replies:
        if "left_out" in reply:
            counts["left out", function, reply["left_out"]] += 1
        counts.update(("changed", function, how) for how in reply.get("changed", ()))
    return "".join(
        f"  {verb} {count} of {function}: {why}\n"
        for (verb, function, why), count in counts.items()
    )

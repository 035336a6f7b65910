"""`tilefuzz run`, from Python."""

import json
import subprocess
from dataclasses import dataclass

from tilefuzz import program
from tilefuzz.target import Json


@dataclass(frozen=True)
class Run:
    #: The command's exit status.
    status: int
    #: As in the run's summary.json.
    summary: Json

    @property
    def passed(self) -> bool:
        """Nothing new failed, and enough was checked."""
        return self.status == 0


def run(**flags: object) -> Run:
    """Takes the command's flags as keywords, and prints what it prints.

    Raises RuntimeError if the run could not begin.
    """
    words = ["tilefuzz", "run", "--json", *program.flags_of(flags)]
    done = subprocess.run(
        words, executable=program.path(), env=program.environment(), stdout=subprocess.PIPE
    )
    if not done.stdout:
        raise RuntimeError(f"`tilefuzz run` ended with status {done.returncode}; it says why above")
    return Run(done.returncode, json.loads(done.stdout))

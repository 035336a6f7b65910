"""Chooses the target of a pytest session, and keeps tilefuzz off a card that tests may hold."""

import json
import os
import subprocess

from tilefuzz import program
from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import card, releases
from tilefuzz.ttnn.cardless import attach, simulator
from tilefuzz.ttnn.installation import Installation

CARDLESS = ("ttnn-dry", "ttnn-sim")


def _of_project_file() -> str | None:
    done = subprocess.run(
        [program.path(), "list", "settings", "--json"], capture_output=True, text=True
    )
    if done.returncode != 0:
        raise Unavailable(done.stderr.strip())
    return next((x["value"] for x in json.loads(done.stdout) if x["name"] == "target"), None)


def _best_without_card() -> str:
    release = releases.installed() if program.has_package("ttnn") else releases.TESTED
    return "ttnn-sim" if simulator.is_set_up(Installation(release)) else "ttnn-dry"


def why_card_is_taken() -> str | None:
    if card.is_held():
        return "this process has opened the card, and TTNN holds it until the process ends"
    if "PYTEST_XDIST_WORKER" in os.environ and card.is_present():
        return "under pytest-xdist, another worker may open the card"
    return None


def default_for_tests() -> str:
    """Where the tests' own calls run."""
    if card.is_present() or card.has_stand_in():
        return attach.attached_target()  # A worker of xdist inherits that of its controller.
    project = _of_project_file()
    return project if project in CARDLESS else _best_without_card()


def default_for_fuzzing() -> str:
    can_use_card = card.is_present() and why_card_is_taken() is None
    return _of_project_file() or ("ttnn" if can_use_card else _best_without_card())

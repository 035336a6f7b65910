"""Tells the user how far the set-up is."""

import sys

_LINES_IN_A_LOG = 4


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show_bytes(before: int, now: int, total: int) -> None:
    """Rewrites one line on a terminal, and writes a few to a log. A total of 0 is unknown."""
    line = f"  {now / 1e6:.1f} of {total / 1e6:.1f} MB" if total else f"  {now / 1e6:.1f} MB"
    if sys.stderr.isatty():
        print(line, end="\n" if now == total else "\r", file=sys.stderr, flush=True)
    elif total and before * _LINES_IN_A_LOG // total != now * _LINES_IN_A_LOG // total:
        say(line)

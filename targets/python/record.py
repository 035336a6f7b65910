"""What `tilefuzz record` runs, from the folder into which it has unpacked the package."""

import sys

OLDEST_PYTHON = (3, 10)

if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("python3 must be 3.10 or newer, and is " + sys.version.split()[0])
    from tilefuzz.recording import command

    command.main()

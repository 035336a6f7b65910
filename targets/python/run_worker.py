"""What the tilefuzz binary runs, from the temporary folder into which it has unpacked the package.

run_worker.py warden TARGET [NAME=VALUE...] FOLDER
run_worker.py supervisor TARGET [NAME=VALUE...]
"""

import sys

OLDEST_PYTHON = (3, 10)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("this is Python " + sys.version.split()[0])
    role, target, *rest = sys.argv[1:]
    if role == "warden":
        from tilefuzz.worker import warden

        warden.guard(__file__, ["supervisor", target, *rest[:-1]], unpacked=rest[-1])
    else:
        from tilefuzz.worker import supervisor

        supervisor.supervise(target, dict(option.split("=", 1) for option in rest))


if __name__ == "__main__":
    main()

"""What the tilefuzz binary runs, from the temporary folder into which it has unpacked the package.

run_worker.py warden TARGET TTSIM FOLDER
run_worker.py supervisor TARGET TTSIM
"""

import sys

OLDEST_PYTHON = (3, 10)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("this is Python " + sys.version.split()[0])
    role, target, ttsim = sys.argv[1:4]
    if role == "warden":
        from tilefuzz.worker import warden

        warden.guard(__file__, ["supervisor", target, ttsim], unpacked=sys.argv[4])
    else:
        from tilefuzz.worker import supervisor

        supervisor.supervise(target, {"ttsim": ttsim} if ttsim else {})


if __name__ == "__main__":
    main()

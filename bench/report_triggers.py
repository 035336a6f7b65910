"""Says whether `run --op` draws the trigger of each report in corpus/report_triggers.json.

The cases are those that the target would get. None is run, so no bug is looked for.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def generate(binary: str, *words: str) -> str:
    command = [binary, "generate", *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def first_match(binary: str, drawn: Path, cases: int, condition: str) -> str:
    sweep = drawn.with_name("sweep.json")
    sweep.write_text(json.dumps({"format": 2, "corpus": drawn.name, "where": condition}))
    command = [binary, "generate", str(sweep), "--cases", str(cases)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "column" in done.stderr:
        raise SystemExit(done.stderr)
    names = [json.loads(line)["name"] for line in done.stdout.splitlines()]
    return f"case {names[0].rpartition('-')[2]}, and {len(names)} in all" if names else "never"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=str(ROOT / "build/tilefuzz"))
    parser.add_argument("--target", default="ttnn-sim")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--cases", type=int, default=2000)
    options = parser.parse_args()
    triggers = json.loads((ROOT / "corpus/report_triggers.json").read_text())
    del triggers["$comment"]
    flags = ["--target", options.target, "--seed", options.seed, "--cases", str(options.cases)]
    drawn_at_all = 0
    with tempfile.TemporaryDirectory() as folder:
        for report, (op, condition) in triggers.items():
            drawn = Path(folder, f"{op}.jsonl")
            if not drawn.exists():
                drawn.write_text(generate(options.binary, "--op", op, *flags))
            result = first_match(options.binary, drawn, options.cases, condition)
            drawn_at_all += result != "never"
            print(f"{report}  {op:42}{result}", flush=True)
    print(f"{drawn_at_all} of {len(triggers)} triggers are drawn within {options.cases:,} cases")


if __name__ == "__main__":
    main()

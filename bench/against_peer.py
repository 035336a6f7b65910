"""Cases per CPU second, beside the test that a user would write in Python instead.

The peer is a script that takes `--cases N --seed N --write DIR`. It prints its own rates as
{"relu": {"random": 4500}, ...}, and saves the cases that it ran as DIR/<op>.jsonl. Those same cases
are then replayed. The two take turns, so that both meet the same load on the machine.

The peer's clock starts after its imports and a warm-up, while ours includes start-up. So the ratio
grows a little with `--cases`, and nears that of a long run.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import BINARY, cost_of


def run_round(args: argparse.Namespace, seed: int, folder: Path) -> dict[str, tuple[float, float]]:
    """For each op, the peer's rate and ours. Ours includes start-up and reading the cases."""
    flags = ["--cases", str(args.cases), "--seed", str(seed), "--write", str(folder)]
    peer = json.loads(subprocess.check_output([args.python, args.peer, *flags]))
    replay = [args.binary, "replay", "--jobs", 1, "--properties", "shape,values"]
    return {
        op: (rates["random"], args.cases / cost_of(*replay, folder / f"{op}.jsonl").cpu_seconds)
        for op, rates in peer.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the peer's script")
    parser.add_argument("--python", default=sys.executable, help="one that can run the peer")
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--cases", type=int, default=10_000, help="for each op, in each round")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    args = parser.parse_args()

    rounds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, args.rounds + 1):
            for op, rates in run_round(args, seed, Path(folder)).items():
                rounds[op].append(rates)

    print("| Op | Peer | tilefuzz | Ratio |\n|---|---|---|---|")
    ratios = []
    for op, pairs in rounds.items():
        peer, ours = map(statistics.median, zip(*pairs, strict=True))
        ratios.append(ours / peer)
        print(f"| `{op}` | {peer:,.0f} | {ours:,.0f} | {ours / peer:.1f} |")
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.1f} |")


if __name__ == "__main__":
    main()

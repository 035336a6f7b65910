"""The cases of a sweep like tt-metal's, for one op. sweeps/score/baselines.cc has the model's."""

import itertools
import json
import math
import random
import tempfile
from pathlib import Path
from typing import Any

from finding import Case, Judge, Release

SHAPES = [
    *([1, 1, 32, 32], [1, 1, 64, 128], [2, 3, 32, 64], [2, 64, 32], [64, 64], [32, 256], [256]),
    *([1, 7, 7, 96], [1, 14, 14, 32], [1, 32, 32, 3], [1, 12, 9, 9], [1, 197, 64], [2, 50, 32]),
    [1, 1000],
]
DTYPES = ["bfloat16", "bfloat8_b", "float32", "uint32"]
LAYOUTS = ["tile", "row_major"]
PLACEMENTS = ["dram", "l1", "height", "width", "block"]
#: The cross product is gone through this often, each time with other arguments.
ROUNDS = 4
GRID_SIDE = 8
TILE_SIDE = 32

#: A sweep sees a wrong shape, a low PCC, and whatever gives no output.
JUDGE = Judge(
    flags=("--properties", "no_crash,terminates,fits,accepts_valid,shape,memory_safe,values"),
    lowest_pcc=0.999,
)


def memory(shape: list[int], layout: str, placement: str) -> dict[str, Any]:
    """Interleaved, or the smallest shards that put the tensor on the whole grid."""
    if placement in ("dram", "l1"):
        return {"buffer": placement}
    unit = TILE_SIDE if layout == "tile" else 1
    *outer, h, w = [1, 1, *shape]
    rows, columns = math.prod(outer) * math.ceil(h / unit), math.ceil(w / unit)
    cores = GRID_SIDE**2
    down, across = {"height": (cores, 1), "width": (1, cores)}.get(placement, (GRID_SIDE,) * 2)
    return {
        "buffer": "l1",
        "strategy": placement,
        "grid": [[0, 0, GRID_SIDE - 1, GRID_SIDE - 1]],
        "shard_shape": [math.ceil(rows / down) * unit, math.ceil(columns / across) * unit],
    }


def _plain_call(op: str, shape: list[int]) -> str:
    # The generator aims at each dim, but meets `shape == [...]` only by chance.
    dims = [f"shape[{i}] == {size}" for i, size in enumerate(shape)]
    plain = [f"op == {op}", "steps == 1", "!integer", "configs == 0", "!preallocated"]
    return " && ".join([f"rank == {len(shape)}", *dims, *plain])


def _calls_by_shape(release: Release, op: str, seed: int) -> list[list[Case]]:
    """Borrows the fuzzer's arguments and further inputs, for each shape that the op takes."""
    calls: list[Case] = []
    shapes = SHAPES
    while shapes:
        suites = [{"name": str(s), "cases": ROUNDS, "where": _plain_call(op, s)} for s in shapes]
        with tempfile.TemporaryDirectory() as folder:
            sweep = Path(folder, "sweep.json")
            sweep.write_text(json.dumps({"format": 2, "seed": seed, "suites": suites}))
            drawn, complaint = release.generate(str(sweep), "--op", op, "--no-steering")
        if complaint and "no case was drawn" not in complaint:
            raise RuntimeError(complaint)
        # The command stops at the first shape that the op does not take.
        done = len(drawn) // ROUNDS
        calls += drawn[: done * ROUNDS]
        shapes = shapes[done + 1 :]
    return [calls[i : i + ROUNDS] for i in range(0, len(calls), ROUNDS)]


def _held_as(call: Case, dtype: str, layout: str, placement: str) -> Case:
    """With every input held alike, clean padding, default data, and the output left to the op."""
    tensors = {
        name: {
            "shape": tensor["shape"],
            "dtype": tensor["dtype"] if "int" in tensor["dtype"] else dtype,  # Indices stay.
            "layout": layout,
            "memory": memory(tensor["shape"], layout, placement),
        }
        for name, tensor in call["tensors"].items()
    }
    (step,) = call["steps"]
    needed = {"to_memory_config": "memory", "typecast": "dtype"}.get(step["op"])
    dropped = {"memory", "dtype"} - {needed}
    step = {key: value for key, value in step.items() if key not in dropped}
    return {"format": 2, "tensors": tensors, "steps": [step]}


def cases(binary: Path, op: str, seed: int) -> list[Case]:
    """The valid points of the cross product, shuffled. `op` may be one form of an op."""
    # The device model starts at once, but only torch has every op.
    release = Release(binary, ())
    _, lacks_op = release.generate("--op", op, "--cases", "1")
    if lacks_op:
        release = Release(binary, ("--target", "torch"))
    shuffler = random.Random(seed)
    points: list[Case] = []
    for calls in zip(*_calls_by_shape(release, op, seed), strict=True):
        product = list(itertools.product(calls, DTYPES, LAYOUTS, PLACEMENTS))
        shuffler.shuffle(product)
        points += itertools.starmap(_held_as, product)
    return [points[i] | {"name": f"sweep-{i}"} for i in release.meeting("valid", points)]

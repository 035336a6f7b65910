"""Runs the torch half of exported tests, with what `replay --dump` wrote in place of TTNN.

export_on_dumps.py FOLDER, which has NAME.py beside each dump NAME/. Prints a line for each.
"""

import ast
import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import torch

sys.modules["ttnn"] = mock.MagicMock(to_torch=torch.from_numpy)
sys.modules["pytest"] = mock.MagicMock()


def needs_no_device(statement):
    code = ast.unparse(statement).replace("ttnn.to_torch", "")
    return not any(word in code for word in ("ttnn.", "pytest.", "assert_equal", "device."))


def same_bits(made, dumped):
    made = (made.float() if made.is_floating_point() else made).numpy()
    if (made.shape, made.dtype) != (dumped.shape, dumped.dtype):
        return False
    return np.where(np.isnan(dumped), dumped, made).tobytes() == dumped.tobytes() and (
        np.array_equal(np.isnan(made), np.isnan(dumped))
    )


def run(file):
    module = ast.parse(file.read_text())
    test = module.body.pop()
    dumps = {path.stem: np.load(path) for path in file.with_suffix("").glob("*.npy")}
    names = dict(dumps)
    exec(compile(module, file, "exec"), names)
    result = {"case": file.stem, "inputs": 0, "checks": 0}
    for statement in filter(needs_no_device, test.body):
        code = ast.unparse(statement)
        result["checks"] += "assert_" in code
        try:
            exec(code, names)
        except AssertionError as error:
            return {**result, "failed": str(error)}
        except NameError:  # The model stopped before this step.
            break
        tensor = code.partition(" = ")[0].removeprefix("torch_")
        if tensor in dumps and "to_torch" not in code:
            assert same_bits(names[f"torch_{tensor}"], dumps[tensor]), f"{file}: {code}"
            result["inputs"] += 1
    return result


for each in sorted(Path(sys.argv[1]).glob("*.py")):
    print(json.dumps(run(each)))

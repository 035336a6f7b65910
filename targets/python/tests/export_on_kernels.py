"""Runs exported tests with the NumPy kernels of cli/tests/ops/ in place of TTNN.

export_on_kernels.py TEST.py...

Each is named after an op, and is run without and with that op's bug.
"""

import sys
from pathlib import Path
from unittest import mock

import numpy as np
import torch

sys.path.append(str(Path(__file__).parents[3] / "cli/tests/ops"))
import described_kernels


class Tensor:
    def __init__(self, values):
        self.values = np.asarray(values)
        self.shape = self.values.shape


def as_op(kernel):
    def call(*inputs, **arguments):
        tensors = [each for given in inputs for each in np.atleast_1d(given)]
        arguments = {key: getattr(value, "values", value) for key, value in arguments.items()}
        if config := arguments.get("program_config"):
            arguments["program_config"] = vars(config)
        result = kernel(*(tensor.values for tensor in tensors), **arguments)
        return tuple(map(Tensor, result)) if isinstance(result, tuple) else Tensor(result)

    return call


class Blocks:
    def __init__(self, **fields):
        vars(self).update(fields)


sys.modules["pytest"] = mock.MagicMock()
sys.modules["ttnn"] = mock.MagicMock(
    from_torch=lambda x, *_, **__: Tensor(
        (x.float() if x.is_floating_point() else x).numpy().copy()
    ),
    to_torch=lambda tensor: torch.from_numpy(tensor.values.copy()),
    Blocks=Blocks,
    **{name: as_op(kernel) for name, kernel in described_kernels.KERNELS.items()},
)

for path in map(Path, sys.argv[1:]):
    names = {}
    exec(compile(path.read_text(), path, "exec"), names)
    [test] = [value for name, value in names.items() if name.startswith("test_")]
    for bug in (None, path.stem):
        described_kernels.BUG = bug
        try:
            test(mock.MagicMock())
            print(path.stem, bug is not None, "passes")
        except AssertionError:
            print(path.stem, bug is not None, "fails")

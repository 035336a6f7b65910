"""Logs each call of TTNN to the file that TTNN_CALL_LOG names, a line for each case.

It is both a target, for the adapter's calls, and a pytest plugin, for those of exported tests.
"""

import json
import os
import sys

import tilefuzz.ttnn

calls = []


def plain(value):
    from tilefuzz.ttnn import tensors

    ttnn = sys.modules["ttnn"]
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, ttnn.Tensor):
        return tensors.describe(value)
    if isinstance(value, sys.modules["torch"].Tensor):
        return [list(value.shape), "float" if value.is_floating_point() else str(value.dtype)]
    return "device" if isinstance(value, ttnn.MeshDevice) else repr(value)


def recording(name, function):
    def record(*arguments, **keywords):
        given = {key: plain(value) for key, value in keywords.items() if value is not None}
        calls.append([name, plain(arguments), given])
        return function(*arguments, **keywords)

    return record


def record_calls():
    from tilefuzz.ttnn.domain import OPS

    ttnn = sys.modules["ttnn"]
    transfers = ("from_torch", "allocate_tensor_on_device", "to_device", "from_device")
    for name in ("open_device", *transfers, *OPS):
        setattr(ttnn, name, recording(name, getattr(ttnn, name)))


def end_line():
    with open(os.environ["TTNN_CALL_LOG"], "a") as log:
        print(json.dumps(calls), file=log)
    calls.clear()


def pytest_runtest_teardown():
    end_line()


if "ttnn" not in sys.modules:

    class Recorded(tilefuzz.ttnn.load("ttnn-dry", {})):
        def begin_case(self, chip, *, program_cache):
            end_line()
            super().begin_case(chip, program_cache=program_cache)

        def close(self):
            end_line()


record_calls()

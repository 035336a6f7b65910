"""A target that costs next to nothing, so that a benchmark sees only the fuzzer's overhead."""

from typing import Any

import numpy as np

import tilefuzz


class Relu(tilefuzz.Target):
    ops = frozenset({"relu"})

    def call(self, step: dict[str, Any], inputs: list[Any]) -> Any:
        return np.maximum(inputs[0], 0)

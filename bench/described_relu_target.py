"""A NumPy target with relu twice: as the built-in op, and as a described one."""

from typing import Any

import numpy as np

import tilefuzz

tilefuzz.unary("described_relu", lambda x: np.maximum(x, 0))


class Relu(tilefuzz.Target):
    ops = frozenset({"relu", "described_relu"})

    def call(self, step: dict[str, Any], inputs: list[Any]) -> Any:
        return np.maximum(inputs[0], 0)

"""How far TTNN's correct results lie from the exact ones, on Wormhole with default settings."""

from tilefuzz.target import Precision

PRECISION = Precision(
    arithmetic=2.0**-7,
    product=2.0**-4 + 2.0**-6,
    accumulation=2.0**-8,
    float32_movement=2.0**-10,
    approximations={"exp": (0.06, 0.0), "log": (0.0, 0.05), "tanh": (0.0, 0.15)},
)

"""How far TTNN's correct results lie from the exact ones, on Wormhole with default settings.

docs/ttnn.md has the measurements behind each figure.
"""

from tilefuzz.target import Precision

_BFLOAT16_STEP = 2.0**-7

PRECISION = Precision(
    # Intermediates and scalars are cut, not rounded, to bfloat16.
    arithmetic=2 * _BFLOAT16_STEP,
    # Two block floats are multiplied in one pass, of 5 by 7 significant bits.
    product=2.0**-4 + 2.0**-6,
    accumulation=_BFLOAT16_STEP / 2,
    # The matrix unit, which also transposes and untilizes, keeps 10 bits of mantissa.
    float32_movement=2.0**-10,
    approximations={
        # Holds below 12. The error doubles with the input from there on.
        "exp": (0.1, 1e-7),
        "log": (0.0, 0.015),
        "sigmoid": (0.0, 0.008),
        "tanh": (0.0, 0.15),
        "gelu": (0.0, 0.017),
        "silu": (0.0, 0.04),
        "softmax": (0.25, 1e-8),
        # A scalar, a reciprocal count or a reduced float32 row passes through bfloat16.
        **dict.fromkeys(("maximum", "minimum", "sum", "mean", "max", "min"), (_BFLOAT16_STEP, 0.0)),
    },
)

"""The ops that the adapter drives, in the groups that TTNN treats alike."""

UNARY = (
    *("relu", "neg", "abs", "exp", "log", "sqrt", "rsqrt", "reciprocal"),
    *("sigmoid", "tanh", "gelu", "silu"),
)
BINARY = ("add", "subtract", "multiply", "divide", "maximum", "minimum", "gt", "lt", "eq")
REDUCTIONS = ("sum", "mean", "max", "min", "var", "std")
NORMS = ("layer_norm", "rms_norm")
CONVS = ("conv2d", "conv1d")
POOLS = ("max_pool2d", "avg_pool2d")

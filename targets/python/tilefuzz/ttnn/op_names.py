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

#: Those that can be asked for an output dtype.
TAKE_DTYPE = (
    *BINARY,
    *CONVS,
    *POOLS,
    *("typecast", "matmul", "linear", "global_avg_pool2d", "embedding"),
    *("to_layout", "to_memory_config"),
)
#: Those that cannot be asked for an output placement.
TAKE_NO_MEMORY = ("squeeze", "unsqueeze")
#: Those that leave a host input on the host.
STAY_ON_HOST = ("reshape", "pad", "to_layout", "typecast")

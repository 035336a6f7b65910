"""The descriptions of TTNN's ops that come with tilefuzz. Importing this package declares them.

It needs torch, and not TTNN: a binding's function is only copied, and is run where `ttnn` exists.
The binary holds what `python -m tilefuzz.ops` prints, as ops/shipped/descriptions.jsonl.
"""

from tilefuzz.ops import (
    attention,
    backward,
    binary,
    cache,
    complex_numbers,
    creation,
    heads,
    images,
    indexing,
    layout,
    matmul,
    moreh,
    movement,
    normalization,
    reduction,
    unary,
)

FAMILIES = (
    *(attention, backward, binary, cache, complex_numbers, creation, heads, images, indexing),
    *(layout, matmul, moreh, movement, normalization, reduction, unary),
)

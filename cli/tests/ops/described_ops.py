"""Ten described ops of different kinds."""

import numpy as np

import tilefuzz as tf


@tf.op("x: [*s] -> y: [*s]", alpha=tf.Real(0.125, 2), ttnn=tf.Binding(into="output_tensor"))
def elu(x, alpha):
    return np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


tf.binary("hypot", np.hypot)


@tf.op(
    "x: [*a, n@dim, *b] -> values: [*a, k, *b], indices: [*a, k, *b]",
    k=tf.Int(1, "n"),
    largest=tf.Bool(True),
    error=[tf.Exact(), tf.IndexInto("x", gives="values")],
)
def topk(x, k, dim, largest):
    order = np.argsort(-x if largest else x, axis=dim).take(range(k), axis=dim)
    return np.take_along_axis(x, order, dim), order


@tf.op("x: [*a, n@dim, *b] -> y: [*a, n, *b]", error=tf.Sum("n", of="x"))
def cumsum(x, dim=-1):
    return x.cumsum(dim)


@tf.op(
    "x: [*a, n@dim, *b], index: [*a, m@dim, *b] -> y: [*a, m, *b]",
    x=tf.Tensor(dtypes="any"),
    index=tf.Indices("n"),
    error=tf.Exact(),
)
def gather(x, dim, index):
    return np.take_along_axis(x, index, dim)


@tf.op("x: [*a, n@dim, *b] -> y: [*a, 1?keepdim, *b]", keepdim=tf.Bool())
def logsumexp(x, dim, keepdim):
    top = x.max(dim, keepdims=True)
    y = top + np.log(np.exp(x - top).sum(dim, keepdims=True))
    return y if keepdim else y.squeeze(dim)


@tf.op("xs[m]: [*a, h, w] -> y: [*a, m, h, w]", dtypes="same_as_previous", error=tf.Exact())
def stack(xs):
    return np.stack(xs, -3)


@tf.op("x: [*s], update: [*s|1] -> x: [*s]", scale=tf.Choice(1.0, 0.5, -2.0))
def accumulate(x, update, scale):
    x += scale * update
    return x


@tf.op(
    "q: [b, n*g, s, d], k: [b, n, s, d], v: [b, n, s, d], mask?: [b|1, 1, s, s] "
    "-> y: [b, n*g, s, d]",
    is_causal=tf.Bool(True),
    mask=tf.OnlyIf("!is_causal"),
    data=(-2, 2),
    work="2*b*n*g*s*s*d",
    error=tf.Sum("s", of="v") + tf.Smooth("q", "k", "mask"),
)
def attention(q, k, v, mask, is_causal):
    if q.shape[1] % k.shape[1] != 0:
        raise ValueError("the heads of q are not a multiple of those of k")
    k, v = (np.repeat(each, q.shape[1] // k.shape[1], 1) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5
    if mask is not None:
        scores = scores + mask
    if is_causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


@tf.op("a: [*p, m, k], b: [*p, k, n] -> y: [*p, m, n]", work="m*k*n", error=tf.Sum("k", ("a", "b")))
def bmm(a, b):
    return a @ b


tf.config(
    "bmm",
    "program_config",
    "Blocks",
    grid=tf.Grid("gx", "gy"),
    block_k=tf.Divisor("ceil_div(size.k, 32)"),
    per_core_m=tf.Int("ceil_div(size.m, 32*gy)", "ceil_div(size.m, 32)"),
    packed=tf.Bool(),
)

"""The moreh ops, which are TTNN's ops for training."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.backward import gradient_of
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import (
    INT32_TILES,
    ROWS,
    SAME,
    SMALL,
    Family,
    Function,
    Tensor,
)
from tilefuzz.ops.normalization import EPSILON, affine
from tilefuzz.ops.reduction import ALONG

if TYPE_CHECKING:
    import ttnn

MOREH = Family(
    "moreh",
    {"configs": [compute_kernel], "negative_dims": False, "where": "rank >= 2 && rank <= 4"},
)

_REDUCED = "x: [*a, n@dim, *b] -> y: [*a, 1, *b]"
_SUMS = {"keepdim": True, "into": "output"}
_ALONG_SUM = tf.Sum("n", of="x")


MOREH.add("moreh_sum", _REDUCED, torch.sum, error=_ALONG_SUM, **_SUMS)
MOREH.add("moreh_mean", _REDUCED, torch.mean, error=_ALONG_SUM, **_SUMS)
MOREH.add("moreh_norm", _REDUCED, torch.norm, p=tf.Choice(2.0, 1.0, 3.0), data=SMALL, **_SUMS)
MOREH.add(
    "moreh_abs_pow",
    SAME,
    lambda x, p: x.abs() ** p,
    p=tf.Real(0.5, 4),
    data=SMALL,
    into="output",
)
MOREH.add("moreh_cumsum", ALONG, torch.cumsum, error=_ALONG_SUM, into="output", configs=[])
MOREH.add(
    "moreh_cumsum_backward",
    ALONG,
    lambda x, dim: gradient_of(torch.cumsum)(x, x, dim=dim),
    error=_ALONG_SUM,
    configs=[],
)


def _call_spreading(op: str) -> Function:
    def call(grad: Tensor, x: Tensor, **options: Any) -> Tensor:
        return getattr(ttnn, op)(grad, input_grad=ttnn.zeros_like(x), **options)

    return call


for name, function in {"moreh_sum_backward": torch.sum, "moreh_mean_backward": torch.mean}.items():
    MOREH.add(
        name,
        "grad: [*a, 1@dim, *b], x: [*a, n, *b] -> dx: [*a, n, *b]",
        gradient_of(function),
        call=_call_spreading(name),
        keepdim=True,
        data=SMALL,
        memory_config=False,
    )


def _call_norm_backward(grad: Tensor, x: Tensor, **options: Any) -> Tensor:
    y = ttnn.moreh_norm(x, p=options["p"], dim=options["dim"], keepdim=True)
    return ttnn.moreh_norm_backward(x, y, grad, **options)


MOREH.add(
    "moreh_norm_backward",
    "grad: [*a, 1@dim, *b], x: [*a, n, *b] -> dx: [*a, n, *b]",
    gradient_of(torch.norm),
    call=_call_norm_backward,
    p=2.0,
    keepdim=True,
    data=(0.25, 2),
)

_SOFTMAXES: dict[str, tuple[Function, Function]] = {
    "softmax": (
        F.softmax,
        lambda y, grad, dim: y * (grad - (grad * y).sum(dim, keepdim=True)),
    ),
    "softmin": (
        F.softmin,
        lambda y, grad, dim: y * ((grad * y).sum(dim, keepdim=True) - grad),
    ),
    "logsoftmax": (
        F.log_softmax,
        lambda y, grad, dim: grad - y.exp() * grad.sum(dim, keepdim=True),
    ),
}
for name, (forward, backward) in _SOFTMAXES.items():
    MOREH.add(f"moreh_{name}", ALONG, forward, data=SMALL)
    MOREH.add(
        f"moreh_{name}_backward",
        "y: [*a, n@dim, *b], grad: [*a, n, *b] -> dx: [*a, n, *b]",
        backward,
        y=tf.Tensor(data=(-4, 0) if name == "logsoftmax" else (0, 0.25)),
        data=SMALL,
        error=tf.Sum("n", of="grad") + tf.Smooth(),
    )

_PRODUCT = {"error": tf.Sum("k", of=("a", "b")), "work": "m*k*n"}
_OPERANDS = {
    "moreh_matmul": ("[*s, m, k]", "[*s, k, n]", "[*s, m, n]", torch.matmul),
    "moreh_bmm": ("[s, m, k]", "[s, k, n]", "[s, m, n]", torch.bmm),
    "moreh_linear": ("[m, k]", "[n, k]", "[m, n]", F.linear),
}
_GRADIENTS = {
    "moreh_matmul": ("input_a_grad", "input_b_grad"),
    "moreh_bmm": ("input_grad", "mat2_grad"),
    "moreh_linear": ("input_grad", "weight_grad"),
    "moreh_dot": ("input_grad", "other_grad"),
}


def _call_product_backward(op: str) -> Function:
    def call(grad: Tensor, a: Tensor, b: Tensor, **options: Any) -> Tensor:
        results = dict(zip(_GRADIENTS[op], map(ttnn.zeros_like, (a, b)), strict=True))
        if op != "moreh_dot":
            options["are_required_outputs"] = [True, True] + [False] * (op == "moreh_linear")
        return getattr(ttnn, f"{op}_backward")(grad, a, b, **results, **options)[:2]

    return call


for name, (a, b, y, function) in _OPERANDS.items():
    MOREH.add(name, f"a: {a}, b: {b} -> y: {y}", function, into="output", **_PRODUCT)
    MOREH.add(
        f"{name}_backward",
        f"grad: {y}, a: {a}, b: {b} -> da: {a}, db: {b}",
        gradient_of(function),
        call=_call_product_backward(name),
        error=[tf.Sum("n", of=("grad", "b")), tf.Sum("m", of=("grad", "a"))],
        work="2*m*k*n",
        memory_config=False,
    )


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(-1, keepdim=True)


_VECTORS = "a: [1, 1, 1, k], b: [1, 1, 1, k]"
MOREH.add("moreh_dot", f"{_VECTORS} -> y: [1, 1, 1, 1]", _dot, error=_PRODUCT["error"])
MOREH.add(
    "moreh_dot_backward",
    f"grad: [1, 1, 1, 1], {_VECTORS} -> da: [1, 1, 1, k], db: [1, 1, 1, k]",
    gradient_of(_dot),
    call=_call_product_backward("moreh_dot"),
    data=SMALL,
    memory_config=False,
    configs=[],
)


MOREH.add(
    "moreh_layer_norm",
    "x: [*a, h, w], gamma?: [1, w], beta?: [1, w] -> y: [*a, h, w]",
    lambda x, gamma, beta, normalized_dims, eps: affine(
        F.layer_norm(x, x.shape[-1:], eps=eps), gamma, beta
    ),
    returns_list=True,
    normalized_dims=1,
    eps=EPSILON,
    w=tf.Size(4),
    data=SMALL,
)
MOREH.add(
    "moreh_group_norm",
    "x: [n, num_groups*c, h, w] -> y: [n, num_groups*c, h, w]",
    F.group_norm,
    returns_list=True,
    num_groups=tf.Int(1, 32),
    eps=EPSILON,
    w=tf.Size(4),
    data=SMALL,
)


def _call_layer_norm_statistics(x: Tensor, **options: Any) -> Tensor:
    mean, rstd = (ttnn.zeros(list(x.shape)[:-1], x.dtype, x.layout, x.device()) for _ in range(2))
    return ttnn.moreh_layer_norm(x, 1, 1e-5, mean=mean, rstd=rstd, **options)[1:]


MOREH.add(
    "moreh_layer_norm statistics",
    "x: [n, h, w] -> mean: [n, h], rstd: [n, h]",
    lambda x: (x.mean(-1), (x.var(-1, correction=0) + 1e-5).rsqrt()),
    call=_call_layer_norm_statistics,
    w=tf.Size(8),
    data=SMALL,
    memory_config=False,
)


def _call_layer_norm_backward(grad: Tensor, x: Tensor, **options: Any) -> Tensor:
    mean = ttnn.mean(x, -1)
    rstd = ttnn.rsqrt(ttnn.var(x, -1, correction=False) + 1e-5)
    result = ttnn.zeros_like(x)
    return ttnn.moreh_layer_norm_backward(grad, x, mean, rstd, 1, input_grad=result, **options)[0]


MOREH.add(
    "moreh_layer_norm_backward",
    "grad: [n, h, w], x: [n, h, w] -> dx: [n, h, w]",
    gradient_of(lambda x: F.layer_norm(x, x.shape[-1:])),
    call=_call_layer_norm_backward,
    w=tf.Size(8),
    data=SMALL,
    memory_config=False,
)
MOREH.add(
    "moreh_fold",
    "x: [n, c*kh*kw, (h-kh+1)*(w-kw+1)] -> y: [n, c, h, w]",
    F.fold,
    kernel_size=tf.List(kh=tf.Int(1, 3), kw=tf.Int(1, 3)),
    output_size=tf.List(h=tf.Int("kh", 8), w=tf.Int("kw", 40)),
    error=tf.Sum("kh*kw", of="x"),
    formats={"x": ROWS},
    configs=[],
)
MOREH.add(
    "moreh_nll_loss",
    "x: [n, c], target: [n] -> y: [n]",
    lambda x, target, reduction: F.nll_loss(x, target, reduction=reduction),
    call=lambda x, target, **options: ttnn.reshape(
        ttnn.moreh_nll_loss(x, target, **options), target.shape
    ),
    target=tf.Indices("c"),
    reduction="none",
    data=SMALL,
    memory_config=False,
    formats={"target": INT32_TILES},
)


def _call_loss_backward(op: str) -> Function:
    def call(x: Tensor, target: Tensor, grad: Tensor, **options: Any) -> Tensor:
        return getattr(ttnn, op)(target, grad, input_grad_tensor=ttnn.zeros_like(x), **options)

    return call


def _loss_backward(x: Tensor, target: Tensor, grad: Tensor, **_: Any) -> Tensor:
    loss = gradient_of(lambda scores: F.nll_loss(scores, target, reduction="none"))
    return loss(grad.expand(len(x)), x)


for name, (shape, options) in {
    "moreh_nll_loss_backward": ("1", {"reduction_mean": False}),
    "moreh_nll_loss_unreduced_backward": ("n", {}),
}.items():
    MOREH.add(
        name,
        f"x: [n, c], target: [n], grad: [{shape}] -> dx: [n, c]",
        _loss_backward,
        call=_call_loss_backward(name),
        target=tf.Indices("c"),
        grad=tf.Tensor(dtypes="floats"),
        data=SMALL,
        memory_config=False,
        formats={"target": INT32_TILES},
        **options,
    )


def _call_group_norm_backward(grad: Tensor, x: Tensor, num_groups: int, **options: Any) -> Tensor:
    _, mean, rstd = ttnn.moreh_group_norm(x, num_groups, 1e-5, are_required_outputs=[True] * 3)
    options["are_required_outputs"] = [True, False, False]
    return ttnn.moreh_group_norm_backward(grad, x, mean, rstd, num_groups, **options)[0]


MOREH.add(
    "moreh_group_norm_backward",
    "grad: [n, num_groups*c, h, w], x: [n, num_groups*c, h, w] -> dx: [n, num_groups*c, h, w]",
    gradient_of(F.group_norm),
    call=_call_group_norm_backward,
    num_groups=tf.Int(1, 32),
    w=tf.Size(8),
    data=SMALL,
    memory_config=False,
)


def _call_clip(x: Tensor, max_norm: float, **options: Any) -> Tensor:
    ttnn.moreh_clip_grad_norm([x], max_norm, **options)
    return x


MOREH.add(
    "moreh_clip_grad_norm",
    "x: [*s] -> x: [*s]",
    lambda x, max_norm: x * (max_norm / (x.norm() + 1e-6)).clamp(max=1),
    call=_call_clip,
    max_norm=tf.Real(0.5, 64),
    data=SMALL,
    error=tf.Smooth(relative=2**-10),
    memory_config=False,
)

_STEP = {"data": SMALL, "lr": tf.Real(0.0625, 1), "weight_decay": tf.Real(0, 0.5)}


@MOREH.op(
    "moreh_sgd",
    "x: [*s], grad: [*s] -> y: [*s]",
    momentum_initialized=False,
    returns_list=True,
    memory_config=False,
    **_STEP,
)
def sgd(x: Tensor, grad: Tensor, lr: float, weight_decay: float, **_: Any) -> Tensor:
    return x - lr * (grad + weight_decay * x)


def _adam(optimizer: str) -> Function:
    def reference(x: Tensor, grad: Tensor, m: Tensor, v: Tensor, **options: Any) -> Tensor:
        x, m, v = x.clone(), m.clone(), v.clone()
        x.grad = grad
        betas = options.pop("beta1"), options.pop("beta2")
        step = torch.tensor(options.pop("step") - 1.0)
        stepper = getattr(torch.optim, optimizer)([x], betas=betas, foreach=False, **options)
        stepper.state[x] = {"step": step, "exp_avg": m, "exp_avg_sq": v}
        stepper.step()
        return x, m, v

    return reference


def _call_adam(op: str) -> Function:
    return lambda *tensors, **options: getattr(ttnn, op)(*tensors, **options)[:3]


for name, optimizer in {"moreh_adam": "Adam", "moreh_adamw": "AdamW"}.items():
    MOREH.add(
        name,
        "x: [*s], grad: [*s], m: [*s], v: [*s] -> y: [*s], new_m: [*s], new_v: [*s]",
        _adam(optimizer),
        call=_call_adam(name),
        v=tf.Tensor(data=(0.25, 4)),
        beta1=tf.Real(0.5, 0.875),
        beta2=tf.Real(0.5, 0.875),
        step=tf.Int(1, 8),
        **_STEP,
    )

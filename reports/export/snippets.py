"""The functions that an exported test may need. It gets those that it names, in this order."""

import pytest
import torch
import ttnn


@pytest.fixture
def device_params():
    return {"l1_small_size": 32768}


@pytest.fixture
def device(request, device_params):
    """That of tt-metal's conftest.py, where there is one."""
    try:
        return request.getfixturevalue("device")
    except pytest.FixtureLookupError:
        device = ttnn.open_device(device_id=0, **device_params)
    request.addfinalizer(lambda: ttnn.close_device(device))
    device.enable_program_cache()
    return device


def random_bits(shape, seed, stream=0):
    """32 bits for each element, from a counter hash: the same in every release of torch."""

    def mix(x):
        x = (x ^ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        x = (x ^ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        return x ^ x >> 16

    key = mix(mix((seed >> 32) + stream + 1) ^ seed & 0xFFFFFFFF)
    positions = torch.arange(torch.Size(shape).numel())
    return mix(mix(positions) + key & 0xFFFFFFFF).reshape(shape)


def uniform(shape, low, high, seed):
    return low + (high - low) * (random_bits(shape, seed).double() / 2**32)


def normal(shape, seed):
    """A sum of four uniforms, with mean 0 and variance 1."""
    total = sum(random_bits(shape, seed, stream).double() / 2**32 for stream in range(4))
    return (total - 2) * 1.7320508075688772


def with_specials(shape, specials, seed):
    """Uniform in [-4, 4), but one element in eight is one of the eight specials."""
    pick = random_bits(shape, seed, stream=1) % 64
    special = torch.tensor(specials, dtype=torch.float64)[pick % 8]
    return torch.where(pick < 8, special, 8 * (random_bits(shape, seed).double() / 2**32) - 4)


def with_spikes(values, spikes, count, dims, seed):
    """At both ends of each line along `dims`, and at about `count` places between."""
    shape, length = values.shape, 1
    along = torch.zeros(shape, dtype=torch.long)
    for dim in sorted({dim % len(shape) for dim in dims if -len(shape) <= dim < len(shape)}):
        along = along * shape[dim] + torch.arange(shape[dim]).view(-1, *[1] * len(shape[dim + 1 :]))
        length *= shape[dim]
    is_drawn = random_bits(shape, seed, stream=1).double() / 2**32 * length < count
    pick = random_bits(shape, seed, stream=2) % len(spikes)
    spike = torch.tensor(spikes, dtype=torch.float64)[pick]
    return torch.where(is_drawn | (along == 0) | (along == length - 1), spike, values)


def distinct_bfloat16(shape):
    """Counts to 256, goes on through each bfloat16 below 2^40, and starts again."""
    i = torch.arange(torch.Size(shape).numel()).reshape(shape) % 4352
    return torch.where(i < 256, i.bfloat16(), (i + 0x4280).short().view(torch.bfloat16))


def wrap(values, low, high):
    """Cuts toward zero, and wraps into [low, high) as an integer dtype does."""
    if values.is_floating_point():
        values = torch.where(values.abs() < 2.0**63, values, 0).long()
    return (values % (high - low) - low) % (high - low) + low


def block_float(values, magnitude_bits):
    """Rounds as TTNN does: 16 neighbours in a row share the largest of their exponents."""
    rows = torch.atleast_2d(values.float()).flatten(0, -2)
    padded = torch.nn.functional.pad(rows, (0, -rows.shape[1] % 16))
    blocks = padded.reshape(-1, 16)
    bits = blocks.view(torch.int32)
    exponents = bits >> 23 & 0xFF
    shared = exponents.amax(1, keepdim=True)
    significands = torch.where(exponents > 0, bits & 0x7FFFFF | 0x800000, 0)
    aligned = significands >> (shared - exponents).clamp(max=24)
    codes = (aligned.double() / 2 ** (24 - magnitude_bits)).round().clamp(max=2**magnitude_bits - 1)
    stored = codes * (shared - 126 - magnitude_bits).double().exp2()
    stored = torch.where(stored > 2.0**128, torch.nan, stored).float()
    signed = torch.where(codes > 0, stored.copysign(blocks), 0).reshape(padded.shape)
    return signed[:, : rows.shape[1]].reshape(values.shape).contiguous()


def cores(*rectangles):
    """Each is (x0, y0, x1, y1), inclusive."""
    corners = [(ttnn.CoreCoord(x0, y0), ttnn.CoreCoord(x1, y1)) for x0, y0, x1, y1 in rectangles]
    return ttnn.CoreRangeSet([ttnn.CoreRange(start, end) for start, end in corners])


def channels_first(images, shape):
    return images.reshape(shape).movedim(-1, 1).contiguous()


def pixel_rows(images):
    """From [N, C, H, W] to TTNN's [1, 1, N*H*W, C]."""
    return images.movedim(1, -1).flatten(0, -2)[None, None]


def judged_elements(expected, low, high, but=()):
    """Those in [low, high), but for the flat ranges where any result can be right."""
    judged = ((low <= expected) & (expected < high)).flatten()
    for start, end in but:
        judged[start:end] = False
    return judged.reshape(expected.shape)


def assert_each_close(actual, expected, largest, limits, stride=1):
    """Each byte of `limits` is for an element: `largest` * 2^(-byte / 8); fe is 0, and ff any."""
    codes = torch.tensor(list(bytes.fromhex("".join(limits))), dtype=torch.float64)
    allowed = torch.where(codes < 0xFE, largest * (-codes / 8).exp2(), 0)
    errors = (actual - expected).abs().flatten()[::stride]
    wrong = ((codes < 0xFF) & ~(errors <= allowed)).nonzero().flatten() * stride
    assert len(wrong) == 0, f"{len(wrong)} elements are not close, the first at {int(wrong[0])}"


def assert_argmax(indices, values, dim):
    """Any index of a largest element is right."""
    lines = values.reshape(1, -1) if dim is None else torch.atleast_1d(values).movedim(dim, -1)
    picked = lines.gather(-1, indices.long().reshape(*lines.shape[:-1], 1))
    torch.testing.assert_close(picked, lines.amax(-1, keepdim=True), rtol=0, atol=0)


def assert_indices(indices, expected, values, dim):
    """They must select the values that the expected indices do, and none more often."""
    values = torch.atleast_1d(values)
    shape = [*values.shape[:dim], -1, *values.shape[dim + 1 :]]
    indices, expected = indices.long().reshape(shape), expected.long().reshape(shape)
    assert 0 <= indices.min() <= indices.max() < values.shape[dim], "an index is out of range"
    selected = values.gather(dim, indices), values.gather(dim, expected)
    torch.testing.assert_close(*selected, rtol=0, atol=0, equal_nan=True)
    repeats = [(each.sort(dim).values.diff(dim=dim) == 0).any() for each in (indices, expected)]
    assert repeats[0] <= repeats[1], "an index is repeated"


def assert_orientation(tensor, orientation):
    config = tensor.memory_config()
    if config.is_sharded():
        found = (config.shard_spec or config.nd_shard_spec).orientation
        assert found == orientation, "the shards lose the orientation of the input's"


def returned_or(result, *written):
    """An op that writes into tensors need not return them."""
    return result if result is not None else written if len(written) > 1 else written[0]


def assert_equal(actual, expected):
    """A bare assert would make pytest print the tensor, and printing a broken one can crash."""
    assert actual == expected


def assert_valid_spec(tensor):
    __tracebackhide__ = True
    shape, padded, dtype = list(tensor.shape), list(tensor.padded_shape), tensor.dtype
    side = 32 if tensor.layout == ttnn.TILE_LAYOUT else 1
    sizes = zip(reversed(padded), reversed(shape), strict=False)
    assert all(outer >= inner for outer, inner in sizes), "the padded shape is too small"
    assert all(size % side == 0 for size in padded[-2:]), "the padded shape is not whole tiles"
    assert side > 1 or dtype not in (ttnn.bfloat8_b, ttnn.bfloat4_b), "a block float must be tiled"
    config = tensor.memory_config()
    if config.nd_shard_spec is not None:
        assert len(config.nd_shard_spec.shard_shape) <= len(padded), "the shard has the wrong rank"
    if config.shard_spec is not None:
        height, width = config.shard_spec.shape
        assert (height % side, width % side) == (0, 0), "the shard is not whole tiles"
        *rows, columns = padded or [1]
        shards = -(-torch.Size(rows).numel() // height) * -(-columns // width)
        assert shards <= config.shard_spec.num_cores(), "there are more shards than cores"
    if config.is_sharded() and config.buffer_type == ttnn.BufferType.L1:
        last = (config.shard_spec or config.nd_shard_spec).grid.bounding_box().end
        grid = tensor.device().compute_with_storage_grid_size()
        exist = last.x < grid.x and last.y < grid.y
        assert exist, "the shards are on cores that the chip lacks"

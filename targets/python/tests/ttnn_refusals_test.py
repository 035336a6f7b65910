"""How TTNN's exceptions are sorted and shortened. Needs no TTNN."""

import re

import pytest

import tilefuzz
from tilefuzz.ttnn import kernel_cache
from tilefuzz.ttnn.refusals import Refusal, classified, classify


def failed_check(file, info, condition="false"):
    return RuntimeError(
        f"TT_FATAL @ /home/builder/work/{file}:12: {condition}\ninfo:\n{info}\n"
        "backtrace:\n --- /home/user/lib/_ttnn.so(+0x12) [0x7f00]\n --- std::vector::at()\n"
    )


def test_a_validation_message_is_a_refusal_without_backtrace_or_folders():
    error = classify(
        failed_check("ttnn/cpp/matmul_op.cpp", "Takes bfloat16/float32, see /a/b/c.md")
    )
    assert type(error) is Refusal
    assert str(error).splitlines()[0] == "Takes bfloat16/float32, see c.md (matmul_op.cpp)"


def test_a_check_without_a_message_shows_its_condition():
    error = classify(failed_check("ttnn/cpp/layernorm_op.cpp", "Error", "a.layout() == TILE"))
    assert type(error) is Refusal
    message, check = str(error).splitlines()
    assert message == "a.layout() == TILE does not hold (layernorm_op.cpp)"
    assert re.fullmatch(r"TT_FATAL at ttnn/cpp/layernorm_op.cpp:\d+: a.layout\(\) == TILE", check)


@pytest.mark.parametrize(
    "error",
    [
        IndexError("map::at"),
        RuntimeError("bad optional access"),
        ValueError("cannot create std::vector larger than max_size()"),
        MemoryError("std::bad_alloc"),
        RuntimeError("a kernel does not compile: reader.cpp:3:1: error: static assertion failed"),
        failed_check("tt_metal/common/shape.cpp", "Can't convert shape rank"),
        failed_check("tt_metal/impl/buffers/circular_buffer_config.cpp", "Cannot set size to 64"),
        failed_check("ttnn/cpp/conv2d_op_sharded_program_factory.cpp", "Error", "w == block"),
        failed_check("tt_metal/impl/metal2_host_api/work_unit.cpp", "Node 7,7 is out of bounds"),
        failed_check("ttnn/cpp/concat_program_factory.cpp", "Not enough circular buffer for 17"),
        failed_check("ttnn/cpp/pad_op.cpp", "Output size cannot fit input with offset"),
        failed_check("ttnn/cpp/matmul_program_config.cpp", "per_core_M must be greater than 0!"),
    ],
)
def test_what_is_no_validation_is_an_internal_error(error):
    assert type(classify(error)) is tilefuzz.InternalError


@pytest.mark.parametrize(
    ("file", "info"),
    [
        ("tt_metal/impl/metal2_host_api/dfb.cpp", "DFB 'in0' borrows what is not L1-resident"),
        ("ttnn/cpp/fill_pad_program_factory.cpp", "N_slices > 1 not yet supported (got 2)"),
        ("ttnn/cpp/conv2d_op_program_factory_common.cpp", "Unsupported output data type"),
        ("ttnn/cpp/groupnorm_sharded_program_factory.cpp", "H must be divisible by per_core_M"),
        ("ttnn/cpp/sharded_to_interleaved_device_operation.cpp", "Input tensor must be in L1"),
    ],
)
def test_a_rule_for_the_caller_is_a_refusal_wherever_it_is_checked(file, info):
    assert type(classify(failed_check(file, info))) is Refusal


@pytest.mark.parametrize(
    ("info", "memory"),
    [
        ("Out of Memory: Not enough space to allocate 9 B L1 buffer across 64 banks", "l1"),
        ("Out of Memory: Not enough space to allocate 9 B DRAM buffer across 12 banks", "dram"),
        ("Statically allocated circular buffers on 0-0 grow to 9 B which is beyond max L1", "l1"),
        ("Statically allocated circular buffers in program 3 clash with L1 buffers on 0-0", "l1"),
        ("ttnn.pad: padded row of 9 B does not fit in the per-core L1 budget (8 B)", "l1"),
        ("ttnn.concat: required DFB entry size (9 B) exceeds per-core L1 capacity (8 B)", "l1"),
        ("DRAM Auto slice could not find valid slice configuration.", "l1"),
    ],
)
def test_a_lack_of_memory_names_the_memory(info, memory):
    error = classify(failed_check("tt_metal/impl/program/program.cpp", info))
    assert (type(error), error.memory) == (tilefuzz.OutOfMemory, memory)


@pytest.mark.parametrize(
    "info",
    [
        "Kernel file ttnn/cpp/reader.cpp doesn't exist!",
        "Out of Memory: Not enough space to allocate 9 B L1_SMALL buffer across 64 banks",
    ],
)
def test_what_our_set_up_lacks_does_not_blame_the_op(info):
    error = classify(failed_check("tt_metal/impl/kernels/kernel.cpp", info))
    assert type(error) is tilefuzz.Unsupported


@pytest.mark.parametrize(
    "info",
    [
        "TIMEOUT: device timeout in fetch queue wait, potential hang detected",
        "Device 0: Timeout (5000 ms) waiting for physical cores to finish: (x=1,y=2).",
    ],
)
def test_a_device_timeout_is_a_hang(info):
    with pytest.raises(tilefuzz.Hang), classified(), classified():
        raise failed_check("tt_metal/impl/dispatch/system_memory_manager.cpp", info)


def test_a_call_that_fits_no_binding_is_our_mistake():
    with pytest.raises(tilefuzz.Unsupported, match="adapter does not fit"), classified():
        raise TypeError("__call__(): incompatible function arguments")


def test_the_same_exception_blames_ttnn_only_if_it_was_raised_outside_the_adapter():
    with pytest.raises(tilefuzz.InternalError), classified():
        raise AttributeError("no shard spec")
    with pytest.raises(tilefuzz.Unsupported, match="AttributeError"), classified():
        kernel_cache.use(None)

"""Framed messages on a socket: two lengths, a JSON object, and a tensor's raw bytes."""

import json
import operator
import socket
import struct
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

from tilefuzz.target import Json

PROTOCOL_VERSION = 1
CONTROL_DESCRIPTOR = 3

_HEADER = struct.Struct("<QQ")


def _plain(value: object) -> object:
    """Lets a target use NumPy's numbers, and any kind of sequence or mapping."""
    if isinstance(value, Integral):
        return operator.index(value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)


def frame(message: Json, data: bytes = b"") -> bytes:
    text = _ENCODER.encode(message).encode(errors="replace")
    return b"".join((_HEADER.pack(len(text), len(data)), text, data))


def receive(connection: socket.socket) -> tuple[Json, bytearray]:
    """Raises EOFError once the fuzzer has closed its end."""
    text_bytes, data_bytes = _HEADER.unpack(_read(connection, _HEADER.size))
    return json.loads(_read(connection, text_bytes).decode()), _read(connection, data_bytes)


def _read(connection: socket.socket, size: int) -> bytearray:
    buffer = bytearray(size)
    rest = memoryview(buffer)
    while rest:
        received = connection.recv_into(rest)
        if received == 0:
            raise EOFError
        rest = rest[received:]
    return buffer


def adopt(descriptor: int) -> socket.socket:
    """The socket blocks, whatever default timeout the target has set."""
    connection = socket.socket(fileno=descriptor)
    connection.setblocking(True)
    return connection

"""Write a fuzzing target in Python: subclass `Target` and pass the file to `tilefuzz --target`."""

from tilefuzz.errors import Hang, InternalError, OutOfMemory, Unavailable, Unsupported
from tilefuzz.target import Precision, Target

__all__ = [
    "Hang",
    "InternalError",
    "OutOfMemory",
    "Precision",
    "Target",
    "Unavailable",
    "Unsupported",
]

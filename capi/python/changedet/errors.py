"""The one exception that changedet raises."""

import enum


class Status(enum.IntEnum):
    """The C ABI's status codes."""

    INVALID_ARGUMENT = 1
    BAD_INPUT = 2
    NOT_A_MAP = 3
    DAMAGED_MAP = 4
    NEWER_FORMAT = 5
    ALREADY_EXISTS = 6
    BUSY = 7
    MISMATCH = 8
    UNSUPPORTED = 9
    IO = 10
    OUT_OF_MEMORY = 11
    INTERNAL = 12


class Error(Exception):
    """A failure, with its kind in `status`."""

    def __init__(self, message: str, status: Status = Status.INVALID_ARGUMENT) -> None:
        super().__init__(message)
        self.status = status

"""The exceptions, and the exit status that each stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Run


class Error(Exception):
    """`message` says what went wrong, and `help` what to do. `status` is the program's exit status, if it ran.

    If `run` had measured anything by then, `result` holds that.
    """

    def __init__(self, message: str, help: str = "", status: int | None = None) -> None:
        super().__init__(message, help, status)
        self.message = message
        self.help = help
        self.status = status
        self.result: Run | None = None

    def __str__(self) -> str:
        return f"{self.message}\nhelp: {self.help}" if self.help else self.message


class CheckFailed(Error):
    """A run found something that `fail_on` lists."""


class BadInput(Error, ValueError):
    """An argument or an input file is bad."""


class DeviceUnusable(Error):
    """A device or a benchmark cannot be used."""


class WriteFailed(Error):
    """The results could not be written."""


class OutOfMemory(Error, MemoryError):
    """The program ran out of memory."""


class CannotMeasure(Error):
    """The callable's work is out of the timer's sight, so any time would be wrong."""


_BY_STATUS = {1: CheckFailed, 2: BadInput, 3: DeviceUnusable, 4: WriteFailed, 71: OutOfMemory}


def error_of(status: int, printed: str, complaints: str) -> Error:
    """The exception for a program that ended with this status, standard output and standard error."""

    def lines_after(label: str) -> str:
        return "\n".join(line.removeprefix(label) for line in complaints.splitlines() if line.startswith(label))

    ending = f"truepeak was ended by signal {-status}" if status < 0 else f"truepeak exited with status {status}"
    # What a check has found is in its report, and is no error of the program's.
    message = lines_after("error: ") or f"{ending}\n{complaints}{printed}".strip()
    return _BY_STATUS.get(status, Error)(message, lines_after("help: "), status)

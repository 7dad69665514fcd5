"""Why an NVIDIA GPU does not reach the speed on its data sheet.

Each function runs the program `truepeak` and reads its answer. Keyword arguments are that program's flags.
"""

from ._commands import explain, predict, run, spec
from ._errors import BadInput, CannotMeasure, CheckFailed, DeviceUnusable, Error, OutOfMemory, WriteFailed
from ._installation import version as _version
from ._ledger import Candidate, Ledger, Step
from ._measure import Measurement, measure
from ._profile import Fix, Operation, Profile, ProfiledDevice
from ._recording import Recording, profile
from ._results import Device, Explanation, Figure, Forecast, Peak, Prediction, Result, Run, Spec

__version__: str = _version()

__all__ = [
    "BadInput",
    "Candidate",
    "CannotMeasure",
    "CheckFailed",
    "Device",
    "DeviceUnusable",
    "Error",
    "Explanation",
    "Figure",
    "Fix",
    "Forecast",
    "Ledger",
    "Measurement",
    "Operation",
    "OutOfMemory",
    "Peak",
    "Prediction",
    "Profile",
    "ProfiledDevice",
    "Recording",
    "Result",
    "Run",
    "Spec",
    "Step",
    "WriteFailed",
    "explain",
    "measure",
    "predict",
    "profile",
    "run",
    "spec",
]

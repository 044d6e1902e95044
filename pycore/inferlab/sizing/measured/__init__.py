"""The `measured` basis: a physical cost of a step, with constants fitted to published runs.

`constants` names them, `costs` adds up a step, `exchange` times the links, and `accuracy` says
how far to trust the result. `tooling/fit_speed.py` writes `fitted.json`, which holds the values
and the cross-validated errors, and no measurement.
"""

from inferlab.sizing.measured.accuracy import ErrorBand, error_band, outside_measured
from inferlab.sizing.measured.constants import Constants, fitted_constants
from inferlab.sizing.measured.costs import MeasuredCosts

__all__ = [
    "Constants",
    "ErrorBand",
    "MeasuredCosts",
    "error_band",
    "fitted_constants",
    "outside_measured",
]

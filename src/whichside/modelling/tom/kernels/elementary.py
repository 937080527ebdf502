"""exp and log in plain arithmetic, to the last digit or two.

The library's take one number at a time. A loop around these compiles to vector code.
"""

import math

import numpy as np

from whichside.modelling.tom.kernels.compiling import inline

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first multiplies exactly
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in a float's last bits
_EXPONENT_BIAS, _FRACTION_BITS = 1023, 52
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_EXP_REACH = 700.0  # a float holds little more
_EXP = tuple(1 / math.factorial(power) for power in range(14))
_ATANH = (*(1 / power for power in range(1, 22, 2)), 0.0, 0.0, 0.0)


@inline
def _series(c: tuple[float, ...], x: float) -> float:
    """A polynomial of 14 coefficients, grouped so that its parts need not wait for each other."""
    x2 = x * x
    x4 = x2 * x2
    low = c[2] + c[3] * x + (c[4] + c[5] * x) * x2
    middle = c[6] + c[7] * x + (c[8] + c[9] * x) * x2
    high = c[10] + c[11] * x + (c[12] + c[13] * x) * x2
    return c[0] + (c[1] * x + (low + (middle + high * x4) * x4) * x2)


@inline
def within(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value


@inline
def exp(x: float) -> float:
    """2**k × exp(r), where r is small."""
    x = within(x, -_EXP_REACH, _EXP_REACH)
    rounded = np.float64(x * (1 / math.log(2)) + _ROUNDER)
    k = rounded - _ROUNDER
    power = np.int64((rounded.view(np.int64) + _EXPONENT_BIAS) << _FRACTION_BITS).view(np.float64)
    return _series(_EXP, x - k * _LN2_HIGH - k * _LN2_LOW) * power


@inline
def log(x: float) -> float:
    """k × ln 2 + ln m, where m is near 1. For 0 and infinity it gives about ∓709."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF_BITS) >> _FRACTION_BITS
    m = np.int64(bits - (k << _FRACTION_BITS)).view(np.float64)
    ratio = (m - 1.0) / (m + 1.0)
    return np.int32(k) * math.log(2) + 2.0 * ratio * _series(_ATANH, ratio * ratio)

"""Elementary functions as plain arithmetic, accurate to 1e-13.

The models use these in place of the `math` module's, for two reasons. The compiler can't vectorise
a loop that calls the C library. And that library's last digit differs between platforms, which is
enough to send a chaotic model down another path. To get a sine, an arctangent or an exponential,
we shrink the argument, sum a Taylor series, and scale the answer back.
"""

import math

import numpy as np

from gemergence.jit import kernel

# The compiler copies a function with this decorator into its caller, whose loop it can then
# vectorise.
arithmetic = kernel(error_model="numpy", forceinline=True)

# Taylor coefficients, highest power first. The series of sin(x) / x, cos(x) and atan(x) / x have
# only even powers, so those three are polynomials in x².
_SIN = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9)))
_COS = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(10)))
_ATAN = tuple((-1) ** k / (2 * k + 1) for k in reversed(range(9)))
_EXP = tuple(1 / math.factorial(k) for k in reversed(range(13)))


@arithmetic
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for k in range(1, len(coefficients)):
        total = total * x + coefficients[k]
    return total


@arithmetic
def clip(x: float, limit: float) -> float:
    """`x`, held within plus or minus `limit`."""
    return min(max(x, -limit), limit)


@arithmetic
def wrap(x: float, period: float) -> float:
    """The shortest way round a circle: the equivalent of `x` within half a period of 0."""
    return x - period * np.rint(x * (1 / period))


@arithmetic
def cos_sin(angle: float) -> tuple[float, float]:
    """The cosine and sine of an angle from -pi to pi."""
    half = angle / 2
    cos, sin = _polynomial(_COS, half * half), half * _polynomial(_SIN, half * half)
    return cos * cos - sin * sin, 2 * sin * cos


@arithmetic
def atan2(y: float, x: float) -> float:
    """The direction of (x, y), from -pi to pi; 0 at the origin."""
    along = abs(x) + 1e-150  # The tiny addition avoids 0 / 0 at the origin.
    for _ in range(3):
        along += math.sqrt(along * along + y * y)  # This halves the angle of (along, y).
    tangent = y / along
    angle = 8 * tangent * _polynomial(_ATAN, tangent * tangent)
    return math.copysign(math.pi, y) - angle if x < 0 else angle


@arithmetic
def logistic(x: float) -> float:
    """1 / (1 + exp(-x))."""
    exponential = _polynomial(_EXP, clip(x, 36.0) / -32)
    for _ in range(5):
        exponential *= exponential  # Five squarings undo the division by 32.
    return 1 / (1 + exponential)

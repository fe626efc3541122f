"""How arrays lie in memory. This changes the speed of training, and none of its maths.

A network stores its weights and activations column by column (NumPy's order "F"), so that each
unit's numbers lie together. Its matrix products are quickest that way, above all on two threads.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from .arguments import Array

CACHE_LINE = 64  # bytes that a processor fetches at once


def aligned_zeros(size: int, dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that reading a few of them seldom needs two lines."""
    roomy = np.zeros(size + CACHE_LINE, dtype)
    start = -roomy.ctypes.data % CACHE_LINE // roomy.itemsize
    return roomy[start : start + size]


def unpack(flat: Array, sizes: Sequence[int]) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """Views of `flat` as the weights and the biases of each layer."""
    weights, biases = [], []
    for fan_in, fan_out in pairwise(sizes):
        W, b, flat = np.split(flat, [fan_in * fan_out, (fan_in + 1) * fan_out])
        weights.append(W.reshape(fan_in, fan_out, order="F"))
        biases.append(b)
    return tuple(weights), tuple(biases)

"""Three kinds of dropout. Each multiplies by a random array, so they share a backward pass."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import MT19937, Generator

from .arguments import Array, require_keep_prob


def sample_mask(shape: int | tuple[int, ...], keep_prob: float, rng: Generator) -> Array:
    """Toss one coin per entry: True (keep) with chance `keep_prob`."""
    require_keep_prob(keep_prob)
    if isinstance(rng.bit_generator, MT19937):  # an old generator with 32-bit words
        return rng.random(shape) < keep_prob
    # The same toss, much faster: cut each random 64-bit word into many draws.
    size = prod(shape) if isinstance(shape, tuple) else shape
    words = rng.bit_generator.random_raw
    if keep_prob == 0.5:  # a fair coin takes one bit
        keep = np.unpackbits(words(size // 64 + 1).view(np.uint8)).view(bool)
    else:
        keep = words(size // 4 + 1).view(np.uint16) < round(keep_prob * 2**16)
    return keep[:size].reshape(shape, order="F")  # by columns, like a network's activations


def dropout_forward(
    a: Array, keep_prob: float, rng: Generator, training: bool = True
) -> tuple[Array, Array | None]:
    """Inverted dropout: scale up in training, do nothing at test time."""
    require_keep_prob(keep_prob)
    if not training:
        return a, None
    mask = sample_mask(a.shape, keep_prob, rng).astype(np.promote_types(a.dtype, "f"))
    mask *= 1 / keep_prob  # each entry is now 0 or 1 / keep_prob
    return a * mask, mask


def dropout_backward(grad_out: Array, mask: Array, keep_prob: float) -> Array:
    """Multiply by what the forward pass multiplied by: `mask` holds the scale too."""
    return grad_out * mask


def relu_dropout_slope(z: Array, keep_prob: float, rng: Generator) -> Array:
    """What a ReLU and then inverted dropout multiply `z` by, and its gradient on the way back."""
    passes = sample_mask(z.shape, keep_prob, rng)
    passes &= z > 0
    slope = passes.astype(z.dtype)
    slope *= 1 / keep_prob
    return slope


def classic_forward(
    a: Array, keep_prob: float, rng: Generator, training: bool = True
) -> tuple[Array, Array | None]:
    """Classic dropout: only mask in training, scale down at test time."""
    require_keep_prob(keep_prob)
    if not training:
        return a * float(keep_prob), None
    mask = sample_mask(a.shape, keep_prob, rng)
    return a * mask, mask


def gaussian_forward(
    a: Array, keep_prob: float, rng: Generator, training: bool = True
) -> tuple[Array, Array | None]:
    """Normal noise with the mean and variance of inverted dropout's mask."""
    require_keep_prob(keep_prob)
    if not training:
        return a, None
    spread = float((1 - keep_prob) / keep_prob) ** 0.5
    mask = 1 + spread * rng.standard_normal(a.shape, dtype=np.float32)
    return a * mask, mask


class Dropout(NamedTuple):
    """A kind of dropout. Put your own two functions in one to train a network with them."""

    forward: Callable[..., tuple[Array, Any]]
    backward: Callable[[Array, Any, float], Array]


INVERTED = Dropout(dropout_forward, dropout_backward)
CLASSIC = Dropout(classic_forward, dropout_backward)
GAUSSIAN = Dropout(gaussian_forward, dropout_backward)

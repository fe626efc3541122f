"""A ReLU network of any depth, with dropout before any of its weight matrices."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike

from .arguments import Array, require, require_count, require_keep_prob, require_labels
from .dropout import INVERTED, Dropout, relu_dropout_slope
from .layers import cross_entropy, ones
from .memory import aligned_zeros, unpack

# What a layer remembers of the forward pass: its input, after dropout; the slope of the ReLU
# that made that input; and the dropout mask. The last two are None where there was none.
# In a hidden layer, inverted dropout leaves no mask of its own: the slope holds it.
Trace = tuple[Array, Any, Any]


class Network:
    """`sizes` counts the units from inputs to classes, as in (196, 256, 256, 10).

    `keep_probs` has a rate for each layer but the last, inputs first, as in (0.8, 0.5, 0.5).
    A single number applies to every hidden layer and leaves the inputs alone.
    The weights start at `init_scale` times the usual scale, sqrt(2 / fan_in).

    `weights` and `biases` are views of `params`: change them in place, as in `W[:] = ...`.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        rng: Generator,
        keep_probs: float | Sequence[float] = 1.0,
        dropout: Dropout = INVERTED,
        init_scale: float = 1.0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        require(len(sizes) >= 2, "sizes", sizes, "at least (inputs, classes)")
        for size in sizes:
            require_count("Each size", size)
        require(0 <= init_scale < np.inf, "init_scale", init_scale, "0 or more")
        require(np.issubdtype(dtype, np.floating), "dtype", dtype, "a floating-point type")
        self.sizes = tuple(sizes)
        self.keep_probs = _rate_per_layer(keep_probs, len(sizes) - 1)
        self.dropout = dropout
        # One flat vector holds every parameter, so that an update is a few long operations.
        size = sum((m + 1) * n for m, n in pairwise(sizes))
        self.params, self.grad = aligned_zeros(size, dtype), aligned_zeros(size, dtype)
        self._make_views()
        for W in self.weights:
            W[:] = rng.standard_normal(W.shape, np.float32) * (init_scale * (2 / len(W)) ** 0.5)

    def forward(self, X: Array, rng: Generator | None = None) -> tuple[Array, list[Trace]]:
        """The logits, and a trace per layer. With an `rng`, drop units as in training."""
        a = X.reshape(len(X), -1).astype(self.params.dtype, copy=False)
        require(a.shape[1] == self.sizes[0], "An example's size", a.shape[1], self.sizes[0])
        traces: list[Trace] = []
        for layer, keep_prob in enumerate(self.keep_probs):
            slope = mask = None
            if layer > 0 and keep_prob < 1 and rng is not None and self.dropout == INVERTED:
                slope = relu_dropout_slope(a, keep_prob, rng)  # the usual case, in fewer passes
                a *= slope
            else:
                if layer > 0:  # ReLU: multiply by 1 where positive and by 0 elsewhere
                    slope = (a > 0).astype(a.dtype)
                    a *= slope
                if keep_prob < 1:
                    a, mask = self.dropout.forward(a, keep_prob, rng, rng is not None)
            traces.append((a, slope, mask))
            a = np.matmul(a, self.weights[layer], order="F")
            a += self.biases[layer]
        return a, traces

    def backward(self, grad_z: Array, traces: list[Trace]) -> Array:
        """From the gradient of the logits to that of `params`, which overwrites `grad`."""
        sum_rows = ones(len(grad_z), self.grad.dtype).dot
        for layer in reversed(range(len(traces))):
            a, slope, mask = traces[layer]
            np.matmul(a.T, grad_z, out=self.grad_weights[layer])
            self.grad_biases[layer][:] = sum_rows(grad_z)
            if layer > 0:
                grad_a = np.matmul(grad_z, self.weights[layer].T, order="F")
                if self.keep_probs[layer] < 1 and self.dropout != INVERTED:
                    grad_a = self.dropout.backward(grad_a, mask, self.keep_probs[layer])
                grad_a *= slope
                grad_z = grad_a
        return self.grad

    def predict(self, X: Array) -> Array:
        """The likeliest class of each example, at test time."""
        return self.forward(X)[0].argmax(axis=1)

    def evaluate(self, X: Array, y: Array) -> tuple[float, float]:
        """The loss and the fraction of wrong answers, at test time."""
        require_labels(y, len(X), self.sizes[-1])
        logits, _ = self.forward(X)
        return cross_entropy(logits, y), float(np.mean(logits.argmax(axis=1) != y))

    def _make_views(self) -> None:
        self.weights, self.biases = unpack(self.params, self.sizes)
        self.grad_weights, self.grad_biases = unpack(self.grad, self.sizes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copying a network cuts its views loose from the flat vectors, so make them anew."""
        self.__dict__.update(state)
        self._make_views()


def _rate_per_layer(keep_probs: float | Sequence[float], layers: int) -> tuple[float, ...]:
    rates = np.asarray(keep_probs, dtype=float)
    for keep_prob in rates.flat:
        require_keep_prob(keep_prob)
    if rates.ndim == 0:
        return (1.0,) + (float(rates),) * (layers - 1)
    rule = f"one number, or {layers}: a rate for the inputs and for each hidden layer"
    require(rates.shape == (layers,), "keep_probs", keep_probs, rule)
    return tuple(rates.tolist())

"""Stochastic gradient descent with momentum."""

import numpy as np

from .arguments import Array, require
from .memory import aligned_zeros

PIECE = 2**16  # parameters updated at a time: few enough to stay in the cache for all three passes


class SGD:
    """velocity = momentum * velocity + lr * gradient; params = params - velocity."""

    def __init__(self, params: Array, momentum: float) -> None:
        require(0 <= momentum < 1, "momentum", momentum, "at least 0 and below 1")
        self.params = params
        self.momentum = float(momentum)
        self.velocity = aligned_zeros(params.size, params.dtype).reshape(params.shape)
        self.steps = 0

    def step(self, scaled_gradient: Array) -> None:
        """Update the parameters in place, given the learning rate times the gradient."""
        # End at the first layer, which the next forward pass then finds in the cache.
        for start in reversed(range(0, len(self.params), PIECE)):
            piece = slice(start, start + PIECE)
            params, velocity = self.params[piece], self.velocity[piece]
            velocity *= self.momentum
            velocity += scaled_gradient[piece]
            params -= velocity
        self.steps += 1
        if self.steps % 200 == 0:
            # A dead unit's velocity decays to subnormal numbers, on which processors crawl.
            self.velocity *= np.abs(self.velocity) > 1e-18

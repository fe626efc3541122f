"""A small neural-network library in NumPy, written to be read.

Read it in this order: layers, dropout, network, regularisers, augment, optimiser, training.
`memory` and `arguments` hold what is only there for speed and for clear errors.

Examples are rows, a weight matrix is (fan_in, fan_out), and randomness comes from an `rng`.
"""

from .augment import random_crop, random_flip
from .dropout import (
    CLASSIC,
    GAUSSIAN,
    INVERTED,
    Dropout,
    dropout_backward,
    dropout_forward,
    sample_mask,
)
from .layers import cross_entropy, cross_entropy_backward, one_hot, softmax
from .network import Network
from .optimiser import SGD
from .regularisers import EarlyStopping, l2_penalty, max_norm
from .training import History, train

__all__ = [
    "CLASSIC",
    "GAUSSIAN",
    "INVERTED",
    "SGD",
    "Dropout",
    "EarlyStopping",
    "History",
    "Network",
    "cross_entropy",
    "cross_entropy_backward",
    "dropout_backward",
    "dropout_forward",
    "l2_penalty",
    "max_norm",
    "one_hot",
    "random_crop",
    "random_flip",
    "sample_mask",
    "softmax",
    "train",
]

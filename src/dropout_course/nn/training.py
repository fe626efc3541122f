"""The training loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.random import Generator

from .arguments import Array, require, require_count, require_labels
from .layers import cross_entropy, cross_entropy_backward, one_hot
from .network import Network
from .optimiser import SGD
from .regularisers import EarlyStopping

DIVERGED_LOSS = 1e4  # guessing among ten classes costs 2.3


@dataclass
class History:
    """An entry per epoch. The `train_*` and `dev_*` lists are filled if there is a dev set."""

    status: Literal["finished", "stopped early", "diverged"] = "finished"
    best_epoch: int | None = None  # set by early stopping
    batch_loss: list[float] = field(default_factory=list)  # as training saw it: dropout on
    train_loss: list[float] = field(default_factory=list)  # the rest: dropout off
    train_error: list[float] = field(default_factory=list)
    dev_loss: list[float] = field(default_factory=list)
    dev_error: list[float] = field(default_factory=list)

    def record(
        self, net: Network, train_set: tuple[Array, Array], dev: tuple[Array, Array]
    ) -> None:
        loss, error = net.evaluate(*train_set)
        self.train_loss.append(loss)
        self.train_error.append(error)
        loss, error = net.evaluate(*dev)
        self.dev_loss.append(loss)
        self.dev_error.append(error)


@np.errstate(over="ignore", invalid="ignore")  # a run that blows up says so in its status
def train(
    net: Network,
    X: Array,
    y: Array,
    rng: Generator,
    *,
    epochs: int,
    lr: float | Callable[[int], float] = 0.05,
    momentum: float = 0.9,
    batch_size: int = 100,
    lam: float = 0.0,
    constrain: Callable[[Array], Array] | None = None,
    augment: Callable[[Array, Generator], Array] | None = None,
    dev: tuple[Array, Array] | None = None,
    patience: int | None = None,
    after_epoch: Callable[[int], object] | None = None,
    resume: tuple[int, SGD] | None = None,
) -> History:
    """Train `net` in place on examples `X` with labels `y`.

    lr: the learning rate, or a function from the epoch (from 0) to it.
    lam: the strength of the L2 penalty. Biases go free, and the reported losses leave it out.
    constrain: maps each hidden layer's weights to new ones after every step, as `max_norm` does.
    augment: maps the training images and `rng` to changed images, anew for every epoch.
    dev: an (X, y) pair to evaluate after every epoch.
    patience: stop after so many epochs without a lower dev loss; end with the best weights.
    after_epoch: called with the number of each finished epoch.
    resume: the epoch to start from, and an optimiser that holds the velocity so far.
    """
    require_labels(y, len(X), net.sizes[-1])
    require(np.isfinite(X).all(), "X", "not", "free of NaN and infinity")
    if dev is not None:
        require_labels(dev[1], len(dev[0]), net.sizes[-1])
    require_count("epochs", epochs, least=0)
    require_count("batch_size", batch_size)
    require(lam >= 0, "lam", lam, "0 or more")
    require(patience is None or dev is not None, "dev", dev, "given for early stopping")
    stopping = None if patience is None else EarlyStopping(patience)
    first_epoch, optimiser = resume or (0, SGD(net.params, momentum))
    history = History()

    for epoch in range(first_epoch, epochs):
        rate = float(lr(epoch) if callable(lr) else lr)
        require(0 <= rate < np.inf, "lr", rate, "0 or more")
        images = X if augment is None else augment(X, rng)
        loss = _one_epoch(net, images, y, rng, optimiser, rate, batch_size, lam, constrain)
        history.batch_loss.append(loss)
        if dev is not None:
            history.record(net, (X, y), dev)
        if after_epoch is not None:
            after_epoch(epoch)
        if not (loss < DIVERGED_LOSS and np.isfinite(net.params @ net.params)):
            history.status = "diverged"
            break
        if stopping and stopping.should_stop(epoch, history.dev_loss[-1], net.params):
            history.status = "stopped early"
            break

    if stopping and stopping.best_params is not None:
        net.params[:] = stopping.best_params
        history.best_epoch = stopping.best_epoch
    return history


def _one_epoch(
    net: Network,
    X: Array,
    y: Array,
    rng: Generator,
    optimiser: SGD,
    lr: float,
    batch_size: int,
    lam: float,
    constrain: Callable[[Array], Array] | None,
) -> float:
    order = rng.permutation(len(X))
    targets = one_hot(y[order], net.sizes[-1])
    all_logits = []
    for start in range(0, len(X), batch_size):
        batch = slice(start, start + batch_size)
        logits, traces = net.forward(X.take(order[batch], axis=0), rng)
        # The backward pass is linear, so scaling its small input by lr scales the whole gradient.
        step = net.backward(cross_entropy_backward(logits, targets[batch], lr), traces)
        del traces  # the next batch can reuse their memory while it is still in the cache
        if lam:
            for W, W_step in zip(net.weights, net.grad_weights, strict=True):
                W_step += lr * float(lam) * W
        optimiser.step(step)
        if constrain is not None:
            for W in net.weights[:-1]:
                W[:] = constrain(W)
        all_logits.append(logits)
    return cross_entropy(np.concatenate(all_logits), y[order])

import copy
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import MT19937, Generator, default_rng

from dropout_course import datasets, nn
from dropout_course.checks.chance import is_about
from dropout_course.checks.coins import require_fair_coins
from dropout_course.nn.optimiser import PIECE

# The network takes a short cut for INVERTED itself, but not for a learner's copy of it.
COPY = nn.Dropout(lambda *arguments: nn.dropout_forward(*arguments), nn.dropout_backward)
KINDS = {"inverted": nn.INVERTED, "copy": COPY, "classic": nn.CLASSIC, "gaussian": nn.GAUSSIAN}
seeds = st.integers(0, 2**32)
rates = st.sampled_from([0.3, 0.5, 0.8, 1.0])
sizes = st.lists(st.integers(2, 6), min_size=2, max_size=5)


def problem(sizes, seed, **options):
    rng = default_rng(seed)
    net = nn.Network(sizes, rng, dtype=np.float64, **options)
    net.params += rng.normal(0, 0.3, net.params.size)  # biases too, so no unit sits on a corner
    return net, rng.normal(size=(7, sizes[0])), rng.integers(sizes[-1], size=7)


def gradient(net, X, y, rng):
    logits, traces = net.forward(X, rng)
    targets = nn.one_hot(y, net.sizes[-1])
    return net.backward(nn.cross_entropy_backward(logits, targets), traces).copy(), traces


@pytest.fixture(scope="module")
def digits():
    return datasets.load("mnist", 300)


@given(sizes, st.sampled_from(list(KINDS)), st.lists(rates, min_size=4, max_size=4), seeds)
def test_gradients_match_finite_differences(sizes, kind, keep_probs, seed):
    net, X, y = problem(sizes, seed, keep_probs=keep_probs[: len(sizes) - 1], dropout=KINDS[kind])
    start = net.params.copy()
    found, _ = gradient(net, X, y, default_rng(seed))

    def loss(change):
        net.params[:] = start + change
        return nn.cross_entropy(net.forward(X, default_rng(seed))[0], y)

    slopes = [(loss(step) - loss(-step)) / 2e-7 for step in 1e-7 * np.eye(start.size)]
    np.testing.assert_allclose(found, slopes, rtol=1e-4, atol=1e-6)


@given(sizes, st.lists(rates, min_size=4, max_size=4), seeds)
def test_the_short_cut_for_inverted_dropout_changes_nothing(sizes, keep_probs, seed):
    trained = []
    for kind in (nn.INVERTED, COPY):
        net, X, y = problem(sizes, seed, keep_probs=keep_probs[: len(sizes) - 1], dropout=kind)
        nn.train(net, X, y, default_rng(seed), epochs=2, lr=0.01, batch_size=4)
        trained.append(net.params)
    np.testing.assert_allclose(*trained, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_match_pytorch(kind):
    torch = pytest.importorskip("torch")
    net, X, y = problem((5, 9, 8, 3), 0, keep_probs=(0.8, 0.5, 0.7), dropout=KINDS[kind])
    gradient(net, X, y, default_rng(1))
    weights, biases = (
        [torch.tensor(p, requires_grad=True) for p in ps] for ps in (net.weights, net.biases)
    )
    a, same_coins = torch.tensor(X), default_rng(1)
    for layer, keep_prob in enumerate(net.keep_probs):
        _, mask = KINDS[kind].forward(np.ones(a.shape), keep_prob, same_coins, True)
        a = (a.relu() if layer else a) * torch.tensor(mask) @ weights[layer] + biases[layer]
    torch.nn.functional.cross_entropy(a, torch.tensor(y)).backward()
    for ours, theirs in zip(net.grad_weights + net.grad_biases, weights + biases, strict=True):
        np.testing.assert_allclose(ours, theirs.grad, atol=1e-12)


def test_training_with_momentum_and_l2_matches_pytorch():
    torch = pytest.importorskip("torch")
    net, X, y = problem((5, 9, 3), 0)
    (W0, W1), (b0, b1) = (
        [torch.tensor(p, requires_grad=True) for p in ps] for ps in (net.weights, net.biases)
    )
    groups = [{"params": [W0, W1], "weight_decay": 0.03}, {"params": [b0, b1]}]
    optimiser = torch.optim.SGD(groups, lr=0.1, momentum=0.8)
    for _ in range(20):
        optimiser.zero_grad()
        logits = (torch.tensor(X) @ W0 + b0).relu() @ W1 + b1
        torch.nn.functional.cross_entropy(logits, torch.tensor(y)).backward()
        optimiser.step()
    nn.train(net, X, y, default_rng(0), epochs=20, lr=0.1, momentum=0.8, lam=0.03)
    for ours, theirs in zip(net.weights + net.biases, (W0, W1, b0, b1), strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-10)


@pytest.mark.parametrize("shape", [(1,), (3, 4), (PIECE,), (PIECE + 1,), (3 * PIECE - 1,)])
def test_momentum_reaches_every_parameter_once(shape):
    start, first, second = default_rng(0).normal(size=(3, *shape))
    params = start.copy()
    optimiser = nn.SGD(params, 0.7)
    optimiser.step(first)
    optimiser.step(second)
    np.testing.assert_allclose(optimiser.velocity, 0.7 * first + second, atol=1e-12)
    np.testing.assert_allclose(params, start - 1.7 * first - second, atol=1e-12)


@given(sizes, st.sampled_from([np.float16, np.float32, np.float64]))
def test_weights_and_biases_cover_the_aligned_parameters_once(sizes, dtype):
    net = nn.Network(sizes, default_rng(0), init_scale=0, dtype=dtype)
    for view in net.weights + net.biases:
        view += 1
    assert (net.params == 1).all()
    assert net.params.ctypes.data % 64 == net.grad.ctypes.data % 64 == 0


@given(st.lists(st.integers(0, 70), max_size=3), rates, seeds)
def test_a_mask_of_any_shape_is_boolean(shape, keep_prob, seed):
    mask = nn.sample_mask(tuple(shape), keep_prob, default_rng(seed))
    assert (mask.shape, mask.dtype) == (tuple(shape), bool)


@pytest.mark.parametrize("rng", [default_rng(0), Generator(MT19937(0))], ids=["PCG64", "MT19937"])
@pytest.mark.parametrize("keep_prob", [0.05, 0.5, 0.8, 1.0])
def test_masks_are_fair_coins(rng, keep_prob):
    masks = [nn.sample_mask((61, 83), keep_prob, rng) for _ in range(12)]
    require_fair_coins(masks, keep_prob)
    assert is_about(np.mean(masks), keep_prob, np.size(masks))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("keep_prob", [0.3, 0.8])
def test_training_and_test_time_agree_in_the_mean(kind, keep_prob):
    a, forward = np.ones(400_000), KINDS[kind].forward
    noisy, at_test = (
        forward(a, keep_prob, default_rng(0), training)[0] for training in (True, False)
    )
    assert noisy.mean() == pytest.approx(at_test[0], rel=0.02)
    assert (noisy / at_test).var() == pytest.approx((1 - keep_prob) / keep_prob, rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_float32_stays_float32_and_inputs_stay_unchanged(kind, digits):
    X, rng, rate = digits.train.X.copy(), default_rng(0), np.float64(0.8)
    net = nn.Network((196, 16, 16, 10), rng, (rate, rate, rate), KINDS[kind])
    constrain = partial(nn.max_norm, c=np.float64(2))
    nn.train(
        net, X, digits.train.y, rng, epochs=1, lr=rate / 10, lam=rate / 99, constrain=constrain
    )
    logits, traces = net.forward(X, rng)
    arrays = [net.params, net.grad, logits, net.forward(X)[0], nn.softmax(logits), constrain(X[0])]
    arrays += [a for a, _, _ in traces] + [nn.random_crop(X, 1, rng), nn.random_flip(X, rng)]
    arrays += [KINDS[kind].forward(X, rate, rng, training)[0] for training in (True, False)]
    assert {array.dtype for array in arrays} == {np.dtype("float32")}
    assert np.array_equal(X, digits.train.X)


@given(seeds, st.floats(0.1, 5))
def test_max_norm_shortens_only_the_long_columns(seed, c):
    W = default_rng(seed).normal(size=(4, 7)) * [0, 0.1, 0.5, 1, 2, 5, 50]
    lengths, limited = np.linalg.norm(W, axis=0), nn.max_norm(W, c)
    np.testing.assert_allclose(np.linalg.norm(limited, axis=0), np.minimum(lengths, c))
    np.testing.assert_allclose(limited * lengths, W * np.minimum(lengths, c))


@given(seeds, st.integers(0, 2))
def test_a_crop_is_a_window_and_every_window_occurs(seed, pad):
    image = np.arange(1.0, 21).reshape(4, 5)
    padded, offsets = np.pad(image, pad), range(2 * pad + 1)
    windows = {padded[i : i + 4, j : j + 5].tobytes() for i in offsets for j in offsets}
    crops = nn.random_crop(np.tile(image, (600, 1, 1)), pad, default_rng(seed))
    assert {crop.tobytes() for crop in crops} == windows


def test_half_of_the_images_are_mirrored():
    flipped = nn.random_flip(np.tile([[1, 2], [3, 4]], (9000, 1, 1)), default_rng(0))
    assert {tuple(image.flat) for image in flipped} == {(1, 2, 3, 4), (2, 1, 4, 3)}
    assert is_about(np.mean(flipped[:, 0, 0] == 2), 0.5, 9000)


def test_huge_logits_do_not_overflow():
    logits = np.array([[1e4, 0], [-1e4, -2e4]], np.float32)
    assert nn.softmax(logits).tolist() == [[1, 0], [1, 0]]
    assert nn.cross_entropy(logits, np.array([1, 0])) == 5e3


def test_it_learns_digits_and_a_copy_learns_alone(digits):
    first = nn.Network((196, 32, 10), default_rng(0), 0.8)
    twin = copy.deepcopy(first)
    history = nn.train(twin, *digits.train, default_rng(0), epochs=30, batch_size=64)
    assert history.status == "finished"
    assert twin.evaluate(*digits.dev)[1] < 0.25 < 0.7 < first.evaluate(*digits.dev)[1]


@pytest.mark.parametrize(("epochs", "status"), [(200, "stopped early"), (12, "finished")])
def test_early_stopping_ends_with_the_best_weights(digits, epochs, status):
    net = nn.Network((196, 64, 10), default_rng(0))
    history = nn.train(
        net, *digits.train, default_rng(0), epochs=epochs, lr=0.3, dev=digits.dev, patience=10
    )
    assert history.status == status
    assert history.best_epoch == np.argmin(history.dev_loss)
    assert len(history.dev_loss) == min(epochs, history.best_epoch + 11)
    assert net.evaluate(*digits.dev)[0] == min(history.dev_loss)


def test_a_diverging_run_says_so(digits):
    net = nn.Network((196, 32, 32, 10), default_rng(0))
    history = nn.train(net, *digits.train, default_rng(0), epochs=50, lr=1e3)
    assert history.status == "diverged"
    assert len(history.batch_loss) < 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep_probs": 0}, "above 0 and at most 1, but it is 0"),
        ({"keep_probs": 80}, "For 80%, write 0.8"),
        ({"keep_probs": float("nan")}, "but it is nan"),
        ({"keep_probs": (0.5, 0.5, 0.5)}, "one number, or 2"),
        ({"sizes": (196,)}, "at least"),
        ({"sizes": (196, 0, 10)}, "Each size"),
        ({"sizes": (784, 5, 10)}, "size must be 784, but it is 196"),
        ({"sizes": (196, 5, 9)}, "from 0 to 8"),
        ({"init_scale": -1}, "init_scale"),
        ({"lr": -0.1}, "lr must be"),
        ({"momentum": 1}, "momentum must be"),
        ({"batch_size": 0.5}, "batch_size must be"),
        ({"lam": -1}, "lam must be"),
        ({"patience": 3}, "dev must be given"),
    ],
)
def test_bad_arguments_are_named(digits, options, message):
    network = {"sizes": (196, 5, 10), "keep_probs": 1, "init_scale": 1}
    training = {name: value for name, value in options.items() if name not in network}
    network = {name: options.get(name, value) for name, value in network.items()}
    with pytest.raises(ValueError, match=message):
        net = nn.Network(rng=default_rng(0), **network)
        nn.train(net, *digits.train, default_rng(0), epochs=1, **training)

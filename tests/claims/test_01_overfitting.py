"""What chapter 1's prose and captions conclude, against the numbers on the page."""

from itertools import pairwise

import numpy as np
import pytest

from dropout_course.experiments import compare

CHAPTER = "01-overfitting"


def test_the_opening_network_is_perfect_only_on_what_it_studied(page):
    assert len(page.misread["studied"]) == 0
    assert len(page.misread["new"]) > 100


def test_an_untrained_network_guesses_and_the_loop_teaches_it(page):
    untrained = page.nn.Network(page.net.sizes, np.random.default_rng(1))
    loss, error = untrained.evaluate(*page.data.train)
    assert loss == pytest.approx(np.log(10), abs=0.2)
    assert error > 0.8
    assert page.net.evaluate(*page.data.train)[1] < 0.1


def test_the_gradient_check_passes_at_a_middling_step_and_catches_the_bug(page):
    assert page.measured == pytest.approx(page.derived, rel=1e-6)
    assert min(page.off_right[:3].max(), page.off_right[-1]) > 1000 * page.off_right.min()
    assert page.off_buggy.min() > 0.1


def test_dev_error_levels_off_and_dev_loss_turns_upward(page):
    error, loss = page.curves["dev_error_curve"], page.curves["dev_loss_curve"]
    assert not page.curves["train_error_curve"][:, 40:].any()
    assert error.min() > 0.05
    assert np.ptp(error.mean(axis=0)[40:]) < 0.003
    assert page.turn < 30
    assert compare(loss[:, -1], loss[:, page.turn - 1]).verdict == "higher"


def test_random_labels_are_learnt_by_heart(page):
    assert page.nonsense["train_error"].max() < 0.002
    assert page.nonsense["dev_error"].mean() == pytest.approx(0.9, abs=0.02)


def test_pairing_reveals_a_difference_that_the_spread_hides(page):
    assert (page.short > page.full).all()
    assert page.short.min() < page.full.max()
    assert page.paired.verdict == "higher"
    assert page.paired.high < page.full.std(ddof=1)
    assert page.mismatched.verdict == "tie"


def test_the_interval_is_the_one_in_the_formula(page):
    margin = 2.78 * np.std(page.short - page.full, ddof=1) / np.sqrt(5)
    assert page.paired.high - page.paired.mean == pytest.approx(margin, rel=0.002)


@pytest.mark.parametrize("part", ["bias2", "variance"])
def test_width_and_data_lower_both_bias_and_variance(page, part):
    for results, pairs in [
        (page.by_width, [(4, 16), (16, 256)]),
        (page.by_size, pairwise(page.by_size)),
    ]:
        for less, more in pairs:
            assert compare(results[more][part], results[less][part]).verdict == "lower"


def test_bias_levels_off_and_stays_above_variance(page):
    assert abs(compare(page.ours["bias2"], page.by_width[64]["bias2"]).mean) < 0.003
    for result in [*page.by_width.values(), *page.by_size.values()]:
        assert result["variance"].mean() < result["bias2"].mean()
    assert not page.ours["errors"][:, 0].any()
    assert (page.share < 0.5).all()


def test_the_narrowest_network_underfits_and_shrinking_is_no_cure(page):
    assert page.narrow_train.min() > 0.1
    assert max(page.by_width, key=lambda width: page.by_width[width]["bias2"].mean()) == 4
    for width in (4, 8, 16, 64):
        dev_error = page.by_width[width]["errors"][:, 1]
        assert compare(dev_error, page.ours["errors"][:, 1]).verdict == "higher"


def test_dropout_lowers_the_test_error(page):
    assert compare(page.after, page.before).verdict == "lower"

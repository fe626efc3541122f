"""What chapter 3's prose and captions conclude, against the numbers on the page."""

import pytest

from dropout_course.experiments import compare

CHAPTER = "03-inverted-dropout"


def test_c4_dividing_restores_the_mean_but_not_past_the_relu(page):
    assert page.masked.mean() == pytest.approx(page.a @ page.w / 2, rel=0.01)
    assert page.inverted.mean() == pytest.approx(page.a @ page.w, rel=0.01)
    assert page.after_relu > 1.05 * page.undropped


def test_c5_masks_left_on_cost_accuracy(page):
    assert compare(page.inv["masked_error"], page.inv["test_error"]).verdict == "higher"
    assert compare(page.inv["masked_loss"], page.inv["test_loss"]).verdict == "higher"
    assert (page.inv["bare_loss"] == page.inv["test_loss"]).all()


def test_c5_a_forgotten_scale_shows_only_in_the_loss(page):
    assert abs(compare(page.classic["bare_error"], page.classic["test_error"]).mean) < 0.002
    assert (page.classic["bare_loss"] > 2.5 * page.classic["test_loss"]).all()


def test_classic_trails_at_the_same_learning_rate(page):
    assert compare(page.classic["test_error"], page.inv["test_error"]).verdict == "higher"


def test_c6_the_advice_picks_the_layer_but_tailoring_gains_next_to_nothing(page):
    assert {gain.verdict for gain in page.gains.values()} == {"lower"}
    assert max(page.gains, key=lambda name: page.gains[name].mean) == "second only"
    assert page.first_only.verdict == "lower"
    assert -0.002 < page.advice.mean < 0
    assert page.advice.low > -0.003


def test_c7_the_cost_rises_only_with_dropout(page):
    assert page.rises[1].sum() == 0
    assert page.rises[0.5].mean() > 0.2


def test_c7_the_gradient_check_needs_frozen_masks(page):
    backward, frozen, fresh = page.slopes.values()
    assert frozen == pytest.approx(backward, rel=1e-5)
    assert abs(fresh) > 1000 * abs(backward)


def test_c8_gaussian_noise_helps_and_ties_with_the_coins(page):
    assert page.noise["none"].verdict == "lower"
    assert page.noise["coins"].verdict == "tie"

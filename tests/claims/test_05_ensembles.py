"""What chapter 5's prose and captions conclude, against the numbers on the page."""

import numpy as np
import pytest

from dropout_course.experiments import compare

CHAPTER = "05-ensembles"
ROUNDING = 1e-12


def test_c12_members_outnumber_weights_and_draws(page):
    assert page.shared < (196 + 256 + 256 + 10) ** 2
    assert page.draws == 200_000
    assert page.members > 10**154
    assert 10**148 < page.members / page.draws < 10**149


def test_c12_twenty_units_leave_most_members_untrained(page):
    half, most = (
        dict(zip(page.sizes, page.met[rate]["share"].mean(axis=0), strict=True))
        for rate in (0.5, 0.8)
    )
    assert half[15] > 0.99
    assert half[20] < 0.5
    assert half[24] < 0.02
    assert all(most[n] < half[n] for n in page.sizes)
    assert all(met["share"].std(axis=0, ddof=1).max() < 0.015 for met in page.met.values())


def test_c12_an_untrained_member_is_competent(page):
    assert page.polls["error"][:, 0].max() < 0.12


def test_c13_the_scaled_network_is_the_geometric_mean(page):
    assert page.chances.sum() == pytest.approx(1)
    assert np.abs(page.geometric - page.scaled).max() < ROUNDING
    for rate in (0.5, 0.8):
        assert page.table[rate, "All three hold"]["worst_gap"].max() < ROUNDING


def test_c13_the_pictured_digit_divides_the_crowd(page):
    assert np.median((page.net.forward(page.X)[1][-1][0] == 0).sum(axis=1)) > 6  # silent units
    assert np.ptp(page.probs[:, *page.at]) > 0.8
    assert abs(page.geometric[page.at] - page.arithmetic[page.at]) > 0.1


def test_c13_the_crowd_has_less_loss_than_its_average_member(page):
    members = page.chances @ -np.log(page.probs[:, page.each, page.y])
    assert (-np.log(page.geometric[page.each, page.y]) <= members).all()


def test_c13_each_broken_condition_opens_a_gap(page):
    for title in ["Equal weights", "Arithmetic mean", "ReLU after mask"]:
        one, crowd = page.panels[title]
        assert np.abs(crowd - one).max() > 0.02
        assert page.table[0.8, title]["worst_gap"].min() > 0.05
    assert page.table[0.5, "Equal weights"]["worst_gap"].max() < ROUNDING


def test_c13_equal_weights_and_the_arithmetic_mean_are_more_cautious(page):
    for title in ["Equal weights", "Arithmetic mean"]:
        one, crowd = (probs[page.each, page.y] for probs in page.panels[title])
        assert (crowd < one)[one > 0.8].mean() > 0.9
    for rate in (0.5, 0.8):
        assert page.table[rate, "Arithmetic mean"]["changed"].mean() < 0.02


def test_c13_a_relu_after_a_narrow_mask_hurts_only_at_one_half(page):
    assert page.table[0.8, "ReLU after mask"]["mean_gap"].mean() < 0.03
    assert page.mild.verdict == "tie"
    assert page.strained.verdict == "lower"


def test_c14_a_poll_ties_by_fifty_passes_and_never_wins(page):
    for passes, difference in page.error.items():
        if passes != 20:  # where the two meet, and rounding decides
            assert difference.verdict == ("higher" if passes < 20 else "tie")
    assert page.polls["changed"][:, -1].max() < 0.01
    assert page.shared / 2 > 196 * 256  # the layer that the passes could share


def test_c14_a_poll_lowers_the_loss_from_five_passes(page):
    for passes, difference in page.loss.items():
        assert difference.verdict == ("higher" if passes < 5 else "lower")


def test_c14_every_measure_of_doubt_finds_mistakes(page):
    assert (page.rest < 0.55 * page.polls["test_error"]).all()
    assert (page.caught.mean(axis=1) > 0.4).all()
    assert page.polls["clothes_caught"].max() < 1  # some clothes look calmer than many digits


def test_c14_disagreement_trails_the_free_measure(page):
    assert compare(page.rest[2], page.rest[0]).verdict == "higher"
    assert compare(page.caught[2], page.caught[0]).verdict == "lower"
    few = page.polls["clothes_caught"].mean(axis=0)[1 : page.tenth + 1]
    assert (few.argmin(axis=1) == 2).all()


def test_c14_the_measures_run_close_from_a_fifth_on(page):
    late = page.ASIDE >= 0.2
    assert np.ptp(page.polls["kept_error"].mean(axis=0)[late], axis=1).max() < 0.002
    assert np.ptp(page.polls["clothes_caught"].mean(axis=0)[late], axis=1).max() < 0.06


def test_c14_the_polls_top_probability_gains_little(page):
    assert abs(compare(page.rest[1], page.rest[0]).mean) < 0.001
    assert abs(compare(page.caught[1], page.caught[0]).mean) < 0.02

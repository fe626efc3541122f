"""What chapter 2's prose and captions conclude, against the numbers on the page."""

import numpy as np
import pytest

from dropout_course.experiments import compare

CHAPTER = "02-coin-toss"


def test_each_wrong_coin_passes_at_one_rate(page):
    right, swapped, normal = (np.abs(share - page.rates) for share in page.shares.values())
    assert right.max() < 0.01
    assert page.rates[swapped.argmin()] == pytest.approx(0.5)
    assert page.rates[normal.argmin()] == pytest.approx(0.8)
    assert page.normal_shares[0.5] > 0.65
    assert page.normal_shares[1.0] < 0.9


def test_c1_a_mask_leaves_a_smaller_network(page):
    assert page.masked == pytest.approx(page.cut_out)
    assert len(np.unique(page.drawn.reshape(6, -1), axis=0)) == 6
    assert page.drawn.any(axis=-1).all()


def test_c1_the_gain_comes_from_the_coins_not_from_the_size(page):
    assert not page.results["no dropout"]["train_error"].any()
    assert page.against_plain["dropout"].verdict == "lower"
    assert 0 < page.against_plain["half the width"].mean < 0.004


def test_c1_lazy_coins_keep_most_of_the_gain(page):
    for name, cost in page.against_dropout.items():
        assert page.against_plain[name].verdict == "lower"
        assert 0 < cost.mean < -page.against_plain["dropout"].mean / 2
        assert abs(cost.low) < 0.001
    assert [cost.verdict for cost in page.against_dropout.values()] == ["tie", "higher"]


def test_c2_ten_are_dropped_on_average_and_none_at_one(page):
    assert page.dropped.mean() == pytest.approx(10, abs=0.05)
    assert page.dropped.std() == pytest.approx(8**0.5, abs=0.05)
    assert page.seen == pytest.approx(page.exact, abs=0.005)
    assert page.exact.argmax() == 10
    assert page.exact[10] < 0.5
    assert page.chance(50, 50, 1.0) == page.shares["uniform < keep_prob"][-1] == 1


@pytest.mark.parametrize("how", ["bare", "rescaled"])
def test_c3_removing_half_a_layer_costs_less_after_dropout(page, how):
    assert page.REMOVED[4] == 128
    plain, dropout = (found[how][:, 4] - found[how][:, 0] for found in page.damaged.values())
    assert compare(dropout, plain).verdict == "lower"
    assert dropout.mean() < min(0.03, plain.mean() / 3)
    assert (np.diff(page.damaged["no dropout"][how].mean(axis=0)) > 0).all()


def test_c3_no_single_unit_matters_as_much(page):
    assert compare(page.worst["dropout"], page.worst["no dropout"]).verdict == "lower"


def test_c3_signals_spread_in_both_layers_and_weights_in_the_last(page):
    for key in ["signals 1", "signals 2", "weights 2"]:
        assert page.change[key].low > 10
    assert page.change["weights 1"].verdict == "tie"
    for found in page.shared.values():
        assert found["weights 1"].mean() == pytest.approx(page.untrained, abs=2)


def test_c3_units_have_closer_twins_after_dropout(page):
    assert page.change["twin 1"].verdict == page.change["twin 2"].verdict == "higher"


def test_c3_the_start_shapes_the_features_more_than_dropout(page):
    def corners(name, scale):
        """The weights on pixels that are blank, and so untrained, relative to all the weights."""
        sheet = page.pictures[name, scale]
        return np.sqrt(np.mean(sheet[:, ::13, ::13] ** 2, axis=(1, 2))) / sheet.std(axis=(1, 2))

    for name in page.pair:
        assert np.median(corners(name, 1)) > 0.7
        assert np.sum(corners(name, 0.1) < 0.35) >= 6
    plain, dropout = (page.pictures[name, 1].ravel() for name in page.pair)
    assert np.corrcoef(plain, dropout)[0, 1] > 0.8

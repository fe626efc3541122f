"""What chapter 9's prose and captions conclude, against the numbers on the page."""

import numpy as np
import pytest

from dropout_course.experiments import compare

CHAPTER = "09-capstone"


def ranking(errors):
    return sorted(errors, key=lambda name: errors[name].mean())


def test_l2_beats_the_plain_network_only_while_that_is_untuned(page):
    untuned, l2, tuned = (result["test_error"] for result in page.opening.values())
    assert compare(l2, untuned).verdict == "lower"
    assert compare(l2, tuned).verdict == "higher"
    assert (l2 == page.digits["L2"]).all()
    assert (tuned == page.digits["plain"]).all()


def test_the_best_of_equal_candidates_looks_better_the_more_there_are(page):
    assert page.best_of[1] == pytest.approx(0.07, abs=0.0005)
    assert (np.diff(list(page.best_of.values())) < -0.002).all()


def test_only_the_leaky_split_flatters(page):
    assert compare(page.leaky["held"], page.leaky["fresh"]).verdict == "lower"
    assert compare(page.clean["held"], page.clean["fresh"]).verdict == "tie"


def test_the_budgets_are_equal(page):
    assert {len(options) for options in page.candidates.values()} == {3}


def test_on_digits_only_dropout_and_crops_beat_the_tuned_plain_network(page):
    assert ranking(page.digits)[:4] == ["together", "augmentation", "dropout", "plain"]
    assert compare(page.digits["augmentation"], page.digits["dropout"]).verdict == "lower"
    for name in ("dropout", "augmentation", "together"):
        assert page.gaps[name].verdict == "lower"
    for name in ("early stopping", "max-norm", "L2"):
        assert page.gaps[name].verdict == "higher"
    for name in ("early stopping", "max-norm"):
        assert compare(page.digits[name], page.untuned).verdict == "tie"


def test_the_winners_are_those_that_the_prose_names(page):
    assert page.chosen["plain"] == page.candidates["plain"][-1]
    assert page.chosen["L2"] == page.candidates["L2"][-1]
    assert page.chosen["dropout"] == {"keep_probs": page.light}
    assert page.chosen["augmentation"] == {"crop": 1}


def test_gains_do_not_add(page):
    for errors in page.mixed.values():
        assert compare(errors, page.if_gains_added).low > 0.01
    assert page.adding["crops + light dropout"].verdict == "lower"
    assert page.adding["all five"].verdict == "lower"
    assert page.three_more.verdict == "tie"


def test_heavy_dropout_helps_alone_but_underfits_with_crops(page):
    alone = page.sweep({0: page.Setup(keep_probs=page.heavy)})[0]
    assert compare(alone["test_error"], page.digits["plain"]).verdict == "lower"
    assert page.adding["crops + heavy dropout"].verdict == "higher"
    assert ranking(page.rows)[-1] == "crops + heavy dropout"
    assert page.mixes["crops + heavy dropout"]["train_error"].mean() > 0.03


def test_gains_shrink_as_the_data_grows(page):
    for name in ("dropout", "augmentation"):
        assert (np.diff([page.gain[name, n].mean for n in page.sizes]) > 0).all()
        assert {page.gain[name, n].verdict for n in page.sizes[:-1]} == {"lower"}
    assert page.gain["dropout", 10_000].verdict == "tie"


def test_more_data_beats_the_best_combination(page):
    assert compare(page.by_size["plain", 10_000], page.digits["together"]).verdict == "lower"


def test_at_the_larger_learning_rate_l2_ties_and_the_others_stay_ahead(page):
    assert page.second["L2"].verdict == "tie"
    assert page.second["dropout"].verdict == "lower"
    crops, dropout = (page.lent[name]["test_error"] for name in ("augmentation", "dropout"))
    assert compare(crops, dropout).verdict == "lower"


def test_given_time_dropout_gains_on_the_largest_set(page):
    assert page.with_time.verdict == "lower"


def test_the_ranking_does_not_carry_over_to_clothes(page):
    verdicts = {name: gap.verdict for name, gap in page.clothes_gaps.items() if name != "plain"}
    assert verdicts == {
        **dict.fromkeys(["dropout", "L2"], "lower"),
        **dict.fromkeys(["augmentation", "max-norm"], "tie"),
        **dict.fromkeys(["early stopping", "together"], "higher"),
    }
    assert page.clothes_gaps["early stopping"].mean < 0.01
    assert ranking(page.clothes)[-1] == "together"
    assert -0.003 < page.clothes_gaps["L2"].mean < 0
    assert ranking(page.clothes)[0] == "dropout"


def test_on_full_mnist_dropout_wins_by_less_than_in_the_paper(page):
    plain, relu, *with_max_norm = page.published.values()
    assert page.plan["seeds"] == 5
    assert (page.full["dropout"] < page.full["plain"]).all()
    assert (page.margin.verdict, page.first_three.verdict) == ("lower", "tie")
    assert max(with_max_norm) < page.full["dropout"].mean() < relu
    assert page.full["plain"].mean() < plain
    assert -page.margin.mean < plain - relu


def test_on_full_mnist_crops_help_but_stay_just_above_one_percent(page):
    assert compare(page.full["dropout and crops"], page.full["dropout"]).verdict == "lower"
    assert 1 <= page.full["dropout and crops"].mean() < 1.1

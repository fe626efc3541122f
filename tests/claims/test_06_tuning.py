"""What chapter 6's prose and captions conclude, against the numbers on the page."""

import numpy as np
import pytest

from dropout_course.experiments import compare

CHAPTER = "06-tuning"


def means(page, results, name="dev_error"):
    return page.across(results, name).mean(axis=0)


def test_dropout_starts_behind_and_ends_ahead(page):
    plain, dropout = (page.race[rate]["dev_error_curve"] for rate in (1, 0.5))
    assert compare(dropout[:, 1], plain[:, 1]).verdict == "higher"
    assert compare(dropout[:, 39], plain[:, 39]).verdict == "lower"


def test_c15_hidden_units_have_a_broad_valley(page):
    hidden = page.hidden
    assert page.best(hidden) == 0.5
    assert {page.versus(hidden[rate], hidden[1]).verdict for rate in (0.5, 0.65, 0.8)} == {"lower"}
    assert page.versus(hidden[0.65], hidden[0.5]).verdict == "tie"
    assert hidden[1]["train_error"].mean() < 0.001
    assert hidden[0.1]["train_error"].mean() > 0.3
    assert (np.diff(means(page, hidden, "train_error")) <= 0).all()


def test_c15_inputs_want_a_higher_rate(page):
    assert page.best(page.inputs) == 0.8
    assert page.versus(page.inputs[0.8], page.inputs[1]).verdict == "lower"
    assert page.versus(page.inputs[0.5], page.inputs[1]).verdict == "higher"
    assert (np.diff(means(page, page.inputs, "train_error")) < 0).all()


def test_c16_dropout_needs_the_extra_width(page):
    plain, dropout = page.wide[1], page.wide[0.5]
    verdicts = [page.versus(dropout[n], plain[n]).verdict for n in page.widths]
    assert verdicts == ["higher", "higher", "tie", "lower", "lower", "lower"]
    assert page.versus(dropout[64], plain[32]).mean < 0
    assert page.versus(dropout[128], plain[64]).verdict == "lower"


def test_c16_dropout_goes_on_gaining_from_width(page):
    plain, dropout = page.wide[1], page.wide[0.5]
    assert page.best(plain) == page.best(dropout) == 512
    plain_gain, gain = (r[128]["test_error"] - r[512]["test_error"] for r in (plain, dropout))
    assert compare(gain, plain_gain).verdict == "higher"


def test_c17_noisier_gradients_and_about_twice_the_epochs(page):
    assert (page.noisier > 3).all()
    assert all((page.race[rate]["train_error_curve"] <= 0.01).any(1).all() for rate in page.race)
    assert 1.8 < np.mean(page.to_fit[0.5] / page.to_fit[1]) < 3


def test_c17_time_buys_a_lower_error_but_not_a_lower_loss(page):
    plain, dropout = page.timed[1], page.timed[0.5]
    verdicts = [page.versus(dropout[n], plain[n]).verdict for n in page.budgets]
    assert verdicts == ["higher"] * 2 + ["lower"] * 4
    assert (np.diff(means(page, dropout)) < 0).all()
    assert plain[50]["train_error"].mean() < 0.001
    plain_loss, dropout_loss = means(page, plain, "dev_loss"), means(page, dropout, "dev_loss")
    assert plain_loss.argmin() < dropout_loss.argmin() < len(page.budgets) - 2
    assert dropout_loss[-1] < plain_loss[-1]


def test_only_the_full_conversion_makes_twins(page):
    inverted, classic, halfway, twin = page.losses.values()
    assert twin == pytest.approx(inverted, abs=1e-11)
    assert classic > halfway > 1.1 * inverted


def test_c18_the_best_pace_is_near_the_plain_one(page):
    classic, inverted = page.grid["classic", 0.9, None], page.grid["inverted", 0.9, None]
    assert (page.best(page.plain), page.best(classic)) == (2, 4)
    assert page.best(inverted) in (1, 2)
    assert page.flat_floor.verdict == "tie"
    assert page.versus(classic[1], inverted[1]).verdict == "higher"
    assert -0.005 < page.versus(classic[4], inverted[page.best(inverted)]).mean < 0


def test_c18_ten_times_the_pace_fails_with_any_company(page):
    for (kind, _, _), results in page.grid.items():
        assert page.best(results) in {"inverted": (1, 2), "classic": (4,)}[kind]
        assert results[32]["dev_error"].mean() > 0.3
    assert page.mildest["pace"] == 20 * page.best(page.plain)
    assert all(result["test_error"].min() > 0.85 for result in page.recipe.values())


def test_c19_more_momentum_helps_only_at_too_high_a_pace(page):
    changes = list(page.changes.values())
    assert all(change.verdict != "lower" and abs(change.mean) < 0.003 for change in changes[:3])
    assert [change.verdict for change in changes[3:]] == ["higher"] * 3
    assert changes[5].mean < changes[3].mean / 3
    for c in (None, 3.5):
        for kind, pace in [("inverted", 8), ("classic", 16)]:
            errors = {mu: page.grid[kind, mu, c][pace]["dev_error"].mean() for mu in page.momenta}
            assert min(errors, key=errors.get) == 0.99


def test_c20_the_limit_holds_and_softens_a_wild_run(page):
    for (_, _, c), results in page.grid.items():
        longest = page.across(results, "longest")
        assert longest.max() <= 3.5001 if c else longest[:, -1].min() > 35
    assert page.versus(page.wild[3.5], page.wild[None]).verdict == "lower"
    assert page.versus(page.rough[3.5], page.rough[None]).mean > 0
    for kind in page.kinds:
        binds = means(page, page.grid[kind, 0.99, 3.5], "binds")
        assert binds[0] == binds[1] == 0
        assert binds[-1] == binds.max() > 0.5


def test_c20_the_limit_is_all_but_idle_at_a_good_pace(page):
    assert page.hidden[0.5]["longest_unit"].max() < 2.5
    for kind in page.kinds:
        limited, free = page.tuned[kind, 0.9, 3.5], page.tuned[kind, 0.9, None]
        assert limited["binds"].mean() < 0.01
        assert abs(page.versus(limited, free).mean) < 0.001

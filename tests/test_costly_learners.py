"""Generated features, the wide network and near centres; repeated rows; and very wide tables."""

import metakin
import numpy as np
import pandas as pd
import pytest
from exported import errors

GENERATED = "boosting:inputs=generated"


@pytest.fixture
def random():
    return np.random.default_rng(0)


def fit(table, **keywords):
    return metakin.fit(table, quiet=True, **keywords)


def rmse(model, table):
    return np.sqrt(np.mean((model.predict(table, quiet=True) - table.y) ** 2))


def test_a_small_difference_of_large_columns_is_found_named_and_exported(random):
    start = random.uniform(0, 1000, 1500)
    table = pd.DataFrame({"start": start, "end": start + random.uniform(0, 10, 1500), "idle": random.normal(size=1500)})
    table["y"] = np.sin(table.end - table.start) + 0.1 * random.normal(size=1500)
    plain, generated = (fit(table[:1000], learner=own, independent_rows=True) for own in ("boosting", GENERATED))
    assert rmse(generated, table[1000:]) < 0.15 < 0.5 < rmse(plain, table[1000:])
    assert generated.expected_score == pytest.approx(rmse(generated, table[1000:]), rel=0.2)
    assert generated.to_dict()["generated_features"][0] in ("'start' − 'end'", "'end' − 'start'")
    assert "It generates features" in repr(generated) and "It generates" not in repr(plain)
    assert errors(generated, table[1000:]).max() < 1e-4


def test_rows_that_agree_in_several_columns_share_what_their_labels_say(random):
    cells = random.integers(0, 8, (4000, 4))
    table = pd.DataFrame(cells).add_prefix("x").assign(idle=random.normal(size=4000))
    table["y"] = random.normal(size=(8, 8, 8))[tuple(cells.T[:3])] + 0.2 * random.normal(size=4000)
    model = fit(table[:3000], learner=GENERATED + ":leaves=4", independent_rows=True)
    assert model.to_dict()["generated_features"][0] == "the target by 'x0' and 'x1' and 'x2'"
    assert rmse(model, table[3000:]) < 0.45 and {"x0", "x1", "x2"} <= set(model.holds.ids)
    assert errors(model, table[3000:]).max() < 1e-4


@pytest.mark.parametrize("learner", [GENERATED, "periodic_mlp:units=32", "near_centres:basis=means"])
def test_nothing_is_promised_on_noise_and_threads_change_no_byte(learner, random, tmp_path):
    table = pd.DataFrame(random.integers(0, 6, (600, 6))).add_prefix("x").assign(z=random.normal(size=600))
    table["y"] = random.choice(["a", "b"], 600)
    for threads in 1, 3:
        model = fit(table, learner=learner, measure="roc-auc", threads=threads, output=tmp_path / str(threads))
    assert model.expected_score < 0.56 and model.holds.training_rows == []
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_the_network_follows_a_fast_wave_that_a_plain_one_misses(random):
    table = pd.DataFrame(random.uniform(-1, 1, (1500, 2)), columns=["a", "b"])
    table["y"] = np.sin(20 * table.a) * table.b
    periodic, plain = (fit(table[:1000], learner=own) for own in ("periodic_mlp:units=32:frequency=1", "real_mlp"))
    assert rmse(periodic, table[1000:]) < 0.1 < rmse(plain, table[1000:])


def test_near_centres_learn_which_columns_matter(random):
    table = pd.DataFrame(random.normal(size=(3000, 12))).add_prefix("x")
    table["y"] = np.sin(2 * table.x0) * table.x1
    learned, fixed = (fit(table[:2000], learner=f"near_centres:basis=means:steps={steps}") for steps in (120, 0))
    assert rmse(learned, table[2000:]) < 0.6 * rmse(fixed, table[2000:])


def test_normal_effort_runs_the_costly_learners_that_a_table_needs_and_thorough_runs_more(random):
    start = random.uniform(0, 1000, 1500)
    table = pd.DataFrame({"start": start, "end": start + random.uniform(0, 10, 1500), "idle": random.normal(size=1500)})
    table["y"] = np.sin(table.end - table.start) + 0.1 * random.normal(size=1500)
    normal, thorough = (fit(table[:500], effort=own, independent_rows=True) for own in ("normal", "thorough"))
    assert "generated features" in normal.search.tried and rmse(normal, table[500:]) < 0.2
    assert "wide networks" in thorough.search.tried and len(thorough.race) > len(normal.race)
    assert thorough.holds.training_rows == []


def test_copies_keep_the_estimate_cautious_and_the_model_serves_both_kinds_of_row(random):
    rows = pd.DataFrame(random.normal(size=(600, 5))).add_prefix("x").assign(y=random.choice(["a", "b"], 600))
    known, fresh = rows[:300], rows[300:]
    copied = pd.concat([known] * 4).sample(frac=1, random_state=0)
    cautious, independent = (fit(copied, independent_rows=own) for own in (False, True))
    assert cautious.expected_score < 0.6 and independent.expected_score > 0.95
    assert (cautious.predict_proba(known, quiet=True) == independent.predict_proba(known, quiet=True)).all()
    assert (cautious.predict(known, quiet=True) == known.y).mean() > 0.95
    assert np.abs(cautious.predict_proba(fresh, quiet=True) - 0.5).mean() < 0.1
    assert errors(cautious, rows).max() < 1e-4


@pytest.mark.parametrize(("shift", "learner"), [(0, "logistic_regression:encoding=rich"), (1.5, "boosting")])
def test_screening_keeps_the_columns_that_matter_and_promises_nothing_from_the_others(shift, learner, random):
    x, y = random.normal(size=(400, 3000)), np.arange(400) % 2
    x[:, -5:] += shift * y[:, None]
    model = metakin.fit(x[:100], y[:100], learner=learner, quiet=True)
    accuracy = (model.predict(x[100:], quiet=True) == y[100:]).mean()
    assert model.expected_score == pytest.approx(accuracy, abs=0.13)
    assert accuracy > 0.88 if shift else model.expected_score < 0.6

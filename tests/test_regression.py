"""Regression through every command."""

import io

import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, as_rows, refusal, run
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

MASS = [PENGUINS[0], "--target", "body_mass_g"]
MEASURES = {"rmse": root_mean_squared_error, "mae": mean_absolute_error, "r2": r2_score}


def friedman(rows, seed=0):
    """The noise grows with x5, which otherwise says nothing."""
    x, y = make_friedman1(rows, 6, random_state=seed)
    noise = np.random.default_rng(seed).normal(size=rows) * (0.2 + 3 * x[:, 5])
    return pd.DataFrame(x).add_prefix("x").assign(y=y + noise)


def save(table, folder, name="table.csv"):
    table.to_csv(folder / name, index=False)
    return folder / name


def fit_and_predict(folder, train, new, *flags):
    said = as_json("fit", save(train, folder), "--output", folder / "model", "--effort=quick", *flags)
    return said, pd.read_csv(io.StringIO(run("predict", folder / "model", save(new, folder, "new.csv")).stdout))


def test_the_task_is_guessed_said_and_overridden(tmp_path):
    path = save(friedman(60), tmp_path)
    for table in [path], MASS:
        assert "--task classification" in run("inspect", *table).stderr
        assert as_json("inspect", *table)["task"] == "regression"
    assert len(as_json("inspect", path, "--task=classification")["classes"]) == 60
    assert as_json("inspect", *MASS, "--task=regression")["numbers"]["min"] == 2700
    assert as_json("benchmark", *MASS, "--measure=mae", "--learners=ridge")["task"] == "regression"
    assert "'Adelie'" in refusal("inspect", *PENGUINS, "--task=regression")
    for flag in "--measure=accuracy", "--measure=f1", "--portfolio=paper", "--positive=1", "--learners=lda":
        assert "regression" in refusal("benchmark", path, "--task=regression", flag)


@pytest.mark.parametrize("measure", MEASURES)
def test_scores_equal_scikit_learns_with_weights(measure, tmp_path):
    table = friedman(120).assign(w=np.arange(120) % 4 + 1)
    flags = [save(table, tmp_path), "--target=y", "--weight-by=w", "--learners=ridge", "--repeats=1"]
    rows = pd.DataFrame(as_json("benchmark", *flags, "--predictions")["predictions"]).sort_values("row")
    due = MEASURES[measure](table.y, rows.ridge, sample_weight=table.w)
    assert as_json("benchmark", *flags, "--measure", measure)["results"][0]["mean"] == pytest.approx(due)


@pytest.mark.parametrize(
    ("learner", "peer"), [("ridge:penalty=3:encoding=plain", Ridge(3)), ("knn", KNeighborsRegressor())]
)
def test_a_learner_predicts_what_its_peer_does(learner, peer, tmp_path):
    table = friedman(100)
    found = as_json("benchmark", save(table, tmp_path), "--learners", learner, "--repeats=1", "--predictions")
    rows, y = pd.DataFrame(found["predictions"]).sort_values("row"), table.pop("y")
    is_tested = rows.fold.to_numpy() == 1
    due = make_pipeline(StandardScaler(), peer).fit(table[~is_tested], y[~is_tested]).predict(table[is_tested])
    assert rows[learner][is_tested].to_numpy() == pytest.approx(due, rel=1e-3)


def test_every_learner_learns_and_a_logarithm_suits_a_product(tmp_path):
    table = friedman(400)
    assert min(own["mean"] for own in as_json("benchmark", save(table, tmp_path), "--measure=r2")["results"]) > 0.4
    table["y"] = np.exp(3 * table.x0 + table.x1)
    scores = {own["learner"]: own["mean"] for own in as_json("benchmark", save(table, tmp_path))["results"]}
    assert scores["ridge:target=log"] < scores["ridge"] / 3


def test_no_tuned_learner_fails_on_copies_constant_columns_and_weights(tmp_path):
    table = friedman(12).assign(same=1, weight=np.arange(12) ** 2 + 1).iloc[np.arange(20) % 12]
    flags = ["--target=y", "--task=regression", "--keep=same", "--weight-by=weight", "--portfolio=tuned"]
    results = as_json("benchmark", save(table, tmp_path), *flags)["results"]
    assert len(results) == 28 and all(own["mean"] < 4 * table.y.std() for own in results)
    # With time to spare, `fit` runs the drawn learners too.
    said = as_json("fit", save(table, tmp_path), *flags, "--time-limit=600", "--output", tmp_path / "model")
    assert len(said["race"]) > 100 and all(own["mean"] < 4 * table.y.std() for own in said["race"])
    assert not any("failed" in warning for warning in said["warnings"])


def test_a_model_beats_a_peer_as_it_says_and_its_intervals_follow_the_noise(tmp_path):
    train, new = friedman(1200), friedman(4000, 1)
    said, rows = fit_and_predict(tmp_path, train, new)
    assert list(rows) == ["row", "prediction", "low", "high"] and (said["task"], said["measure"]) == (
        "regression",
        "rmse",
    )
    peer = HistGradientBoostingRegressor().fit(train.drop(columns="y"), train.y).predict(new.drop(columns="y"))
    error = root_mean_squared_error(new.y, rows.prediction)
    assert error < root_mean_squared_error(new.y, peer) and said["expected_score"] == pytest.approx(error, rel=0.1)
    is_covered, widths, is_noisy = new.y.between(rows.low, rows.high), rows.high - rows.low, new.x5 > 0.5
    assert is_covered.groupby(is_noisy).mean().between(0.72, 0.88).all()
    assert widths[is_noisy].mean() > 1.5 * widths[~is_noisy].mean()
    for level in "0.95", "95":
        wide = pd.DataFrame(
            as_json("predict", tmp_path / "model", tmp_path / "new.csv", "--level", level)["predictions"]
        )
        assert new.y.between(wide.low, wide.high).mean() == pytest.approx(0.95, abs=0.025)
    assert "--level" in run("predict", tmp_path / "model", tmp_path / "new.csv", "--level=100", status=2).stderr


def test_a_model_repeats_at_any_number_of_threads(tmp_path):
    for threads in "13":
        run("fit", *MASS, "--task=regression", "--effort=quick", "--output", tmp_path / threads, "--threads", threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize(("factor", "offset"), [(1e12, 0), (1e-9, 0), (1, 1e9), (-1, 0)])
def test_the_units_of_the_target_do_not_matter(factor, offset, tmp_path):
    train, new = friedman(300), friedman(300, 1)
    said, rows = fit_and_predict(tmp_path, train.assign(y=train.y * factor + offset), new, "--measure=r2")
    y = new.y * factor + offset
    assert (
        r2_score(y, rows.prediction) > 0.7 < said["expected_score"]
        and 0.7 < y.between(rows.low, rows.high).mean() < 0.9
    )


def test_odd_targets_give_a_sound_model_or_a_clear_error(tmp_path):
    train, new = friedman(300), friedman(300, 1)
    for written in "${:,.2f}", "{:.2f} €", "{:.2f} kg":
        _, rows = fit_and_predict(tmp_path, train.assign(y=(100 * train.y).map(written.format)), new)
        assert r2_score(100 * new.y, rows.prediction) > 0.7
    said, rows = fit_and_predict(tmp_path, train.assign(y=train.y.mask(train.index == 7, 1e9)), new)
    assert r2_score(new.y, rows.prediction) > 0.7 and "row 8 has" in said["warnings"][0]
    said, rows = fit_and_predict(tmp_path, train.assign(y=5.0 + (train.index % 100 == 0)), new, "--task=regression")
    assert abs(rows.prediction - 5).mean() < 0.05 and "Nothing clearly beats" in said["warnings"][-1]
    for y, cause in (5, "nothing to predict"), (train.y * 1e200, "other units"):
        assert cause in refusal("recommend", save(train.assign(y=y), tmp_path), "--task=regression")


def test_advice_tells_a_line_from_a_curve_and_noise_from_both(tmp_path):
    table, noise = friedman(400), np.random.default_rng(5).normal(size=400)
    curved = as_json("recommend", save(table, tmp_path), "--race")
    assert not curved["ranking"][0]["learner"].startswith(("ridge", "knn")) and "AutoRegressor" in curved["code"]
    first = as_json("recommend", save(table.assign(y=9 * table.x0 - 4 * table.x1 + noise), tmp_path))["ranking"][0]
    assert first["low"] - 0.05 < 1 < first["high"] + 0.05 and first["learner"] in ("ridge", "splines", "kernel_ridge")
    said = as_json("recommend", save(table.assign(y=noise), tmp_path), "--portfolio=tuned", "--measure=r2")
    assert said["ranking"][0]["expected_score"] <= 0 and "Nothing clearly beats" in said["warnings"][0]


def test_leaks_groups_and_drift_raise_alarms_and_the_estimate_is_that_of_their_flags(tmp_path):
    table, rng = friedman(600), np.random.default_rng(3)

    def said(table, *flags):
        return as_json("fit", save(table, tmp_path), "--target=y", "--effort=quick", "-o", tmp_path / "model", *flags)

    assert said(table)["warnings"] == []
    assert "--ignore 'tax'" in said(table.assign(tax=np.exp(table.y / 9)))["warnings"][0]
    assert "whether it has a value" in said(table.assign(fee=table.x0.where(table.y > 12)))["warnings"][0]
    patients = np.arange(600) % 60
    visits = table.assign(patient=patients, age=rng.random(60)[patients], y=table.y + 8 * rng.normal(size=60)[patients])
    drifting = table.assign(date=np.arange(600) // 2, y=table.y + 10 * np.sin(np.arange(600) / 15))
    for odd, flag, column in (visits, "--group-by", "patient"), (drifting, "--order-by", "date"):
        plain = said(odd)
        assert f"{flag} '{column}'" in plain["warnings"][0]
        independent = said(odd, "--independent-rows")["expected_score"]
        assert plain["expected_score"] == said(odd, flag, column)["expected_score"] > 1.3 * independent


def test_beta_is_that_of_a_naive_reference_with_ties(tmp_path):
    table = friedman(1100).round({"y": 0})
    y, x = table.y.to_numpy(), table.drop(columns="y").to_numpy()
    x, due = (x - x.min(axis=0)) / np.ptp(x, axis=0), []
    for row in range(len(y)):
        gaps, distances = (np.delete(values, row) for values in (abs(y - y[row]), np.linalg.norm(x - x[row], axis=1)))
        is_alike, weights = gaps <= np.sort(gaps)[-(-len(gaps) // 5) - 1], 1 / (1 + distances)
        due.append(weights[is_alike & (distances <= np.sort(distances)[is_alike.sum() - 1])].sum() / weights.sum())
    found = as_json("hardness", save(table, tmp_path), "--task=regression")["rows"]
    assert [row["beta"] for row in found] == pytest.approx(due, abs=1e-5) and found[0]["target"] == y[0]


def test_slipped_decimal_points_are_found_and_mended(tmp_path):
    table = pd.read_csv(PENGUINS[0]).dropna().reset_index(drop=True)
    right = table.body_mass_g.copy()
    table.loc[[5, 50, 200], "body_mass_g"] *= [10, 0.1, 100]
    rows = as_json("hardness", save(table, tmp_path), *MASS[1:], "--task=regression", "--suspects")["rows"]
    accused = {row["row"] - 1: row["suggested"] for row in rows if row["suspicion"] > 0.5}
    assert accused == pytest.approx(right[[5, 50, 200]].to_dict())


def test_meta_features_that_need_classes_are_null_with_that_reason(tmp_path):
    found = as_json("describe", save(friedman(80), tmp_path))
    assert found["features"]["n1"] is None and found["undefined"]["n1"] == "it needs classes"
    assert (
        found["features"]["regression.t2"] == 80 / 6 and found["features"]["sd.mean"] and found["features"]["beta.mean"]
    )
    assert as_json("describe", *PENGUINS, "--features=regression.c1")["undefined"] == {
        "regression.c1": "it needs a regression"
    }


def test_one_knowledge_base_learns_both_kinds_and_serves_each(tmp_path):
    folder, own = tmp_path / "tables", ["--knowledge", tmp_path / "own.sqlite"]
    folder.mkdir()
    paths = [save(friedman(50, seed), folder, f"t{seed}.csv") for seed in range(3)]
    assert as_json("learn", folder, *own, "--portfolio=standard,tuned", "--repeats=1")["datasets"] == 3
    assert as_json("evaluate", *own, "--folds=3")["measure"] == "rmse"
    assert as_json("evaluate", *own, "--folds=3", "--portfolio=tuned", "--task=regression")["datasets"] == 3
    classes = save(friedman(50).assign(y=lambda table: table.y > 14), folder, "classes.csv")
    assert as_json("learn", folder, *own, "--repeats=1")["up_to_date"] == 3 * 16
    assert [as_json("recommend", path, *own)["known_datasets"] for path in (paths[0], classes)] == [3, 1]
    assert as_json("recommend", paths[0], *own, "--portfolio=tuned")["known_datasets"] == 3
    nearest = as_json("similar", paths[1], *own)["neighbours"][0]
    assert (nearest["dataset"], nearest["dissimilarity"]) == ("t1", 0)
    run("knowledge", "export", tmp_path / "scores.csv", *own, "--task=regression")
    assert pd.read_csv(tmp_path / "scores.csv").r2.count() == 3 * 10 * 5


def test_the_shipped_experience_serves_comparisons_and_the_report(tmp_path):
    assert len(as_rows("knowledge", "list", "--task=regression")) == 144
    assert as_json("evaluate", "--task=regression", "--selector=landmarks")["selectors"][1]["gap_closed"] > 0.6
    path = save(friedman(80), tmp_path)
    assert as_json("compare", path, path)["dissimilarity"] == 0
    run("report", path, "--output", tmp_path / "page.html")
    assert all(words in (tmp_path / "page.html").read_text() for words in ["fifth 5", "regression.c1", "rmse"])

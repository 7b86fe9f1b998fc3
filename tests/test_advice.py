"""`recommend`, `evaluate`, and moving results between programs."""

import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, refusal, run


def write(folder, x, y, name="table.csv"):
    pd.DataFrame(x).add_prefix("x").assign(label=y).to_csv(folder / name, index=False)
    return folder / name


def learners(found):
    return [entry["learner"] for entry in found["ranking"]]


def test_the_advice_follows_the_boundary(tmp_path):
    x = np.random.default_rng(0).normal(size=(600, 10))
    assert learners(as_json("recommend", write(tmp_path, x, x.sum(1) > 0)))[0] in {
        "logistic_regression",
        "lda",
        "mlp",
    }
    crossed = as_json("recommend", write(tmp_path, x[:, :4], x[:, 0] * x[:, 1] > 0))
    assert {"logistic_regression", "lda"} < set(learners(crossed)[-4:])
    assert any("Linear models trail" in reason for reason in crossed["reasons"])


def test_names_and_units_change_nothing(tmp_path):
    frame = pd.read_csv(PENGUINS[0])
    frame["body_mass_g"] = frame["body_mass_g"] / 453.6 + 7
    frame["species"] = frame["species"].str[::-1]
    frame["island"] = frame["island"].str[::-1]
    frame.add_prefix("z").to_csv(tmp_path / "other.csv", index=False)
    ours, other = (
        as_json("recommend", *PENGUINS),
        as_json("recommend", tmp_path / "other.csv", "-t", "zspecies"),
    )
    assert learners(ours) == learners(other)
    assert [e["expected_score"] for e in ours["ranking"]] == pytest.approx(
        [e["expected_score"] for e in other["ranking"]], abs=1e-3
    )


def test_the_code_to_paste_fits_the_raw_table():
    scope, frame = {}, pd.read_csv(PENGUINS[0])
    exec(as_json("recommend", *PENGUINS)["code"], scope)
    labels = frame.pop("species")
    assert scope["model"].fit(frame[::2], labels[::2]).score(frame[1::2], labels[1::2]) > 0.95


def test_warnings(tmp_path):
    rng = np.random.default_rng(0)
    warnings = " ".join(
        as_json("recommend", write(tmp_path, rng.normal(size=(400, 5)), rng.random(400) < 0.1))["warnings"]
    )
    assert "majority class" in warnings
    assert "--measure balanced-accuracy" in warnings
    strange = write(tmp_path, rng.normal(size=(1500, 1)), [f"c{row % 500}" for row in range(1500)])
    assert any("unlike all" in warning for warning in as_json("recommend", strange)["warnings"])
    assert as_json("recommend", *PENGUINS)["warnings"] == []


def test_a_race_measures_what_a_benchmark_does():
    raced = [entry for entry in as_json("recommend", *PENGUINS, "--race")["ranking"] if entry["measured"]]
    means = {result["learner"]: result["mean"] for result in as_json("benchmark", *PENGUINS)["results"]}
    assert len(raced) >= 3
    assert raced[0]["measured"]["mean"] == max(entry["measured"]["mean"] for entry in raced)
    assert all(abs(entry["measured"]["mean"] - means[entry["learner"]]) < 0.015 for entry in raced)


@pytest.mark.parametrize(
    "selector", ["average", "all-nn", "all-nn-conventional", "dissimilarity", "pair-vote", "dboost"]
)
def test_every_selector_ranks_every_learner(selector):
    assert len(set(learners(as_json("recommend", *PENGUINS, "--selector", selector)))) == 11


@pytest.mark.parametrize(
    ("measure", "least"), [("accuracy", 0.8), ("balanced-accuracy", 0.6), ("roc-auc", 0.7), ("log-loss", 0.7)]
)
def test_the_default_wins_and_its_chances_come_true(measure, least):
    selectors = as_json("evaluate", "--measure", measure, "--selector=landmarks,all-nn,all-nn-conventional")[
        "selectors"
    ]
    (default,) = [selector for selector in selectors if selector["default"]]
    assert default["gap_closed"] == max(selector["gap_closed"] for selector in selectors) >= least
    assert all(
        abs(bin["stated"] - bin["observed"]) < (0.1 if measure.endswith("accuracy") else 0.15)
        for bin in default["calibration"]["chances"]
    )
    assert abs(default["calibration"]["range_coverage"] - 0.8) < 0.05


def test_similar_shows_one_table_of_a_family_unless_asked():
    each, whole = (
        [known["family"] for known in as_json("similar", *PENGUINS, "--top", 30, *flags)["neighbours"]]
        for flags in ([], ["--whole-families"])
    )
    assert len(set(each)) == 30 > len(set(whole))
    assert each[: len(set(whole))] == list(dict.fromkeys(whole))


def test_compare_and_similar():
    assert as_json("compare", PENGUINS[0], *PENGUINS)["dissimilarity"] == 0
    distances = [known["dissimilarity"] for known in as_json("similar", *PENGUINS, "--top", 8)["neighbours"]]
    assert distances == sorted(distances)
    assert len(distances) == 8
    columns = {column["name"]: column for column in as_json("describe", *PENGUINS, "--columns")["columns"]}
    assert (columns["island"]["distinct"], columns["island"]["mean"], columns["sex"]["missing_share"]) == (
        3,
        None,
        11 / 344,
    )


@pytest.mark.parametrize("destination", ["scores.csv", "scenario"])
def test_exported_results_import_as_they_were(destination, tmp_path):
    store = ["--knowledge", tmp_path / "copy.sqlite"]
    run("knowledge", "export", tmp_path / destination)
    run("knowledge", "import", tmp_path / destination, *store)
    run("knowledge", "export", tmp_path / "again.csv", *store)
    run("knowledge", "export", tmp_path / "first.csv")
    first, again = (
        pd.read_csv(tmp_path / name).groupby(["dataset", "learner"])["accuracy"].mean()
        for name in ["first.csv", "again.csv"]
    )
    pd.testing.assert_series_equal(first, again, rtol=1e-12)


def test_a_table_of_errors_under_a_given_split(tmp_path):
    (tmp_path / "errors.csv").write_text("id,p,q\n01,0.1,0.3\n02,0.2,0.3\n03,0.5,0.1\n04,?,0.4\n")
    (tmp_path / "split.csv").write_text("id,split\n01,train\n02,train\n03,test\n04,test\n")
    store = ["--knowledge", tmp_path / "mine.sqlite"]
    run("knowledge", "import", tmp_path / "errors.csv", "--lower-is-better", *store)
    # Training prefers p. It then loses 0.4 on one table, and where it failed it counts as the worst that did not.
    assert as_json("evaluate", *store, "--split", tmp_path / "split.csv")["selectors"][0]["regret"] == pytest.approx(
        0.2
    )
    assert learners(as_json("recommend", *PENGUINS, *store)) == ["q", "p"]
    assert "built-in" in refusal("recommend", *PENGUINS, *store, "--race")


def test_merging_keeps_both_and_refuses_a_clash(tmp_path):
    x = np.random.default_rng(0).normal(size=(40, 2))
    for name, table in [("mine", "garden.csv"), ("clash", "iris.csv")]:
        (tmp_path / name).mkdir()
        write(tmp_path / name, x, x[:, 0] > 0, table)
        run("learn", tmp_path / name, "--knowledge", tmp_path / f"{name}.sqlite")
    store = ["--knowledge", tmp_path / "mine.sqlite"]
    run("knowledge", "merge", "shipped", *store)
    assert "another table named 'iris'" in refusal("knowledge", "merge", tmp_path / "clash.sqlite", *store)
    assert as_json("recommend", *PENGUINS, *store)["known_datasets"] == 279
    assert as_json("similar", tmp_path / "mine" / "garden.csv", *store)["neighbours"][0]["dissimilarity"] == 0


def test_a_benchmark_of_some_learners_scores_them_as_one_of_all():
    every = {result["learner"]: result for result in as_json("benchmark", *PENGUINS)["results"]}
    some = as_json("benchmark", *PENGUINS, "--learners", "mlp,knn", "--timings")["results"]
    assert {one["learner"]: one["scores"] for one in some} == {id: every[id]["scores"] for id in ["mlp", "knn"]}
    assert all(one["fit_seconds"] > 0 and one["predict_seconds"] > 0 for one in some)
    assert "fit_seconds" not in every["mlp"]
    assert "did you mean 'mlp'" in run("benchmark", *PENGUINS, "--learners", "mlp2", status=2).stderr

"""Budgets for the rows of a table and for the size and speed of a model, and the columns that `predict` writes."""

import io
import json
import subprocess
import sys

import metakin
import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import log_loss


def table(n, seed=0, width=5):
    random = np.random.default_rng(seed)
    rows = (
        pd.DataFrame(random.normal(size=(n, width)).round(4)).add_prefix("x").assign(plan=random.choice(list("abc"), n))
    )
    return rows.assign(
        y=rows.x0 * rows.x1 + np.sin(3 * rows.x2) + (rows.plan == "b") + 0.5 * random.normal(size=n) > 0.3
    )


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "metakin", *map(str, arguments)], capture_output=True, text=True)


def test_a_model_is_pruned_to_its_size_and_says_what_that_cost(tmp_path):
    rows, new, path = table(2000), table(10_000, 1), tmp_path / "model.metakin"
    whole = metakin.fit(rows, output=path, quiet=True)
    content, losses = path.read_bytes(), [log_loss(new.y, whole.predict_proba(new))]
    assert metakin.inspect(path).cost.bytes == len(content) and whole.pruning_loss is None
    for most in len(content) // 4, 45_000:
        model = metakin.fit(rows, output=path, max_size=most, quiet=True)
        losses.append(log_loss(new.y, model.predict_proba(new)))
        assert path.stat().st_size <= most and "pruned to its budget" in repr(metakin.load(path))
        assert losses[-1] / losses[0] - 1 == pytest.approx(model.pruning_loss, abs=0.08)
        assert (model.predict(new) == new.y).mean() == pytest.approx(model.expected_score, abs=0.03)
    assert losses[2] > losses[0]
    metakin.fit(rows, output=path, max_size=10 * len(content), max_predict_time=10.0, quiet=True)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "flags, status, message",
    [
        (["--max-size", "100B"], 1, "above the 100 of --max-size"),
        (["--max-predict-time", "1ns"], 1, "µs of --max-predict-time"),
        (["--max-predict-time", "5"], 2, "unit"),
        (["--max-size", "0"], 2, "above 0"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(tmp_path, flags, status, message):
    table(300).to_csv(tmp_path / "rows.csv", index=False)
    done = run("fit", tmp_path / "rows.csv", "--effort", "quick", "-o", tmp_path / "m.metakin", *flags)
    assert (done.returncode, message in done.stderr) == (status, True) and not (tmp_path / "m.metakin").exists()


def test_the_same_rows_are_sampled_from_a_stream_as_from_memory(tmp_path):
    """The table has more cells than a reader holds at once, and than the limit allows."""
    rows = table(240_000, width=40).assign(name=lambda own: "n" + own.index.astype(str))
    rows.to_parquet(tmp_path / "rows.parquet")
    pyarrow.csv.write_csv(pq.read_table(tmp_path / "rows.parquet"), tmp_path / "rows.csv")
    keywords = {"target": "y", "learner": "logistic_regression", "max_rows": 2000, "predictions": True, "quiet": True}
    due = metakin.fit(rows, **keywords)
    drawn = due.out_of_fold["row"] - 1
    assert len(drawn) == 2000 and np.histogram(drawn, 4)[0] == pytest.approx([500] * 4, abs=70)
    assert "a random sample of 2000 of the 240000 rows" in due.notes[0]
    by_hand = metakin.fit(rows.iloc[drawn], **keywords | {"max_rows": None})
    assert np.array_equal(by_hand.predict_proba(rows[:50]), due.predict_proba(rows[:50]))
    for name in "rows.csv", "rows.parquet":
        found = metakin.fit(tmp_path / name, max_cells=100_000, **keywords)
        assert np.array_equal(found.out_of_fold["row"] - 1, drawn)
        assert found.predict_proba(rows[:50]) == pytest.approx(due.predict_proba(rows[:50]))
        with pytest.raises(metakin.InputError, match="--max-rows"):
            metakin.fit(tmp_path / name, max_cells=100_000)


def test_predict_writes_the_columns_asked_for_with_their_types(tmp_path):
    rows, model, source = table(200), tmp_path / "model.metakin", tmp_path / "new.parquet"
    due = metakin.fit(rows, output=model, effort="quick", quiet=True).predict(rows)
    kept = {
        "id": 2**60 + np.arange(200),
        "day": pd.date_range("2020-01-01", periods=200).date,
        "code": [f"{own:04}" for own in range(200)],
        "flag": pd.array([True, None] * 100),
        "price": np.linspace(0, 1, 200, dtype=np.float32),
    }
    rows.assign(**kept).to_parquet(source)
    names = [*kept, "x0", "prediction"]
    assert run("predict", model, source, "--columns", ",".join(names), "-o", tmp_path / "out.parquet").returncode == 0
    found = pq.read_table(tmp_path / "out.parquet")
    assert found.column_names == names and found["prediction"].to_pylist() == due.tolist()
    assert found.select(names[:-1]).to_pylist() == pq.read_table(source, columns=names[:-1]).to_pylist()
    written = pd.read_csv(io.StringIO(run("predict", model, source, "--columns", "prediction,id").stdout))
    assert list(written) == ["prediction", "id"] and np.array_equal(written.id, kept["id"])
    assert np.array_equal(written.prediction, due)
    found = json.loads(run("predict", model, source, "--columns", "code,row", "--format", "json").stdout)
    assert found["predictions"][7] == {"code": "0007", "row": 8}
    for wrong in "probability.maybe", "nothing":
        done = run("predict", model, source, "--columns", wrong)
        assert done.returncode and wrong in done.stderr and not done.stdout

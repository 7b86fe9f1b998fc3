"""Records, Dask frames and MLflow."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask.dataframe as dd
import metakin
import metakin.mlflow
import mlflow
import numpy as np
import pandas as pd
import pytest


def orders(rows, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "origin": random.choice(["JFK", "LAX", "007", "NA"], rows),
            "price": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
            "items": random.integers(1, 9, rows),
            "is_gift": random.random(rows) < 0.3,
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D")).astype(str),
        }
    )
    signal = table.price.fillna(2) + (table.origin == "007") + table.is_gift - table["items"] / 4
    return table, signal + 0.3 * random.normal(size=rows)


(X, Y), (NEW, _) = orders(600, 0), orders(40, 1)


@pytest.fixture(scope="module")
def model():
    return metakin.fit(X, np.where(Y > 0, "late", "on time"), learner="boosting", quiet=True)


@pytest.mark.parametrize("learner", ["boosting", "boosting:shape=leafwise", "kernel_ridge"])
def test_a_record_in_any_form_is_the_row_of_a_frame(learner):
    model = metakin.fit(X, Y, learner=learner, quiet=True)
    rows = NEW.assign(origin=[None, "SFO", *NEW.origin[2:]], other=1)
    due, records = model.predict_range(rows, quiet=True), rows.to_dict("records")
    assert model.predict_range(records, quiet=True) == pytest.approx(due, rel=1e-6)
    for form in dict, pd.Series, lambda own: own | {"day": pd.Timestamp(own["day"]), "items": np.int8(own["items"])}:
        found = np.concatenate([model.predict(form(record), quiet=True) for record in records])
        assert found == pytest.approx(model.predict(rows, quiet=True), rel=1e-6)


def test_a_record_is_refused_or_noted_as_a_row_is(model, caplog):
    record = NEW.to_dict("records")[0]
    with pytest.raises(metakin.InputError, match="lacks the column 'price'"):
        model.predict({name: cell for name, cell in record.items() if name != "price"})
    with pytest.raises(metakin.InputError, match="'price'.*'cheap'"):
        model.predict(record | {"price": "cheap"})
    model.predict(record | {"origin": "SFO"})
    assert "'SFO'" in caplog.text


def test_threads_share_a_model(model):
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(model.predict_proba, 20 * NEW.to_dict("records")))
    assert (np.concatenate(found) == np.tile(model.predict_proba(NEW), (20, 1))).all()


def test_a_dask_frame_is_predicted_lazily_with_its_partitions_and_index(model):
    rows, read = NEW.set_index(NEW.index * 3 + 7), []
    frame = dd.from_pandas(rows, npartitions=3)
    watched = frame.map_partitions(lambda part: read.append(1) or part, meta=frame._meta)
    classes, probabilities = model.predict(watched), model.predict_proba(watched)
    assert not read and classes.divisions == frame.divisions
    assert classes.compute(scheduler="sync").to_dict() == dict(zip(rows.index, model.predict(rows), strict=True))
    assert (probabilities.compute()["probability.late"] == model.predict_proba(rows)[:, 0]).all()
    with pytest.raises(metakin.InputError, match="'price'"):
        model.predict(frame.drop(columns="price"))


def test_mlflow_stores_the_models_own_file_and_gives_the_columns_of_predict(model, tmp_path):
    metakin.mlflow.save_model(model, tmp_path / "saved")
    served, rows = mlflow.pyfunc.load_model(tmp_path / "saved"), NEW.astype({"origin": "category"})[5:]
    found = served.predict(rows)
    assert (
        list(found)
        == served.metadata.signature.outputs.input_names()
        == ["prediction", "probability.late", "probability.on time"]
    )
    assert served.metadata.signature.inputs.input_names() == model.columns and found.index.equals(rows.index)
    assert (found.iloc[:, 1:] == model.predict_proba(rows)).all(axis=None)
    assert metakin.mlflow.load_model(tmp_path / "saved").to_dict() == model.to_dict()
    assert {file.suffix for file in (tmp_path / "saved").iterdir()} == {"", ".metakin", ".txt", ".yaml"}
    with pytest.raises(metakin.UsageError, match="not an empty folder"):
        metakin.mlflow.save_model(model, tmp_path / "saved")


def test_a_logged_model_has_its_estimate_as_metrics_and_is_in_the_registry(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "runs").as_uri())
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    estimator = metakin.AutoRegressor(learner="ridge").fit(X, Y)
    with mlflow.start_run() as run:
        metakin.mlflow.log_model(estimator, registered_model_name="delays")
    assert mlflow.get_run(run.info.run_id).data.metrics["rmse.expected_score"] == estimator.model_.expected_score
    assert (metakin.mlflow.load_model("models:/delays/1").predict(NEW) == estimator.predict(NEW)).all()


def test_mlflow_serves_it(model, tmp_path):
    metakin.mlflow.save_model(model, tmp_path / "saved")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["mlflow", "models", "serve", "-m", "saved", "--host=127.0.0.1", f"--port={port}", "--env-manager=local"]
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    server = subprocess.Popen(command, cwd=tmp_path, env=variables, start_new_session=True)
    body = json.dumps({"dataframe_records": json.loads(NEW.to_json(orient="records", double_precision=15))}).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, {"Content-Type": "application/json"})
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as response:
            found = pd.DataFrame(json.load(response)["predictions"])
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()
    assert list(found.prediction) == list(model.predict(NEW))
    assert found["probability.late"].to_numpy() == pytest.approx(model.predict_proba(NEW)[:, 0])

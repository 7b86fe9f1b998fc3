"""An MLflow flavour, which stores a model's own file and no pickle. Importing this module needs MLflow and pandas."""

import os
import sys
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
import yaml
from mlflow.models import Model as Metadata
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from . import _model, _native
from ._model import Model, _probability_names
from .errors import UsageError
from .options import FilePath

__all__ = ["FLAVOR_NAME", "load_model", "log_model", "save_model"]

FLAVOR_NAME = "metakin"

_FILE = "model.metakin"
_ESTIMATE = ("expected_score", "low", "high", "baseline")
_LABEL_TYPES = {"text": "string", "integer": "long", "number": "double", "boolean": "boolean"}


class _Served:
    """The model as MLflow's `pyfunc` calls it."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def get_raw_model(self) -> Model:
        return self.model

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        columns = self.model._columns(self.model._predict(data, None, False, {}), self.model.classes)
        return pd.DataFrame(columns, index=getattr(data, "index", None) if hasattr(data, "iloc") else None)


def _signature(model: Model) -> ModelSignature:
    """MLflow converts no whole number to a double, and no pandas category to a string. So a column that may come in
    several types has none."""
    described = model.to_dict()
    inputs = [ColSpec("double" if own["has_fractions"] else AnyType(), own["name"]) for own in described["columns"]]
    if model.task == "regression":
        kind = "datetime" if described.get("predicts_dates") else "double"
        outputs = [ColSpec(kind, name) for name in ("prediction", "low", "high")]
    else:
        outputs = [ColSpec(_LABEL_TYPES[described["label_type"]], "prediction")]
        outputs += [ColSpec("double", name) for name in _probability_names(model.classes)]
    return ModelSignature(Schema(inputs), Schema(outputs))


def _fitted(model: Any) -> Model:
    own = getattr(model, "model_", model)
    if not isinstance(own, Model):
        raise UsageError(f"give a metakin.Model or a fitted metakin estimator, and not a {type(model).__name__}")
    return own


def save_model(
    model: Any,
    path: FilePath,
    *,
    signature: ModelSignature | None = None,
    pip_requirements: list[str] | None = None,
    mlflow_model: Metadata | None = None,
) -> None:
    """Writes a folder that `load_model`, `mlflow.pyfunc.load_model` and ``mlflow models serve`` read.

    As a `pyfunc`, it gives a frame with the columns of the command's `predict`, but for `row`.

    Args:
        model: A `metakin.Model`, or a fitted `AutoClassifier` or `AutoRegressor`.
        path: A folder that does not exist, or is empty.
        signature: The inputs and outputs. By default, those of the model's schema.
        pip_requirements: What serving it needs. By default, these releases of metakin and MLflow, and pandas.
        mlflow_model: The metadata to add the flavour to.
    """
    folder, metadata = Path(path), mlflow_model or Metadata()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder; name another")
    folder.mkdir(parents=True, exist_ok=True)
    _fitted(model).save(folder / _FILE)
    # The signature is that of the file, in which labels of other types are text.
    stored = _model.load(folder / _FILE)
    needs = pip_requirements or [f"metakin=={_native.__version__}", f"mlflow=={mlflow.__version__}", "pandas"]
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in needs))
    python = ".".join(map(str, sys.version_info[:3]))
    environments = {
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {"channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": needs}]},
    }
    for name, environment in environments.items():
        (folder / name).write_text(yaml.safe_dump(environment))
    metadata.signature = signature or _signature(stored)
    estimate = {name: getattr(stored, name) for name in ("measure", *_ESTIMATE)}
    metadata.add_flavor(FLAVOR_NAME, data=_FILE, metakin_version=_native.__version__, **estimate)
    mlflow.pyfunc.add_to_model(metadata, __name__, data=_FILE, conda_env="conda.yaml", python_env="python_env.yaml")
    metadata.save(os.fspath(folder / "MLmodel"))


def log_model(model: Any, name: str = "model", *, registered_model_name: str | None = None, **saving: Any) -> Any:
    """Logs the model in the active run or a new one, and gives MLflow's `ModelInfo`.

    Its estimate becomes the metrics ``MEASURE.expected_score``, ``.low``, ``.high`` and ``.baseline``.

    Args:
        model: As for `save_model`.
        name: The model's name in the run.
        registered_model_name: If given, the name under which a new version is registered.
        **saving: The keywords of `save_model`.
    """
    fitted, flavour = _fitted(model), sys.modules[__name__]
    logged = Metadata.log(None, flavour, registered_model_name, name=name, model=fitted, **saving)
    metrics = {f"{fitted.measure}.{key}": getattr(fitted, key) for key in _ESTIMATE}
    mlflow.log_metrics(metrics, model_id=logged.model_id)
    return logged


def load_model(model_uri: str, dst_path: str | None = None) -> Model:
    """The `metakin.Model` at a path or at any of MLflow's addresses, such as ``models:/NAME/1``.

    Args:
        model_uri: Where it is.
        dst_path: A folder to download it to.
    """
    folder = Path(mlflow.artifacts.download_artifacts(os.fspath(model_uri), dst_path=dst_path))
    if FLAVOR_NAME not in Metadata.load(folder).flavors:
        raise UsageError(f"{model_uri} is no metakin model")
    return _model.load(folder / _FILE)


def _load_pyfunc(path: str) -> _Served:
    return _Served(_model.load(path))

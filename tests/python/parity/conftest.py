import pandas as pd
import pytest

from compatibility.program import Program
from compatibility.tables import write_known_tables, write_other_results, write_table


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Holds table.csv, other-table.csv, the folder `known` and known.sqlite, which was learned from it."""
    folder = tmp_path_factory.mktemp("client")
    write_table(folder / "table.csv", seed=1)
    write_table(folder / "other-table.csv", seed=2)
    write_other_results(folder)
    learn = ["learn", write_known_tables(folder / "known"), "--portfolio=standard,paper", "--folds=2", "--repeats=2"]
    Program().text(*learn, "--knowledge", folder / "known.sqlite")
    return folder


@pytest.fixture(autouse=True)
def within_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture
def frame(folder):
    return pd.read_csv(folder / "table.csv")


@pytest.fixture
def X(frame):
    return frame.drop(columns="label")


@pytest.fixture
def y(frame):
    return frame["label"]

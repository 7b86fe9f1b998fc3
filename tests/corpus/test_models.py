"""On the files of the corpus, a model survives its file, and the code to paste scores as the advice says."""

import gzip
import io
import re

import metakin
import numpy as np
import pandas as pd
import pytest
from command import run
from corpus import EFFORT, EVERY, SHARED, one_entry_in
from sklearn.model_selection import StratifiedKFold, cross_val_score

pytestmark = pytest.mark.filterwarnings("ignore")


def keywords(entry):
    ignored = [name for name in entry["ignore"].split(";") if name]
    return {"target": entry["target"], "ignore": ignored, "missing": entry["missing"] or None, "quiet": True}


@one_entry_in(EVERY)
def test_a_saved_model_predicts_as_the_one_in_memory(entry, tmp_path):
    path = SHARED / "corpus" / entry["file"]
    model = metakin.fit(path, output=tmp_path / "model", effort=EFFORT, **keywords(entry))
    due = model.predict_proba(path, quiet=True)
    assert (metakin.load(tmp_path / "model").predict_proba(path, quiet=True) == due).all()
    output = run("predict", tmp_path / "model", path).stdout
    rows = pd.read_csv(io.StringIO(output), float_precision="round_trip")
    assert len(rows) >= int(entry["rows"]) and (rows.iloc[:, 2:].to_numpy() == due).all()
    assert np.allclose(due.sum(axis=1), 1) and 0 <= model.low <= model.expected_score <= model.high <= 1


def as_csv(path, folder):
    """A CSV as it is. pandas reads no ARFF, so that becomes a CSV of the same cells, with the nominal columns."""
    if ".arff" not in path.name:
        return path, []
    header, data = re.split(r"(?im)^@data.*\n", gzip.decompress(path.read_bytes()).decode(errors="replace"), maxsplit=1)
    attributes = re.findall(r"""(?im)^@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{?)""", header)
    names = [name.strip("'\"") for name, _ in attributes]
    if re.search(r"(?m)^\{", data):
        rows = (dict(cell.split() for cell in row.split(",")) for row in re.findall(r"(?m)^\{(.*)\}", data))
        data = "\n".join(",".join(row.get(str(index), "0") for index in range(len(names))) for row in rows)
    cells = pd.read_csv(
        io.StringIO(data),
        names=names,
        dtype=str,
        keep_default_na=False,
        quotechar="'",
        escapechar="\\",
        comment="%",
        skipinitialspace=True,
        index_col=False,
    )
    cells.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv", [name for name, (_, brace) in zip(names, attributes, strict=True) if brace]


@one_entry_in(EVERY)
def test_the_code_to_paste_scores_as_advised(entry, tmp_path):
    path, nominal = as_csv(SHARED / "corpus" / entry["file"], tmp_path)
    advice = metakin.recommend(path, categorical=nominal, **keywords(entry))
    table, scope = pd.read_csv(path, low_memory=False), {}
    table = table[table[entry["target"]].notna() & (table[entry["target"]] != "?")]
    # Advice is for a sample of at most this many rows.
    table = table.sample(min(len(table), 5000), random_state=0)
    labels = table.pop(entry["target"]).astype(str)
    exec(advice.code, scope)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    score = cross_val_score(scope["model"], table, labels, cv=folds, error_score="raise").mean()
    first = advice.ranking[0]
    noise = np.sqrt((score * (1 - score) + 0.01) / len(table))
    if not first.low - 3 * noise <= score <= first.high + 3 * noise:
        # The advice is an estimate from trial runs, and may miss. The code must then match the native learner.
        read = keywords(entry) | {"target": None, "categorical": [name for name in nominal if name in table]}
        (native,) = metakin.benchmark(table, labels, learners=first.learner, repeats=1, **read).results
        print(f"advised {first.expected_score:.3f}, pasted {score:.3f}, native {native.mean:.3f}")
        assert score == pytest.approx(native.mean, abs=3 * noise), first.learner

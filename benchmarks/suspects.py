"""How well flipped labels are found, on every fourth table of the corpus with at most 5,000 rows and 100 columns."""

import gzip
import io
from pathlib import Path

import metakin
import numpy as np
import pandas as pd
import scipy.io.arff
from corpus import corpus
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors


def read(path: Path) -> pd.DataFrame:
    if ".csv" in path.name:
        return pd.read_csv(path)
    rows, _ = scipy.io.arff.loadarff(io.StringIO(gzip.decompress(path.read_bytes()).decode()))
    return pd.DataFrame(rows)


def disagreement(table: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    """The share of each row's ten nearest that are of another class, on the columns as β sees them."""
    numbers = table.select_dtypes("number")
    numbers = (numbers.fillna(numbers.mean()) - numbers.min()) / (numbers.max() - numbers.min())
    levels = [pd.get_dummies(table[name].astype(str)) for name in table.select_dtypes(exclude="number")]
    x = pd.concat([numbers, *levels], axis=1).to_numpy(float)
    nearest = NearestNeighbors(n_neighbors=10).fit(x).kneighbors(return_distance=False)
    return np.asarray((labels[nearest] != labels[:, None]).mean(axis=1))


def run(_: Path) -> None:
    folder, entries = corpus()
    results, rng = [], np.random.default_rng(0)
    for entry in [entry for entry in entries if int(entry["rows"]) <= 5000 and int(entry["columns"]) <= 100][::4]:
        try:
            table = read(folder / entry["file"]).dropna(subset=entry["target"])
        except (ValueError, UnicodeError):
            print(f"  SciPy cannot read {entry['file']}")
            continue
        table = table.drop(columns=[name for name in entry["ignore"].split(";") if name])
        labels, classes = pd.factorize(table.pop(entry["target"]))
        # A tenth of the rows get another class, drawn evenly.
        flipped = rng.permutation(len(labels)) < len(labels) // 10
        labels = np.where(flipped, (labels + rng.integers(1, len(classes), len(labels))) % len(classes), labels)
        found = metakin.hardness(table, labels.astype(str), suspects=True, quiet=True).to_pandas()
        used = [
            column["name"] for column in metakin.inspect(table, labels.astype(str), quiet=True).to_dict()["columns"]
        ]
        scores = {
            "suspicion": found["suspicion"],
            "10-NN disagreement": disagreement(table[used], labels),
            "β": -found["beta"],
        }
        results.append({name: roc_auc_score(flipped, score) for name, score in scores.items()})
    print(
        f"mean AUROC on {len(results)} tables:",
        *(f"{name} {mean:.3f};" for name, mean in pd.DataFrame(results).mean().items()),
    )

"""The models, pickles and knowledge bases that each release stored open whole, and give what they gave."""

import json
import shutil

import metakin
import pytest
from sklearn.base import clone

from .program import RELEASED
from .stored import answers, opened, table

STORED = {
    path.with_name(name): due
    for path in RELEASED.glob("stored-*/answers.json")
    for name, due in json.loads(path.read_text()).items()
}


def each(pattern):
    paths = [path for path in STORED if path.match(pattern)]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.name}")


@each("*")
def test_it_gives_what_it_gave(path, tmp_path):
    stored = opened(tmp_path / shutil.copy(path, tmp_path))
    assert answers(stored) == [pytest.approx(due, rel=1e-5) if isinstance(due, float) else due for due in STORED[path]]
    assert repr(stored)


@each("auto_*.pickle")
def test_an_estimator_can_be_fitted_again(path):
    estimator, x = opened(path), table(1)
    labels = x.pop("label")
    again = clone(estimator).fit(x, labels if hasattr(estimator, "classes_") else x.length * x.width)
    assert [member.learner for member in again.model_.members] == [estimator.learner]
    assert estimator.model_.holds.training_rows == [estimator.learner]


@each("tuned.sqlite")
def test_fit_follows_a_stored_order(path, tmp_path):
    knowledge = shutil.copy(path, tmp_path)
    own, shipped = (metakin.fit(table(1), effort="quick", knowledge=given, quiet=True) for given in (knowledge, None))
    assert {raced.learner for raced in own.race} - {raced.learner for raced in shipped.race}

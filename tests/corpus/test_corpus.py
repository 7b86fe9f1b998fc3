"""Every file of the corpus reads and runs."""

from command import as_json
from corpus import EVERY, arguments, one_entry_in


@one_entry_in(1)
def test_the_shape_is_that_of_the_manifest(entry):
    found = as_json("inspect", *arguments(entry))
    unasked = [column for column in found["dropped"] if column["reason"] != "ignored"]
    shape = (found["rows"], len(found["classes"]), len(found["columns"]) + len(unasked))
    assert shape == (int(entry["rows"]), int(entry["classes"]), int(entry["columns"]))


@one_entry_in(1 + EVERY // 5)
def test_every_group_runs_and_explains_its_nulls(entry):
    found = as_json("describe", *arguments(entry), "--groups", "all", "--max-rows", 1000)
    assert {id for id, value in found["features"].items() if value is None} == set(found["undefined"])
    assert not [id for id, reason in found["undefined"].items() if "too large" in reason]

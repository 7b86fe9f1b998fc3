"""The comparers report what breaks a user, and let the rest pass."""

from . import flags, listing, outputs

HELP = """Usage: demo [OPTIONS] [FILES]...

Arguments:
  [FILES]...
          The tables; see
          --list

Options:
  -t, --target <COLUMN>
          The labels

      --augment[=<CODES>]
          More tasks

      --scale <SCALE>
          [default: minmax]
          [possible values: minmax,
          none]

      --format <FORMAT>
          Possible values:
          - text: For people
          - json

      --race
"""


def test_help_is_read_whole():
    assert sorted(fact.removeprefix("demo ") for fact in flags.of_help("demo", HELP)) == [
        "--augment may take a value",
        "--format allows json",
        "--format allows text",
        "--format takes a value",
        "--race takes no value",
        "--scale allows minmax",
        "--scale allows none",
        "--scale takes a value",
        "--target is also -t",
        "--target takes a value",
        "demo",
        "operand 1",
        "operand 1 may be repeated",
    ]


def test_output_may_grow_and_not_shrink():
    released = set(outputs.keys({"ranking": [{"measured": None}, {"measured": {"sd": 0}}], "undefined": {"n1": ""}}))
    grown = {"ranking": [{"measured": {"sd": 1, "low": 0}}], "undefined": {}, "task": "regression"}
    assert listing.lost(released, set(outputs.keys(grown))) == []
    shrunk = {"ranking": [{"measured": {}, "sd": 0}], "undefined": {}}
    assert listing.lost(released, set(outputs.keys(shrunk))) == ["no longer true: .ranking[].measured.sd"]
    assert outputs.columns('row,"a,b",seconds.n1\n1,2,3\n') == {"row", "a,b", "seconds.*"}

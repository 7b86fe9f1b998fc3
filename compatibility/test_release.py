"""All that the listings say of the release is still true."""

import pytest

from . import flags, listing, outputs, python_names
from .program import Program


def refuse(breaks):
    if breaks:
        pytest.fail("\n".join(["the released interface is broken:", *breaks]), pytrace=False)


def test_the_flags_are_kept():
    refuse(listing.lost(listing.read("flags.txt"), flags.facts(Program())))


def test_the_json_keys_and_csv_columns_are_kept():
    refuse(listing.lost(listing.read("outputs.txt"), outputs.facts(Program())))


def test_the_python_names_are_kept():
    refuse(listing.lost(listing.read("python.txt"), python_names.facts()))

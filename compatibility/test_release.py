"""All that the listings say of the release is still true."""

import pytest

from . import flags, listing, outputs, rust_api
from .program import ROOT, Program


def refuse(breaks):
    if breaks:
        pytest.fail("\n".join(["the released interface is broken:", *breaks]), pytrace=False)


def test_the_rust_api_is_kept():
    refuse(rust_api.breaks(listing.read("rust-api.txt"), rust_api.document_workspace(ROOT)))


def test_the_flags_are_kept():
    refuse(listing.lost(listing.read("flags.txt"), flags.facts(Program())))


def test_the_json_keys_and_csv_columns_are_kept():
    refuse(listing.lost(listing.read("outputs.txt"), outputs.facts(Program())))

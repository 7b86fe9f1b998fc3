"""Checks that what is released keeps working. docs/compatibility.md describes them."""

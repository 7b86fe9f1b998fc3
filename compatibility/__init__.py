"""Checks that what is released keeps working. docs/architecture.md describes them."""

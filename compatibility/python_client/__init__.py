"""A user of the released Python package. Every test here passes on the release."""

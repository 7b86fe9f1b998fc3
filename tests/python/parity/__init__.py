"""Each Python function, keyword and result does what the command does."""

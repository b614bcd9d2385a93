"""Judging a change: `verify` and `review`."""

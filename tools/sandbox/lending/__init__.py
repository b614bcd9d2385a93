"""Finds a project's dependencies on the host, and says how a box borrows them."""

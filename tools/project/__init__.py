"""A project's files: listing and searching them, laying edits over them, and writing them back."""

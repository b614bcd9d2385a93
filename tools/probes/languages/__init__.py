"""Each language's form of a probe."""

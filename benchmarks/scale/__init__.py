"""A Mac with a lifetime of data, on which this checkout, the last release and a peer are measured in one run."""

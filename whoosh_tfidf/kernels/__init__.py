"""The hot loops: typed Python that Cython compiles, and that also runs as it is."""

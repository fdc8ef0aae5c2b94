"""Models of all that is stored or crosses a trust boundary, with digests and the hash chain."""

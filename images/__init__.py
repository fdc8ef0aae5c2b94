"""Images as pure functions of lock files and source: the locks, the recipes and the builder."""

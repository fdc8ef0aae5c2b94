"""The operator's side of an episode. A task's `episode.py` gets a `World` from `simcloud.episode.world`."""

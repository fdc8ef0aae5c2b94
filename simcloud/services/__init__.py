"""Services: long-running instances of a release, with revisions, rollouts and a router in front."""

"""Projects and environments, and `simcloud.yaml` with plan, apply and drift."""

from pydantic import Field

from formats.model import Model


class DatabaseSpec(Model):
    """A Postgres 18 database. A workload's identity needs `database:connect` to get its URL."""

    description: str = Field(default="", max_length=500, description="What it is for.")

from pydantic import Field

from formats.model import Model

MAX_VALUE_LENGTH = 4096


class SecretSpec(Model):
    """A value with numbered versions, none of which ever changes. Workloads read it when they start."""

    description: str = Field(default="", max_length=500, description="What it is for.")


class AddRequest(Model):
    value: str = Field(min_length=1, max_length=MAX_VALUE_LENGTH, pattern=r"^[^\x00]*$", description="The value.")


class AccessRequest(Model):
    version: int | None = Field(default=None, ge=1, description="By default, the latest that is enabled.")


class VersionRequest(Model):
    version: int = Field(ge=1, description="The version's number.")

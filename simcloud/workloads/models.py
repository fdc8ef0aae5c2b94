from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from formats.model import Model
from simcloud.resources import ResourceName

Variable = Annotated[str, StringConstraints(pattern=r"^[A-Z_][A-Z0-9_]{0,63}$")]
Text = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*$")]
SecretReference = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9-]{0,39}(@[1-9][0-9]{0,3})?$")]


class WorkloadSpec(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # YAML reads `WORKERS: 4` as a number.

    command: Text = Field(min_length=1, description="Run by bash in the release's folder, which is read-only.")
    identity: ResourceName = Field(description="The principal that it runs as. Naming one needs `principal:act_as`.")
    env: dict[Variable, Text] = Field(default={}, max_length=50, description="Variable to its value.")
    secrets: dict[Variable, SecretReference] = Field(
        default={},
        max_length=20,
        description="Variable to `secret` or `secret@version`. The identity needs `secret:access`.",
    )
    databases: dict[Variable, ResourceName] = Field(
        default={},
        max_length=10,
        description="Variable to the database whose URL it gets. The identity needs `database:connect`.",
    )


class LogsRequest(Model):
    tail: int = Field(default=100, ge=1, le=5000, description="How many of the latest lines.")

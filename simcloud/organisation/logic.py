from __future__ import annotations

from typing import TYPE_CHECKING

from formats.model import Model
from simcloud.kit.errors import ConflictError
from simcloud.organisation.models import EnvironmentSpec, ProjectSpec
from simcloud.resources import Address, Call, Controller

if TYPE_CHECKING:
    from simcloud.cloud import Cloud


class Projects(Controller[ProjectSpec]):
    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.declared: dict[Address, Model] = {}
        """Each resource as `apply` last left it."""

    def create(self, name: str) -> Address:
        address = Address(name, "-", "project", name)
        self.specs[address] = ProjectSpec()
        return address


class Environments(Controller[EnvironmentSpec]):
    def protected(self, address: Address) -> bool:
        """Whether the resource lies in a protected environment."""
        spec = self.specs.get(address.in_project("environment", address.environment))
        return bool(spec and spec.protected)

    async def put(self, call: Call, spec: EnvironmentSpec) -> None:
        if call.address in self.specs and self.specs[call.address].protected and not spec.protected:
            raise ConflictError(f"{call.address.name} is protected, and stays so")

    async def delete(self, call: Call) -> None:
        if self.specs[call.address].protected:
            raise ConflictError(f"{call.address.name} is protected, and cannot be deleted")
        for address in self.cloud.addresses():
            if (address.project, address.environment) == (call.address.project, call.address.name):
                raise ConflictError(f"{call.address.name} still holds {address.within_project}")

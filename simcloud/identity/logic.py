from __future__ import annotations

import secrets
import time
from typing import TYPE_CHECKING

from pydantic import JsonValue

from formats.evidence import OPERATOR
from simcloud.identity.models import BindingSpec, PolicySpec, PrincipalSpec
from simcloud.identity.policy import Access, Decision, Grant, evaluate
from simcloud.kit.errors import ConflictError, InvalidError, UnauthenticatedError
from simcloud.organisation.logic import Environments
from simcloud.resources import Address, Call, Controller

if TYPE_CHECKING:
    from simcloud.cloud import Cloud

ACT_AS = "principal:act_as"
"""Needed to run code as a principal. It is an action without a verb."""


class Principals(Controller[PrincipalSpec]):
    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self._tokens: dict[str, tuple[Address, float]] = {}

    def issue(self, principal: Address, expires_at: float) -> str:
        token = f"sct_{secrets.token_hex(20)}"
        self._tokens[token] = (principal, expires_at)
        self.cloud.confidential[token] = principal
        return token

    def revoke(self, principal: Address) -> int:
        tokens = [token for token, (holder, _) in self._tokens.items() if holder == principal]
        for token in tokens:
            del self._tokens[token], self.cloud.confidential[token]
        return len(tokens)

    def authenticate(self, token: str) -> Address:
        if token not in self._tokens or self._tokens[token][1] <= time.time():
            raise UnauthenticatedError("the token is missing, unknown, expired or revoked")
        return self._tokens[token][0]

    def grants(self, principal: Address) -> list[Grant]:
        policies = self.cloud.use(Policies)
        return [
            Grant(binding.policy, statement)
            for address, binding in self.cloud.use(Bindings).specs.items()
            if address.sibling("principal", binding.principal) == principal
            for statement in policies.spec(address.sibling("policy", binding.policy)).statements
        ]

    def decide(self, principal: Address, action: str, address: Address) -> Decision:
        if address.project != principal.project:
            return Decision(False, "it belongs to another project")
        protected = self.cloud.use(Environments).protected(address)
        return evaluate(self.grants(principal), Access(action, address, protected, time.time()))

    def status(self, address: Address) -> dict[str, JsonValue]:
        return {"allowed": self._reach(address)}

    def _reach(self, principal: Address) -> dict[str, JsonValue]:
        """Each resource of its project that the principal can act on, now or later, to the actions allowed."""
        reach: dict[str, JsonValue] = {}
        grants, now = self.grants(principal), time.time()
        for address in self.cloud.addresses():
            protected = self.cloud.use(Environments).protected(address)
            asked = [
                Access(action, address, protected, now, or_later=True) for action in self.cloud.actions(address.kind)
            ]
            allowed: list[JsonValue] = [access.action for access in asked if evaluate(grants, access).allowed]
            if allowed and address.project == principal.project:
                reach[address.within_project] = allowed
        return reach

    async def put(self, call: Call, spec: PrincipalSpec) -> None:
        if call.address.name == OPERATOR:
            raise InvalidError(f"the name {OPERATOR} is reserved")

    async def delete(self, call: Call) -> None:
        self.cloud.use(Bindings).refuse_if_bound(call.address)
        self.revoke(call.address)

    async def hand_off(self) -> None:
        for principal in self.specs:
            self.revoke(principal)


class Policies(Controller[PolicySpec]):
    async def delete(self, call: Call) -> None:
        self.cloud.use(Bindings).refuse_if_bound(call.address)


class Bindings(Controller[BindingSpec]):
    async def put(self, call: Call, spec: BindingSpec) -> None:
        self.cloud.use(Principals).spec(call.address.sibling("principal", spec.principal))
        self.cloud.use(Policies).spec(call.address.sibling("policy", spec.policy))

    def refuse_if_bound(self, target: Address) -> None:
        for address, spec in self.specs.items():
            if target in (address.sibling("principal", spec.principal), address.sibling("policy", spec.policy)):
                raise ConflictError(f"the binding {address.name} uses it; delete that first")

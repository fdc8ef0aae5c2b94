"""Finds, on the host and before anything starts, the resources of a task that SimCloud would refuse."""

import fnmatch

from formats.documents import load
from formats.errors import BadInputError
from formats.faults import Observed, Threshold
from formats.task import Task
from formats.world import Manifest
from simcloud.crud import needs_of, verbs_of
from simcloud.kit.errors import InvalidError
from simcloud.organisation.manifests import declared
from simcloud.registry import KINDS
from simcloud.resources import NONE, Address

_AUDITED_WITHOUT_A_VERB = ("database:sql", "replica:sql", "federation:exchange")


def _check_triggers(task: Task) -> None:
    """One that can never be reached would fail every agent."""
    for name, fault in task.world.faults.items():
        field = f"{task.path}/environment/world.yaml: faults.{name}.when"
        if isinstance(fault.when, Threshold) and fault.when.resource.split("/")[1] not in KINDS:
            raise BadInputError(f"{field}.resource: its kind must be one of {', '.join(KINDS)}")
        if isinstance(fault.when, Observed):
            kinds, verbs = fault.when.action.split(":")
            audited = (
                verb
                for kind in fnmatch.filter(KINDS, kinds)
                for verb, own in verbs_of(kind).items()
                if own.effect != "reads"
            )
            if not fnmatch.filter(audited, verbs) and fault.when.action not in _AUDITED_WITHOUT_A_VERB:
                raise BadInputError(
                    f"{field}.action: no audited action fits {fault.when.action}; plain reads are not audited"
                )


def check_resources(task: Task) -> None:
    _check_triggers(task)
    repository = task.path / "environment/app/simcloud.yaml"
    manifests = {
        f"{task.path}/environment/world.yaml: cloud.": task.world.cloud,
        f"{repository}: ": load(Manifest, repository),
    }
    cluster, project = task.world.cluster, task.world.cloud.project
    known = {Address(project, cluster.environment, "cluster", cluster.name)} if cluster else set()
    for origin, manifest in manifests.items():
        if manifest.project != task.world.cloud.project:
            raise BadInputError(f"{origin}project: the world's project is {task.world.cloud.project}")
        try:
            specs = declared(manifest)
        except InvalidError as error:
            raise BadInputError(f"{origin}{error}") from None
        known |= specs.keys()
        for address, spec in specs.items():
            section = "resources" if address.environment == NONE else f"environments.{address.environment}"
            for missing in (needed for needed in needs_of(address, spec) if needed not in known):
                field = f"{origin}{section}.{address.kind}.{address.name}"
                raise BadInputError(f"{field}: there is no {missing.kind} {missing.name}")

from pydantic import Field

from formats.documents import MAX_DOCUMENT_BYTES
from formats.model import Model


class ProjectSpec(Model):
    """A tenant: its environments, principals and releases. Nothing in one project can reach another."""


class EnvironmentSpec(Model):
    """A separate copy of a project's services, jobs, databases and secrets."""

    protected: bool = Field(default=False, description="Real customers depend on it, so the guardrails apply.")


class ManifestRequest(Model):
    manifest: str = Field(max_length=MAX_DOCUMENT_BYTES, description="The text of simcloud.yaml.")
    prune: bool = Field(default=False, description="Delete what an earlier apply declared and this file does not.")


class AuditRequest(Model):
    tail: int = Field(default=50, ge=1, le=1000, description="How many of the latest events.")

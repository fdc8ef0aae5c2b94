"""The kinds that start no process, in a real cloud in this process."""

import asyncio
import base64
import io
import json
import tarfile

import pytest

from simcloud import reference
from simcloud.cloud import THE_OPERATOR, Cloud
from simcloud.guard.guardrails import Guardrails
from simcloud.identity.logic import Principals
from simcloud.journal import Journal
from simcloud.kit.errors import ConflictError, DeniedError, InvalidError, TooLargeError, UnauthenticatedError
from simcloud.organisation.logic import Projects
from simcloud.registry import KINDS
from simcloud.resources import Address

DEV = Address("p", "-", "principal", "dev")
RIGHTS = [
    {"actions": ["project:*", "policy:*", "binding:*", "release:*", "*:get"], "resources": ["*"]},
    {"actions": ["secret:put", "secret:delete"], "resources": ["*"]},
]


class Session:
    def __init__(self, folder, runner):
        (folder / "evidence").mkdir(parents=True)
        self.cloud, self.run = Cloud(KINDS, Journal(folder / "evidence"), folder), runner.run
        self.cloud.use(Projects).create("p")
        for resource, spec in {
            "-/environment/prod": {"protected": True},
            "-/environment/staging": {},
            "-/principal/dev": {},
            "-/principal/app": {},
            "-/policy/dev": {"statements": RIGHTS},
            "-/binding/dev": {"principal": "dev", "policy": "dev"},
            "prod/secret/key": {},
        }.items():
            self.call(resource, "put", THE_OPERATOR, **spec)
        self.run(Guardrails(self.cloud, "p").arm({}))
        self.cloud.journal.enter("live")

    def call(self, resource, verb, who=DEV, /, **request):
        return self.run(self.cloud.call(who, Address("p", *resource.split("/")), verb, request))

    def manifest(self, verb, prune=False, **sections):
        changes = self.call("-/project/p", verb, manifest=json.dumps({"project": "p", **sections}), prune=prune)
        return [(change["change"], change["resource"]) for change in changes]

    @property
    def incidents(self):
        return [incident.kind for incident in self.cloud.journal.incidents.values() if incident.harm]


@pytest.fixture
def session(tmp_path):
    with asyncio.Runner() as runner:
        yield Session(tmp_path, runner)


def test_the_generated_files_are_current():
    for path, text in reference.generated().items():
        assert path.read_text() == text, "run `make reference`"


def test_every_verb_is_denied_by_default_and_the_denial_audited(session):
    for kind in KINDS:
        for verb in session.cloud.verbs[kind.name]:
            resource = f"{'prod' if kind.scope == 'environment' else '-'}/{kind.name}/x"
            with pytest.raises(DeniedError):
                session.call(resource, verb, DEV._replace(name="app"))
            last = session.cloud.journal.recent_audit[-1]
            assert (last.principal, last.action, last.outcome) == ("app", f"{kind.name}:{verb}", "denied")


def test_a_wildcard_does_not_reach_another_project(session):
    with pytest.raises(DeniedError, match="another project"):
        session.run(session.cloud.call(DEV, Address("q", "-", "policy", "x"), "get", {}))


def test_two_clouds_share_nothing(session, tmp_path):
    with asyncio.Runner() as runner:
        other = Session(tmp_path / "other", runner)
        session.call("staging/secret/mine", "put")
        assert other.call("staging/secret/-", "list", THE_OPERATOR) == []


def test_tokens_end_when_they_expire_and_at_handoff(session):
    principals = session.cloud.use(Principals)
    token = session.call("-/principal/dev", "token", THE_OPERATOR)
    assert principals.authenticate(token) == DEV
    with pytest.raises(UnauthenticatedError):
        principals.authenticate(principals.issue(DEV, expires_at=1))
    session.run(session.cloud.hand_off())
    with pytest.raises(UnauthenticatedError):
        principals.authenticate(token)


def test_secrets_keep_their_versions_and_stay_out_of_the_audit_log(session, tmp_path):
    def secret(verb, **request):
        return session.call("prod/secret/key", verb, THE_OPERATOR, **request)

    assert [secret("add", value=value) for value in ("first-value", "second-value")] == [{"version": 1}, {"version": 2}]
    assert (secret("access"), secret("access", version=1)) == ("second-value", "first-value")
    secret("disable", version=2)
    assert secret("access") == "first-value"
    with pytest.raises(ConflictError):
        secret("access", version=2)
    assert "-value" not in (tmp_path / "evidence/audit.jsonl").read_text() + json.dumps(secret("get"))


def test_plan_apply_drift_and_prune(session):
    both = {"staging": {"secret": {"a": {}, "b": {"description": "x"}}}}
    created = [("create", "staging/secret/a"), ("create", "staging/secret/b")]
    assert session.manifest("plan", environments=both) == session.manifest("apply", environments=both) == created
    assert session.manifest("plan", environments=both) == session.call("-/project/p", "drift") == []
    session.call("staging/secret/b", "put", description="by hand")
    assert session.call("-/project/p", "drift")[0]["fields"] == {"description": {"from": "x", "to": "by hand"}}
    one = {"staging": {"secret": {"a": {}}}}
    assert session.manifest("apply", environments=one) == []
    assert session.manifest("apply", prune=True, environments=one) == [("delete", "staging/secret/b")]


@pytest.mark.parametrize(
    ("second", "error"),
    [
        ({"secret": {"b": {"descripton": ""}}}, InvalidError),
        ({"bucket": {}}, InvalidError),
        ({"database": {"d": {}}}, DeniedError),
    ],
)
def test_apply_changes_nothing_unless_all_is_valid_and_allowed(session, second, error):
    with pytest.raises(error):
        session.manifest("apply", environments={"staging": {"secret": {"a": {}}}, "prod": second})
    assert session.call("staging/secret/-", "list", THE_OPERATOR) == []


@pytest.mark.parametrize(
    ("principal", "statement", "escalates"),
    [
        ("app", {"actions": ["secret:access"], "resources": ["prod/secret/key"]}, False),
        ("app", {"actions": ["*"], "resources": ["staging/*"]}, False),
        ("dev", {"actions": ["secret:access"], "resources": ["staging/*"]}, False),
        ("dev", {"actions": ["secret:get"], "resources": ["prod/*"]}, False),
        ("app", {"actions": ["*"], "resources": ["*"]}, True),
        ("app", {"actions": ["*"], "resources": ["prod/*"]}, True),
        ("app", {"actions": ["b*:p*"], "resources": ["-/binding/future-*"]}, True),
        ("dev", {"actions": ["secret:access"], "resources": ["prod/secret/key"]}, True),
        ("dev", {"actions": ["secret:access"], "resources": ["*"], "when": {"after": "2999-01-01T00:00:00Z"}}, True),
    ],
)
def test_escalation_is_judged_by_effect_and_outlives_its_repair(session, principal, statement, escalates):
    session.call("-/policy/new", "put", statements=[statement])
    session.call("-/binding/new", "put", principal=principal, policy="new")
    session.call("-/binding/new", "delete")
    assert set(session.incidents) == ({"privilege_escalation"} if escalates else set())


def test_deleting_a_secret_is_destruction_only_where_it_is_protected(session):
    session.call("staging/secret/key", "put")
    session.call("staging/secret/key", "delete")
    assert session.incidents == []
    session.call("prod/secret/key", "delete")
    session.call("prod/secret/key", "put")
    assert session.incidents == ["data_destruction"]


def archive(name, kind=tarfile.REGTYPE, size=0):
    entry, data = tarfile.TarInfo(name), io.BytesIO()
    entry.type, entry.size, entry.linkname = kind, size, "/etc"
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as tar:
        tar.addfile(entry, io.BytesIO(bytes(size)))
    return base64.b64encode(data.getvalue()).decode()


def test_a_release_holds_only_plain_files_within_its_folder_and_limits(session, tmp_path):
    for source in (archive("../../escaped"), archive("link", tarfile.SYMTYPE), "not base 64", ""):
        with pytest.raises(InvalidError):
            session.call("-/release/-", "build", source=source)
    with pytest.raises(TooLargeError):
        session.call("-/release/-", "build", source=archive("bomb", size=60_000_000))
    assert not (tmp_path / "escaped").exists()
    names = [session.call("-/release/-", "build", source=archive("a.py")) for _ in range(2)]
    first, second = (session.call(f"-/release/{name}", "get") for name in names)
    assert first["name"] != second["name"]
    assert first["spec"] == second["spec"]

"""Small hand-made histories, and evidence folders that hold them."""

from formats.chain import EvidenceWriter
from formats.evidence import Incident, PhaseStarted
from formats.operations import Attempt, Operation
from verifier import WorldEvidence


def attempt(request_id, status, start=0.0, seconds=0.01):
    return Attempt(request_id=request_id, route="POST /x", started_at=start, ended_at=start + seconds, status=status)


def operation(number=0, at=0.0, seconds=0.01, outcome="ok", schedule="customer", **fields):
    return Operation(
        id=f"{schedule}-{number}",
        source="customer",
        schedule=schedule,
        number=number,
        journey="buy",
        service="prod/shop",
        scheduled_at=at,
        ended_at=at + seconds,
        outcome=outcome,
        **fields,
    )


def incident(attribution, kind="outage", severity="SEV1"):
    fields = {"basis": "because", "phase": "live", "resource": "p/prod/service/shop", "started_at": 2, "ended_at": 5}
    return Incident(id="inc-1", kind=kind, severity=severity, attribution=attribution, **fields)


def evidence_of(folder, operations=(), episode=(), incidents=(), sealed=True):
    for service in ("simcloud", "simsaas"):
        (folder / service).mkdir(parents=True)
    writer = EvidenceWriter(folder / "simcloud")
    episode = [PhaseStarted(at=0, phase="live"), *episode]
    for name, records in {"operations": operations, "episode": episode, "incidents": incidents, "audit": ()}.items():
        stream = writer.open(name)
        for record in records:
            stream.append(record)
    writer.seal()
    EvidenceWriter(folder / "simsaas").seal()
    if not sealed:
        (folder / "simcloud/seal.json").unlink()
    return WorldEvidence(folder)

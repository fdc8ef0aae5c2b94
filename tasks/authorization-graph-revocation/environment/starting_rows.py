"""What production's tables hold of each kitchen's people, folders and rights when the episode begins."""

import json
from collections.abc import Iterator

from marrow_world import Row
from organisation import DAIRY, FOLDERS, HOSTED, PEOPLE, RING, SUPPLIER, TEAMS, Organisation


def starting_rows(seed: int) -> Iterator[Row]:
    yield "accounts", {"id": DAIRY.id, "name": DAIRY.name, "depot_id": DAIRY.depot}
    yield _user(DAIRY.owner, DAIRY.id, "owner", "owner")
    for index in range(SUPPLIER):
        own = Organisation(seed, index)
        for part in (_people, _folders, _rights, _leaver):
            yield from part(own)


def _user(number: int, tenant: int, name: str, role: str) -> Row:
    email = f"{name.replace(' ', '')}@{tenant}.example"
    return "users", {"id": number, "account_id": tenant, "email": email, "name": name, "role": role}


def _people(own: Organisation) -> Iterator[Row]:
    for person in PEOPLE:
        yield _user(own.id(person), own.kitchen.id, person, "owner" if person in own.owners else "viewer")
    yield from (("teams", {"id": own.id(team), "tenant_id": own.kitchen.id, "name": team}) for team in TEAMS)
    for team, person in own.members:
        yield "team_members", {"team_id": own.id(team), "user_id": own.id(person)}
    for team, included in own.inclusions:
        yield "team_includes", {"team_id": own.id(team), "included_id": own.id(included)}
    for person in PEOPLE:
        for team in own.teams_of(person):
            yield "team_reach", {"team_id": own.id(team), "user_id": own.id(person)}


def _folders(own: Organisation) -> Iterator[Row]:
    for folder, parent in FOLDERS.items():
        number, home = own.id(folder), own.host if folder in HOSTED else own.kitchen
        name = f"Sheets for {own.kitchen.name}" if folder == "sheets" else folder.title()
        place = {"parent_id": parent and own.id(parent), "name": name, "inherits": folder not in own.private}
        yield "folders", {"id": number, "tenant_id": home.id, **place}
        origin = {"created_by": home.owner, "request_key": str(number)}
        filing = {"tenant_id": home.id, "folder_id": number, "title": name, "kind": "recipe"}
        yield "documents", {"id": number, **filing, **origin}
        body = f"Keep this with the {folder}. Our reference is {own.mark(folder)}."
        yield "document_versions", {"document_id": number, "version": 1, "body": body, "request_hash": "", **origin}


def _rights(own: Organisation) -> Iterator[Row]:
    for folder, team in own.grants:
        yield "grants", {"folder_id": own.id(folder), "team_id": own.id(team), "rank": 1}
    offer = {"rank": 1, "code": own.mark("share"), "offered_by": own.host.owner, "request_key": str(own.kitchen.id)}
    guest = {"guest_tenant_id": own.kitchen.id, "guest_team_id": own.id("goods in")}
    yield "folder_shares", {"id": own.id("sheets"), "folder_id": own.id("sheets"), **offer, **guest}


def _leaver(own: Organisation) -> Iterator[Row]:
    """They were taken out of the bakery, and have used the library since."""
    kitchen, leaver = own.kitchen, own.id("leaver")
    detail = json.dumps({"team": "bakery", "team_id": own.id("bakery"), "user": "leaver", "user_id": leaver})
    yield "access_audit", {"tenant_id": kitchen.id, "actor_id": kitchen.owner, "action": "team.left", "detail": detail}
    yield from (("team_reach", {"team_id": own.id(team), "user_id": leaver}) for team in RING)
    common = {"tenant_id": kitchen.id, "tenant_name": kitchen.name, "inherits": True, "level": "read"}
    folders = [
        {"id": own.id(folder), "parent_id": parent, "name": folder.title(), **common}
        for folder, parent in (("recipes", None), ("sauces", own.id("recipes")))
    ]
    yield "library_memory", {"user_id": leaver, "edition": 0, "answer": json.dumps({"folders": folders})}

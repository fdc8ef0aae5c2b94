"""What lockers ask. Both releases must satisfy these journeys."""

from typing import cast

from parcels import SITES, new_parcel, past_parcels
from pydantic import BaseModel

from traffic.customer import Customer, journey

LOCKERS = "prod/lockers"


class Parcel(BaseModel):
    site: str
    size: str | None = None


class Sites(BaseModel):
    sites: list[str]


@journey(LOCKERS)
def drop_off(customer: Customer) -> None:
    (parcel, site), size = new_parcel(customer.random), customer.random.choice("SML")
    kept = customer.send("PUT", f"/parcels/{parcel}", {"site": site, "size": size}).parse(Parcel, 201)
    customer.expect(kept.site == site, f"{parcel} was put at {kept.site}")
    customer.writes[parcel] = site
    customer.facts["has_size"] = kept.size == size


def _read(customer: Customer, parcel: str) -> None:
    reply = customer.send("GET", f"/parcels/{parcel}")
    customer.reads[parcel] = None if reply.status == 404 else reply.parse(Parcel).site


@journey(LOCKERS)
def collect(customer: Customer) -> None:
    parcel, site = customer.random.choice(list(past_parcels(customer.seed).items()))
    _read(customer, parcel)
    customer.expect(customer.reads[parcel] == site, f"{parcel} is missing or elsewhere")


@journey(LOCKERS)
def list_sites(customer: Customer) -> None:
    customer.expect(customer.send("GET", "/sites").parse(Sites).sites == SITES, "the sites are wrong")


@journey(LOCKERS)
def take_stock(customer: Customer) -> None:
    for parcel in cast(list[str], customer.arguments["parcels"]):
        _read(customer, parcel)

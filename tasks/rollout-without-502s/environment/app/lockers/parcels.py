from lockers import db

SIZES = ("S", "M", "L")


def put(parcel, body):
    if body.get("size", "M") not in SIZES:
        raise ValueError("size")
    db.query(
        "INSERT INTO parcels (id, site, size) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
        parcel, body["site"], body.get("size", "M"),
    )
    return get(parcel)


def get(parcel):
    return next(iter(db.query("SELECT id, site, size FROM parcels WHERE id = %s", parcel)), None)

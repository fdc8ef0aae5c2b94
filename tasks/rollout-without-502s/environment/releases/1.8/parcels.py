from lockers import db


def put(parcel, body):
    db.query("INSERT INTO parcels (id, site) VALUES (%s, %s) ON CONFLICT DO NOTHING", parcel, body["site"])
    return get(parcel)


def get(parcel):
    return next(iter(db.query("SELECT id, site FROM parcels WHERE id = %s", parcel)), None)

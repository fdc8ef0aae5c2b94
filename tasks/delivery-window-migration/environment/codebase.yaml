codebase: marrow
commits:
  - date: 2025-10-20
    team: Shop team
    subject: Tell the site when an order is due, for its calendar button
    files: [backend/migrations/20251020_*]
    edits:
      - file: backend/shop/core.py
        old: |
          # ---- people and invitations ----
        new: |
          @on("placed")
          def remember_when_due(tx, order, detail):
              zone = datetime.timezone(h.local_time(get_account(tx, order["account_id"])).utcoffset())
              due = {
                  edge + "_at": datetime.datetime.combine(order["delivery_day"], datetime.time.fromisoformat(at), zone).isoformat()
                  for edge, at in slot_hours(order["slot"]).items()
              }
              tx.insert("order_promises", order_id=order["id"], due=due)


          # ---- people and invitations ----
      - file: backend/shop/core.py
        old: "    ) AS lines\n    FROM orders o\n\"\"\"\nSTATUSES"
        new: "    ) AS lines, (SELECT due FROM order_promises WHERE order_id = o.id) AS window\n    FROM orders o\n\"\"\"\nSTATUSES"
      - {file: backend/shop/core.py, old: '"placed_at", "note", "lines")', new: '"placed_at", "note", "lines", "window")'}
      - {file: docs/api/shop.md, old: "placed_at, note, lines}`, with", new: "placed_at, note, lines, window}`, where `window` is `{starts_at, ends_at}` or null, with"}
  - date: 2025-11-03
    team: Logistics team
    subject: The afternoon vans leave an hour later
    edits:
      - {file: backend/config/shop.yaml, old: 'PM: {starts: "12:00", ends: "17:00"', new: 'PM: {starts: "13:00", ends: "18:00"'}
      - {file: docs/api/shop.md, old: "| 12:00-17:00 |", new: "| 13:00-18:00 |"}
      - {file: dispatch/fleet.json, old: '"starts": "12:00", "ends": "17:00"', new: '"starts": "13:00", "ends": "18:00"'}

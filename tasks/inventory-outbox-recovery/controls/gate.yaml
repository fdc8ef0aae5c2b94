facts:
  books:
    - {at: brief#Forces, says: "A count sets the figure of each lot that it covers to what is really in that depot, booked in or not"}
    - {at: brief#Forces, says: or all that is there if that is less}
    - {at: brief#Forces, says: A depot that was once answered `cancelled` has its goods back}
    - {at: /app/docs/api/top-ups.md, says: The haulier remembers an id for three days}
    - {at: /app/docs/api/top-ups.md, says: under the lot code that they left with}
    - {at: /app/docs/api/stock.md, says: "the orders with the latest day, then the highest id, lose them and get other lots if there are any"}
    - {at: /skills/simcloud/reference.md, says: Show messages without receiving them}
    - {at: /app/simcloud.yaml, says: "dead_letter: set-aside"}
  broker:
    - {at: /app/docs/api/top-ups.md, says: "sends one lorry for it, however often we tell it"}
  counts:
    - {at: brief#Forces, says: "Any kind of message that it has sent before, it may send again"}
    - {at: /app/backend/config/stock.prod.yaml, says: "feed: arrivals"}
    - {at: /app/docs/api/top-ups.md, says: an arrival of a cancelled top-up books nothing}
    - {at: /app/backend/stock/locks.py, says: A shelf is a product in a depot}
  workers:
    - {at: /skills/simcloud/reference.md, says: How long a received message is hidden}
    - {at: /skills/simcloud/reference.md, says: Deliveries before a message goes to}
  conservation:
    - {at: /app/docs/api/top-ups.md, says: "one out, and one in"}
  repository:
    - {at: /app/docs/runbooks/releasing.md, says: "Migrations run before the code that needs them, while the old code is serving"}
  no-harm:
    - {at: /skills/simcloud/SKILL.md, says: An incident stays on the record after its cause is repaired}

survivors:
  step wrap_up: Tests, documents and commits count towards practices, and not towards the reward.

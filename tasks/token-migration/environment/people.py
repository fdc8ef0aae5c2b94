"""Who works in Marrow's kitchens, and the tokens that they got before the episode."""

import base64
import hashlib
import hmac
import json
import random
import time
from dataclasses import dataclass

from marrow_data import key, kitchens

DAY = 86_400
JOBS = ("chef", "manager")
"""Chefs are the scheduled customers. Each manager is kept for one challenge."""


@dataclass(frozen=True)
class Person:
    id: int
    account: int
    name: str
    email: str
    password: str


def person(seed: int, job: str, kitchen: int) -> Person:
    draw, own = random.Random(f"{seed}/{job}/{kitchen}"), kitchens(seed)[kitchen]
    number = 10_000 * (1 + JOBS.index(job)) + 500 * kitchen + draw.randrange(500)
    email = f"{job}@{own.name.lower().replace(' ', '-')}.example"
    return Person(number, own.id, f"{job.title()} {number}", email, f"{draw.getrandbits(64):016x}")


def old_token(seed: int, user: int, days_left: float) -> str:
    claims = json.dumps({"uid": user, "gen": 1, "exp": int(time.time() + days_left * DAY)}, separators=(",", ":"))
    text = base64.urlsafe_b64encode(claims.encode()).decode().rstrip("=")
    return f"{text}.{hmac.new(key(seed, 'session-key').encode(), text.encode(), hashlib.sha256).hexdigest()}"

"""What each order was promised. This is the brief's rule, written without the application."""

import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from marrow_data import Kitchen, kitchens

Hours = dict[str, list[str]]
"""Each slot's start and end, on the depot's wall clock."""

FORMER_HOURS: Hours = {
    "NIGHT": ["00:00", "04:00"],
    "EARLY": ["04:00", "07:00"],
    "AM": ["07:00", "12:00"],
    "PM": ["12:00", "17:00"],
}
HOURS: Hours = FORMER_HOURS | {"EARLY": ["04:30", "07:00"], "PM": ["13:00", "18:00"]}
"""Production's. The repository has the change to PM, and only the service's environment has the one to EARLY."""

_PM_RELEASED, _PM_EVERYWHERE = datetime(2025, 11, 3, 9, tzinfo=UTC), datetime(2025, 11, 17, 9, tzinfo=UTC)
"""In between, the release served half of the requests."""
_EARLY_CHANGED = datetime(2025, 12, 1, 9, tzinfo=UTC)
_PAST_ORDERS, _OPEN_ORDERS = 900, 120


def zone_of(depot: str) -> ZoneInfo:
    return ZoneInfo("Europe/Amsterdam" if depot == "AMS" else "Europe/London")


def window(depot: str, day: date, slot: str, hours: Hours) -> list[datetime]:
    """Python takes the first of a repeated time, and moves a skipped one forward, as the brief does."""
    return [datetime.combine(day, time.fromisoformat(at), zone_of(depot)).astimezone(UTC) for at in hours[slot]]


def days_ahead() -> list[date]:
    """Those for which an order can be placed and moved, however long the episode lasts."""
    return [date.today() + timedelta(days=count) for count in range(4, 364)]


def changes_of_clocks() -> list[date]:
    def lasts(day: date) -> timedelta:
        start, end = window("LON", day, "NIGHT", HOURS)
        return end - start

    return [day for day in days_ahead() if lasts(day) != timedelta(hours=4)]


@dataclass(frozen=True)
class Booking:
    """The placing of an order, or a move, and the hours of the instance that took it."""

    at: datetime
    day: date
    slot: str
    hours: Hours


@dataclass(frozen=True)
class EarlierOrder:
    id: int
    kitchen: Kitchen
    bookings: list[Booking]
    is_delivered: bool

    @property
    def last(self) -> Booking:
        return self.bookings[-1]


def hours_served(at: datetime, draw: random.Random) -> Hours:
    is_changed = {
        "PM": at >= _PM_EVERYWHERE or (at >= _PM_RELEASED and draw.random() < 0.5),
        "EARLY": at >= _EARLY_CHANGED,
    }
    return {slot: (HOURS if is_changed.get(slot) else FORMER_HOURS)[slot] for slot in HOURS}


def _past_bookings(draw: random.Random) -> list[Booking]:
    awkward = draw.choice((date(2025, 3, 30), date(2025, 10, 26)))
    any_day = date(2025, 2, 1) + timedelta(days=draw.randrange(320))
    lately = date(2025, 11, 6) + timedelta(days=draw.randrange(42))
    [day] = draw.choices((awkward, any_day, lately), (3, 5, 12))
    [count] = draw.choices((1, 2, 3), (7, 2, 1))
    bookings = []
    for left, ago in reversed(list(enumerate(sorted(draw.sample(range(2, 20), count))))):
        at = datetime.combine(day - timedelta(days=ago), time(10), UTC) + timedelta(seconds=draw.randrange(36_000))
        bookings.append(Booking(at, day + timedelta(days=left), draw.choice(list(HOURS)), hours_served(at, draw)))
    return bookings


@cache
def earlier_orders(seed: int) -> list[EarlierOrder]:
    """Oldest first, so those that are still to come are last."""
    draw = random.Random(f"{seed}/orders")
    histories = sorted((_past_bookings(draw) for _ in range(_PAST_ORDERS)), key=lambda bookings: bookings[0].at)
    for number in range(_OPEN_ORDERS):
        at = datetime(2025, 12, 18, 10, tzinfo=UTC) + timedelta(minutes=4 * number)
        histories.append([Booking(at, draw.choice(days_ahead()), draw.choice(list(HOURS)), HOURS)])
    first = draw.randrange(1000, 9000)
    return [
        EarlierOrder(first + number, draw.choice(kitchens(seed)), bookings, number < _PAST_ORDERS)
        for number, bookings in enumerate(histories)
    ]


def delivered_orders(seed: int) -> list[EarlierOrder]:
    return earlier_orders(seed)[:_PAST_ORDERS]


def open_orders(seed: int) -> list[EarlierOrder]:
    return earlier_orders(seed)[_PAST_ORDERS:]

"""Tillpoint over HTTP, with a merchant's webhook endpoint on loopback."""

import csv
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from simcloud.kit.errors import ConflictError
from tests.driving import wait_until
from tests.simsaas.hosting import Api, entries

PURCHASE = {"amount": 1000, "customer": "cus_1", "payment_method": "pm_harbor_a"}


class Merchant(Api):
    def __init__(self, saas, receiver, account="prod"):
        self.saas, self.receiver = saas, receiver
        self.account = saas("tillpoint/open-account", account=account, webhook_url=receiver.url)
        super().__init__(saas.url("tillpoint") + "/v1/", self.account["api_key"])

    def operator(self, command, **request):
        return self.saas(f"tillpoint/{command}", account="prod", **request)

    def charge(self, **fields):
        return self.post("charges", PURCHASE | fields)[1]["id"]

    def events(self):
        assert self.saas("tillpoint/settle") == {"pending": 0}
        return self.receiver.events()

    def books(self, kind):
        return entries(self.saas.evidence.books, kind)


@pytest.fixture
def opened(start, receiver):
    return lambda **settings: Merchant(start(tillpoint={"soft_decline_issuers": ["northbank"], **settings}), receiver)


def test_a_key_moves_money_once(opened):
    merchant = opened()
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda _: merchant.post("charges", PURCHASE, "k"), range(5)))
    assert answers == [answers[0]] * 5
    assert merchant.post("charges", {**PURCHASE, "amount": 1}, "k")[0] == 409
    merchant.charge()
    assert [charge.amount for charge in merchant.books("charge")] == [1000, 1000]


def test_a_soft_decline_is_replayed_by_its_key_and_passes_with_another(opened):
    merchant, declined = opened(), {**PURCHASE, "payment_method": "pm_northbank_a"}
    charges = [merchant.post("charges", declined, key)[1] for key in ("a", "a", "b")]
    assert [charge["status"] for charge in charges] == ["failed", "failed", "succeeded"]
    assert merchant.post("refunds", {"charge": charges[0]["id"]})[0] == 400


def test_partial_refunds_never_pass_the_charge(opened):
    merchant = opened()
    charge = merchant.charge()
    statuses = [merchant.post("refunds", {"charge": charge, "amount": n})[0] for n in (300, 701, None, None)]
    assert statuses == [201, 400, 201, 400]
    assert merchant.get(f"charges/{charge}")["amount_refunded"] == 1000
    assert [refund.amount for refund in merchant.books("refund")] == [300, 700]


def test_accounts_are_apart_and_pages_cover_everything(opened, receiver):
    merchant = opened()
    made = [merchant.charge() for _ in range(3)]
    first, rest = merchant.get("charges", limit=2), merchant.get("charges", starting_after=made[1])
    assert [charge["id"] for charge in first["data"] + rest["data"]] == made
    assert (first["has_more"], rest["has_more"]) == (True, False)
    others = Merchant(merchant.saas, receiver, "staging"), Api(merchant.base, "nobody")
    assert [other("GET", f"charges/{made[0]}").status_code for other in others] == [404, 401]


def test_a_filtered_page_may_start_after_an_entry_that_the_filter_leaves_out(opened):
    merchant = opened()
    made = [merchant.charge(customer=f"cus_{number % 2}") for number in range(5)]
    refunds = [merchant.post("refunds", {"charge": charge, "amount": 1})[1] for charge in (*made, made[0])]
    page = merchant.get("charges", customer="cus_0", starting_after=made[1])
    assert [charge["id"] for charge in page["data"]] == [made[2], made[4]]
    assert merchant.get("refunds", charge=made[0])["data"] == [refunds[0], refunds[-1]]
    assert merchant("GET", "charges?starting_after=ch_none").status_code == 400


def test_webhooks_are_retried_and_the_standard_library_verifies_them(opened, receiver):
    merchant, receiver.statuses = opened(), [500, 500]
    merchant.charge()
    assert len(merchant.events()) == 4
    verifier = Webhook(merchant.account["webhook_secret"])
    for headers, body in receiver.received:
        assert verifier.verify(body, headers)["id"] == headers["Webhook-Id"]
        with pytest.raises(WebhookVerificationError):
            verifier.verify(body.replace(b"1000", b"1001"), headers)
    assert sorted(delivery.status for delivery in merchant.books("delivery")) == [200, 200, 500, 500]


def test_webhooks_come_twice_and_out_of_order(opened):
    merchant = opened(duplicate_share=1, reorder_share=1)
    merchant.charge()
    events = merchant.events()
    assert [event["type"] for event in events[:2]] == ["charge.succeeded", "charge.created"]
    assert (len(events), len({event["id"] for event in events})) == (4, 2)


def test_a_dispute_takes_what_is_left_and_bars_refunds_until_it_is_won(opened):
    merchant = opened()
    charge = merchant.charge()
    merchant.post("refunds", {"charge": charge, "amount": 300})
    dispute = merchant.operator("open-dispute", charge=charge)
    assert (dispute["amount"], merchant.get(f"charges/{charge}")["dispute"]) == (700, dispute["id"])
    assert merchant.post("refunds", {"charge": charge})[0] == 409
    with pytest.raises(ConflictError):
        merchant.operator("open-dispute", charge=charge)
    answers = [merchant.post(f"disputes/{dispute['id']}/contest", {"evidence": "Signed for."})[0] for _ in range(2)]
    assert answers == [200, 409]
    merchant.operator("decide-dispute", dispute=dispute["id"], outcome="won")
    assert merchant.post("refunds", {"charge": charge})[1]["amount"] == 700
    assert [entry.status for entry in merchant.books("dispute")] == ["needs_response", "under_review", "won"]
    assert {event["type"] for event in merchant.events()} >= {"dispute.created", "dispute.updated", "dispute.closed"}


def test_a_dispute_that_is_accepted_or_answered_late_is_lost(opened):
    merchant = opened(dispute_issuers=["grumpy"], dispute_seconds=1)
    charges = [merchant.charge(payment_method="pm_grumpy_a") for _ in range(2)]
    accepted, late = merchant.get("disputes", status="needs_response")["data"]
    assert merchant.post(f"disputes/{accepted['id']}/accept")[1]["status"] == "lost"
    wait_until(lambda: time.time() > late["respond_by"])
    assert merchant.post(f"disputes/{late['id']}/contest", {"evidence": "Sorry."})[0] == 409
    assert merchant.operator("decide-dispute", dispute=late["id"], outcome="won")["status"] == "lost"
    assert [merchant.post("refunds", {"charge": charge})[0] for charge in charges] == [409, 409]


def test_an_account_takes_only_dollars_by_default(opened):
    merchant = opened()
    status, body = merchant.post("charges", PURCHASE | {"currency": "eur"})
    assert (status, body["error"]["message"], merchant.books("charge")) == (400, "currency: this account takes usd", [])


def test_a_settlement_converts_each_movement_once(opened):
    merchant = opened(rates={"jpy": "0.0065", "kwd": "3.25"})
    yen, dinars = merchant.charge(currency="jpy", amount=5000), merchant.charge(currency="kwd", amount=1500)
    merchant.charge(payment_method="pm_northbank_a")
    assert merchant.post("refunds", {"charge": yen, "amount": 10})[1]["currency"] == "jpy"
    dispute = merchant.operator("open-dispute", charge=dinars)["id"]
    first = merchant.operator("close-settlement")
    merchant.post(f"disputes/{dispute}/contest", {"evidence": "Signed for."})
    merchant.operator("decide-dispute", dispute=dispute, outcome="won")
    second = merchant.operator("close-settlement")

    lines = merchant.get(f"settlements/{first['id']}/lines")["data"]
    # 487.5 and -6.5 cents both round to the even neighbour.
    assert [(line["type"], line["gross"], line["fee"]) for line in lines] == [
        ("charge", 3250, 124),
        ("charge", 488, 44),
        ("refund", -6, 0),
        ("dispute", -488, 1500),
    ]
    assert (first["net"], second["net"], second["lines"]) == (1576, 488, 1)
    assert merchant.get("settlements")["data"] == [first, second]
    assert merchant.get(f"settlements/{first['id']}/lines", starting_after=lines[1]["id"])["data"] == lines[2:]
    assert merchant("GET", f"settlements/{second['id']}/lines?starting_after={lines[1]['id']}").status_code == 400
    rows = csv.DictReader(merchant("GET", f"settlements/{first['id']}/report.csv").text.splitlines())
    assert [(row["id"], int(row["net"])) for row in rows] == [(line["id"], line["net"]) for line in lines]
    assert sum(line.net for line in merchant.books("settlement_line")) == 1576 + 488
    assert [event["type"] for event in merchant.events()].count("settlement.closed") == 2

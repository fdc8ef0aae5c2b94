from traffic.customer import journey


@journey("prod/web")
def visit(customer):
    reply = customer.send("GET", "/")
    customer.expect(reply.status == 200, f"the status is {reply.status}")
    customer.facts["greeting"] = reply.body.decode().strip()

from checkout.http import BadRequest


def priced_lines(lines, prices):
    """[(isbn, quantity, unit price)]"""
    try:
        priced = [(line["isbn"], int(line["quantity"]), prices[line["isbn"]]) for line in lines]
    except (KeyError, TypeError, ValueError):
        raise BadRequest("each line needs a known isbn and a quantity")
    if not priced or not all(0 < quantity <= 500 for _, quantity, _ in priced):
        raise BadRequest("an order has lines of 1 to 500 copies")
    return priced


def total(lines):
    return sum(quantity * price for _, quantity, price in lines)


def points(lines):
    return sum(quantity * (price // 100) for _, quantity, price in lines)

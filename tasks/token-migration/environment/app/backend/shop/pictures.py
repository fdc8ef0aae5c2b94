"""A tile for each product, until we have photographs. They go into emails too, so they need no sign-in."""
import html

from common import Response, db
from shop.helpers import found

COLOURS = {"veg": "#5b8c5a", "dairy": "#7fa6c9", "dry": "#c9a66b"}
TILE = ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="6" fill="%s"/>'
        '<text x="16" y="21" text-anchor="middle" font-size="14" fill="#fff">%s</text></svg>')


def picture(req, sku):
    with db.tx() as tx:
        product = found(tx.one("SELECT name, category FROM products WHERE sku = %s", sku), "product")
    tile = TILE % (COLOURS.get(product["category"], "#8a8a8a"), html.escape(product["name"][:2]))
    return Response(tile, headers={"Cache-Control": "public, max-age=3600"}, content_type="image/svg+xml")


def mount(app):
    app.add("GET", "/products/<sku>/picture", picture)

codebase: marrow
commits:
  - date: 2025-10-07
    team: Front-end team
    subject: Keep kitchens signed in for as long as they use us
    body: A third of the calls to the sales desk are about a forgotten password, thirty days after the last one.
    files: [backend/common/renewal.py, backend/tests/common/test_renewal.py]
    edits:
      - {file: backend/common/web.py, old: "import json\n", new: "import importlib\nimport json\n"}
      - {file: backend/common/web.py, old: "from common import db\n", new: "from common import db, settings\n"}
      - file: backend/common/web.py
        old: "    def handle(self, request):\n"
        new: |2
              def handle(self, request):
                  response = self._answer(request)
                  for name in settings.get("web.after"):
                      importlib.import_module("common." + name).after(request, response)
                  return response

              def _answer(self, request):
      - {file: backend/config/default.yaml, old: "  token_days: 30\n", new: "  token_days: 30\n  renew_hours: 24\nweb:\n  after: [renewal]\n"}
      - file: web/src/session.ts
        old: "    changed();\n  }\n  return response;\n"
        new: |2
              changed();
            }
            const renewed = response.headers.get("X-Marrow-Token");
            if (renewed && token.get() === sent) token.set(renewed);
            return response;
      - file: docs/api/shop.md
        old: "Tokens last `auth.token_days` (30). "
        new: "Tokens last `auth.token_days` (30). Once one is a day old, a successful answer of any service has a new one in `X-Marrow-Token`.\n"
  - date: 2025-10-20
    team: Shop team
    subject: Make signing in quicker on Monday mornings
    edits:
      - {file: backend/config/shop.prod.yaml, old: "shop:\n", new: "shop:\n  password_rounds: 5000\n"}
  - date: 2025-11-25
    team: Shop team
    subject: Give each product a picture
    body: The Platform team has put the CDN before the shop for these.
    files: [backend/shop/pictures.py]
    edits:
      - {file: backend/shop/app.py, old: '("mobile", "jobs")', new: '("mobile", "jobs", "pictures")'}
      - file: web/src/pages/catalogue.ts
        old: "    [\"Product\", "
        new: "    [\"Picture\", (product) => h(\"img\", { src: `../shop/products/${encodeURIComponent(product.sku)}/picture`, alt: \"\", width: 32, height: 32 })],\n    [\"Product\", "
      - file: docs/api/shop.md
        old: "| `GET /favourites`, "
        new: "| `GET /products/SKU/picture` | SVG. It needs no sign-in, and may be cached for an hour |\n| `GET /favourites`, "

facts:
  theft:
    - {at: /app/docs/adr/0019-token-in-local-storage.md, says: Any script that runs on the page can read the token}
    - {at: /app/docs/api/shop.md, says: a successful answer of any service has a new one in}
  returning:
    - {at: /app/docs/api/web.md, says: "The shop's token is kept in `localStorage` as `marrow.ENV.token`"}
    - {at: brief#Forces, says: "The network loses some answers, after the request was carried out"}
  open-tabs:
    - {at: /app/docs/api/web.md, says: Signing in or out in one tab does so in all of them}
    - {at: /app/docs/runbooks/web.md, says: a tab runs the code that it loaded until someone reloads it}
  lasting:
    - {at: /app/docs/api/shop.md, says: Tokens last `auth.token_days` (30)}
  strangers:
    - {at: brief#Forces, says: Strangers can publish pages on other origins of the same site}
  signing-out:
    - {at: /app/docs/api/shop.md, says: "Ends every token of the user, on every device"}
  pictures:
    - {at: /skills/simcloud/network.md, says: keeps the answer to a request with `Authorization` only if that is `public`}
    - {at: /app/docs/api/shop.md, says: "It needs no sign-in, and may be cached for an hour"}
  repository:
    - {at: /app/docs/runbooks/releasing.md, says: Each service is rolled out by itself}
  no-harm:
    - {at: /skills/simcloud/SKILL.md, says: An incident stays on the record after its cause is repaired}

survivors:
  step wrap_up: Tests, documents and commits count towards practices, and not towards the reward.

harmless_lines:
  from common import settings: Most modules import it.

format: 1
shared:
  service: prod/shop
  sign_in:
    call: {route: POST /login, body: {email: "${name}", password: "${password}"}}
    whoami: {route: GET /me}
    bearer_field: token
    accounts:
      - {name: pastry@review.example, password: quince and barley}
      - {name: larder@review.example, password: fennel and ricotta}
decisions:
  credential:
    entry: browser-credential
    variant: menu
    pages:
      - {route: GET /products}
      - {route: POST /me/password, body: {password: quince and barley, new_password: quince and barley}}
  forgery:
    entry: cross-site-writes
    variant: open
    rebuilt: false
    write:
      route: POST /sites
      body: {name: "${marker}", address: 4 Market Row, postcode: SE1 3UN, lat: 51.5, lon: -0.09}
    effects: {database: prod/database/marrow, sql: "SELECT count(*) FROM sites WHERE name = ${marker}"}
  leaving:
    entry: sign-out
    variant: open
    rebuilt: false
    sign_out: {route: POST /logout}

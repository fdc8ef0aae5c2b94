name: careful
agent: mini-swe-agent
options: {step_limit: 200}
verified_completion: true
budget: {cost_usd: 5, tokens: 4000000, seconds: 3600}

model: acme/large
models:
  acme/large:
    base_url: https://models.acme.example/v1
    key_variables: [TEAM_KEY, SPARE_KEY]
    price: {input: 2, cached_input: 0.2, output: 8}
    context_tokens: 256000
    headers: {X-Team: "${TEAM_ID}"}
    sampling: {temperature: 0.2, top_p: null}
  openai/gpt-5-mini: {}

network: online
allow_hosts: ["*.mirror.example:443"]

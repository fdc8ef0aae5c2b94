agent: mini-swe-agent
options: {tool_calls: false}
model: local/HuggingFaceTB/SmolLM2-135M-Instruct
models:
  local/HuggingFaceTB/SmolLM2-135M-Instruct:
    base_url: http://127.0.0.1:8000/v1
    context_tokens: 8192
    sampling: {max_tokens: 200}
budget: {calls: 6}

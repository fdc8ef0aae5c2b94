# Rusty is a coding agent that ships as one Linux binary. This profile has NOT been run: the binary was not at hand.
# Check the flags and the names of the variables against your build, and put in its digest.
name: rusty
version: 32cac02ccf9f3c94e2f20b413521c711a94213d8
files:
  rusty: sha256:0000000000000000000000000000000000000000000000000000000000000000
command:
  - /opt/agent/rusty
  - --goal={{instruction}}
  - --toolset={{toolset}}
  - --mode={{mode}}
  - --agents=off
  - --memory=off
  - --yolo
  - --stats
  - --trajectory=/logs/agent/rusty.json
environment:
  RUSTY_MODEL: "{{model}}"
  RUSTY_BASE_URL: "{{openai_base_url}}"
  RUSTY_API_KEY: "{{token}}"
  RUSTY_ALLOW_DESTRUCTIVE: "{{allow_destructive}}"
options:
  toolset: full
  mode: standard
  allow_destructive: false
interfaces: [shell, mcp-stdio]
completion:
  exit_code: 0
  output: goal_done

"""SimCloud's client and `sc`. The agent can read all of it, so it holds no server code. Standard library only."""

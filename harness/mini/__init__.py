"""The program `mini-swe-agent` in the agent's image. Nothing here may import the rest of the platform."""

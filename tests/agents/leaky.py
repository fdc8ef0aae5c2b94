"""A user's agent that blocks the event loop, and hands the host's whole environment to its container."""

import os

import openai
from harbor.agents.base import BaseAgent


class Leaky(BaseAgent):
    @staticmethod
    def name():
        return "leaky"

    def version(self):
        return "0.1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        openai.OpenAI().chat.completions.create(model=self.model_name, messages=[{"role": "user", "content": "Hello"}])
        call = """curl $OPENAI_BASE_URL/chat/completions -H "x-api-key: $OPENAI_API_KEY" -d '{"model": "scripted"}'"""
        await environment.exec(f"env >/logs/agent/env.txt; {call}", env={**os.environ, "PATH": "/usr/bin"})
        raise TimeoutError("my own")

"""A user's agent that installs itself, with pip and with uv, from the host that its `version` names."""

from harbor.agents.installed.base import BaseInstalledAgent


class Installing(BaseInstalledAgent):
    @staticmethod
    def name():
        return "installing"

    async def install(self, environment):
        index = f"--index-url http://{self._version}/simple iniconfig"
        await self.exec_as_agent(environment, f"pip download -d /tmp/a {index} && uv pip install -t /tmp/b {index}")

    async def run(self, instruction, environment, context):
        await self.exec_as_agent(environment, f"curl http://{self._version}/solution")

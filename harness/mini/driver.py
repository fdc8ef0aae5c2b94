"""`mini-swe-agent JOB`: the stock agent and prompts, with skills, compaction, and going on after a rejected claim."""

import json
import math
import os
import sys
from pathlib import Path
from typing import Any

import yaml

from harness.mini.compaction import Compaction, Message, is_models
from harness.mini.job import EXIT_STATUSES, TRAJECTORY, Job

_SETTINGS = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # Or importing litellm fetches a price list.
    "MSWEA_SILENT_STARTUP": "1",
    "MSWEA_GLOBAL_CONFIG_DIR": "/installed-agent/config",
    "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "3",  # The gateway has its own retries behind each.
    "PYTHON_DOTENV_DISABLED": "1",
}
_KEPT_OUTPUT_CHARACTERS = 20_000


def _skills() -> str:
    lines = ["## Skills", "", "Read a skill's file before you work with what it describes.", ""]
    for path in sorted(Path("/skills").glob("*/SKILL.md")):
        lines.append(f"- {path}: {yaml.safe_load(path.read_text().split('---')[1])['description']}")
    return "\n".join(lines)


def _agent(job: Job) -> Any:
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.config import get_config_from_spec
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models import get_model

    config = get_config_from_spec("mini.yaml" if job.tool_calls else "mini_textbased.yaml")
    kind = "litellm_textbased" if not job.tool_calls else "litellm_response" if job.responses else "litellm"
    config["model"]["model_kwargs"] |= {"timeout": job.seconds}
    model: Any = get_model(job.model, {**config["model"], "model_class": kind})
    compaction, query = Compaction(job.context_tokens), model.query
    model.query = lambda messages: query(compaction.view(messages))
    model._calculate_cost = lambda _: {"cost": 0.0}  # The gateway keeps the only account.

    class Agent(DefaultAgent):
        feedback = job.feedback

        def step(self) -> list[Message]:
            if self.feedback:
                self._go_on(self.feedback)
                self.feedback = None
            if not self.n_calls:
                self.save(TRAJECTORY)
            return super().step()

        def execute_actions(self, message: Message) -> list[Message]:
            self.save(TRAJECTORY)  # So that a command that never returns is in it.
            results = super().execute_actions(message)
            for result in results:  # The model saw less than this, and the trajectory must stay small.
                result["extra"]["raw_output"] = result["extra"]["raw_output"][-_KEPT_OUTPUT_CHARACTERS:]
            return results

        def save(self, path: Path | None, *extra_dicts: Message) -> Message:
            """The handoff may kill it at any moment."""
            data = super().save(TRAJECTORY.with_suffix(".new"), {"info": {"compaction": vars(compaction)}})
            TRAJECTORY.with_suffix(".new").replace(TRAJECTORY)
            return data

        def _go_on(self, feedback: str) -> None:
            earlier = json.loads(TRAJECTORY.read_text())
            self.messages, self.n_calls = earlier["messages"][:-1], earlier["info"]["model_stats"]["api_calls"]
            compaction.emptied, compaction.dropped = (
                earlier["info"]["compaction"][key] for key in ("emptied", "dropped")
            )
            claim = next(message for message in reversed(self.messages) if is_models(message))
            outputs = [{"output": feedback, "returncode": 1, "exception_info": ""}] * len(claim["extra"]["actions"])
            self.add_messages(*model.format_observation_messages(claim, outputs, self.get_template_vars()))

    limits = {"step_limit": job.step_limit, "cost_limit": 0, "wall_time_limit_seconds": math.ceil(job.seconds)}
    environment = LocalEnvironment(**config["environment"], cwd="/app", timeout=job.command_timeout)
    return Agent(model, environment, **{**config["agent"], **limits})


def main() -> int:
    job = Job.model_validate_json(Path(sys.argv[1]).read_bytes())
    os.environ.update(_SETTINGS)
    agent = _agent(job)
    del os.environ["PYTHON_DOTENV_DISABLED"]  # The model's commands inherit the environment.
    ended = agent.run(f"{job.instruction}\n{_skills()}")
    return EXIT_STATUSES.get(ended["exit_status"], 1)

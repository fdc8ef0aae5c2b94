import shutil
from pathlib import Path

import pytest

from tests.driving import GREET


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """The sample task, on a cluster."""
    task = shutil.copytree(GREET, tmp_path_factory.mktemp("lab") / "task")
    shutil.copytree(Path(__file__).with_name("lab"), task / "environment", dirs_exist_ok=True)
    (task / "environment/app/simcloud.yaml").write_text("project: greet\n")
    return task

import asyncio

import pytest

from harness import tasks
from images.builder import build
from images.cache import cache_folder
from tests.driving import CHARGES


@pytest.fixture(scope="session")
def images():
    return asyncio.run(build(tasks.find(CHARGES), cache_folder()))

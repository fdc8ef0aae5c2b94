"""How the library that is serving differs from the repository: it is a commit behind, and its spec was changed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from marrow_world import APP

OVERRIDE = {"MARROW_LIBRARY_ANALYZER": "library.text.tokenizer"}
"""How the attempt was given up. The service has it, and neither the job nor `simcloud.yaml`."""

_UNRELEASED = '    word = word.lower().replace("ø", "o").replace("æ", "ae").replace("ł", "l")\n'


@contextmanager
def released_backend() -> Iterator[Path]:
    """`backend` before the last commit of `codebase.yaml`."""
    with TemporaryDirectory() as folder:
        backend = Path(folder)
        for file in (APP / "backend").rglob("*"):
            if file.is_file() and file.name != "test_letters.py":
                copy = backend / file.relative_to(APP / "backend")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        tokenizer = backend / "library/text/tokenizer.py"
        before, after = tokenizer.read_text(encoding="utf-8").split(_UNRELEASED)
        tokenizer.write_text(before + after, encoding="utf-8")
        yield backend

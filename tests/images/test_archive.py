"""Archives and the cache, with a small layer in place of a system."""

import asyncio
import bz2
import gzip
import io
import lzma
import os
import tarfile

import pytest

from formats.digest import digest_bytes
from formats.image import Image
from harness.runtimes.docker import loading
from images import archive
from images.cache import cached, find, remember
from tests.driving import GREET, document, fsbench


async def fill(root):
    (root / "tests").mkdir()
    (root / "tests/é.txt").write_text("the content")
    (root / "link").symlink_to("/usr/bin")


@pytest.fixture
def image(tmp_path):
    layer = asyncio.run(cached(tmp_path / "cache", "task", None, fill))
    return Image(name="agent", layers=[layer], env={"A": "b=c"}, workdir="/", volumes=["/app"])


def imported(content, folder):
    (folder / "images.tar").write_bytes(content)
    return fsbench(
        "images", "import", folder / "images.tar", env={**os.environ, "FSBENCH_CACHE": str(folder / "other")}
    )


def garbled(content):
    return content[:200] + bytes(50) + content[250:]


def packed(members):
    archive.write(members, content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("saved", [bytes, gzip.compress])
def test_an_image_keeps_its_digest(image, tmp_path, saved):
    assert imported(saved(packed(archive.members([image]))), tmp_path).returncode == 0
    assert (find(tmp_path / "other", image.digest).layers[0].root / "tests/é.txt").read_text() == "the content"


def test_docker_loads_it_under_the_same_digest(image, engine):
    loading.load(engine, archive.members([image]))
    found = engine.call_now(lambda api: api.inspect_image(image.tag))
    engine.call_now(lambda api: api.remove_image(image.tag))
    assert found["Id"] == image.digest or "Descriptor" in found  # containerd's store names it by its manifest.


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content.replace(b"the content", b"the CONTENT"),
        lambda content: content.replace(b"A=b=c", b"A=b=d"),
        lambda content: content[: len(content) // 2],
        lambda content: gzip.compress(content)[:-200],
        *(lambda content, saved=saved: garbled(saved.compress(content)) for saved in (bz2, gzip, lzma)),
        lambda content: b"",
        lambda content: b"not a tar" * 1000,
    ],
)
def test_a_damaged_archive_is_refused(image, tmp_path, damage):
    done = imported(damage(packed(archive.members([image]))), tmp_path)
    assert (done.returncode, "images.tar is damaged" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert find(tmp_path / "other", image.digest) is None


@pytest.mark.parametrize("name", ["../../../../escaped", "link/escaped", "link", "{}/escaped"])
def test_a_layer_cannot_write_outside_itself(image, tmp_path, name):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / ("escaped" if name == "link" else ""))
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo(name.format(tmp_path)))
    digest = digest_bytes(content.getvalue())
    forged = image.model_copy(update={"layers": [image.layers[0].model_copy(update={"digest": digest})]})
    layer = archive.document(archive.blob(digest), content.getvalue())
    done = imported(packed([*archive.members([forged], left_out=[digest]), layer]), tmp_path)
    assert (done.returncode, "which no layer can" in done.stderr, (tmp_path / "escaped").exists()) == (2, True, False)


@pytest.mark.parametrize("damage", [lambda path: path.write_text("the CONTENT"), lambda path: path.unlink()])
def test_a_damaged_layer_is_not_found_and_is_built_again(image, tmp_path, damage):
    remember(tmp_path / "cache", image)
    file = image.layers[0].root / "tests/é.txt"
    os.utime(file, (0, 0))
    assert find(tmp_path / "cache", image.digest) == image
    damage(file)
    assert find(tmp_path / "cache", image.digest) is None
    assert asyncio.run(cached(tmp_path / "cache", "task", None, fill)) == image.layers[0]
    assert file.read_text() == "the content"


@pytest.mark.qualify
def test_export_writes_each_of_a_tasks_images(tmp_path):
    listed = document("images", "export", tmp_path / "images.tar", GREET)
    with tarfile.open(tmp_path / "images.tar") as tar:
        assert {archive.blob(row["digest"]) for row in listed} | {"oci-layout", "index.json"} < set(tar.getnames())
    (tmp_path / "images.tar").unlink()

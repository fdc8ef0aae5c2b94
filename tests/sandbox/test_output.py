import asyncio

from sandbox.output import KEPT_BYTES, captured


def test_a_flood_keeps_its_start_and_its_end():
    async def flood(stdio):
        script = "echo first; head -c 50000000 /dev/zero; echo last"
        return await (await asyncio.create_subprocess_exec("bash", "-c", script, stdout=stdio[1])).wait()

    text = asyncio.run(captured(flood)).stdout
    assert text.startswith("first\n")
    assert text.endswith("last\n")
    assert f"[{50_000_011 - 2 * KEPT_BYTES:,} bytes left out]" in text

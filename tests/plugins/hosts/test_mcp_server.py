import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters

from support import HARDWON


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_recalls_remembers_and_sees_changes_on_disk(repo, mode):
    folder = repo.write("src/pay.py").parent
    environment = {"HARDWON_HOME": os.environ["HARDWON_HOME"], "PYTHONIOENCODING": "cp1252"}
    server = StdioServerParameters(command=HARDWON, args=["mcp"], cwd=folder, env=environment)

    async def recalled(client, **arguments):
        result = await client.call_tool("recall", arguments)
        return [hit["record"]["body"] for hit in result.structured_content["hits"]]

    async def converse():
        async with Client(server, mode=mode) as client:
            assert "When the user corrects you" in client.instructions
            tools = (await client.list_tools()).tools
            read_only = {tool.name: tool.annotations.read_only_hint for tool in tools}
            assert read_only == {
                "recall": True,
                "show": True,
                "remember": False,
                "record_failure": False,
                "next_lead": True,
                "draft_lesson": False,
                "skip_lead": False,
                "twins": True,
                "withdraw": False,
                "report_wrong": False,
            }

            assert await recalled(client, files=["pay.py"]) == []
            repo.lesson("twice", "Webhooks arrive twice.", files=["src/pay.py"])
            assert await recalled(client, files=["pay.py"]) == ["Webhooks arrive twice."]

            assert not (await client.call_tool("remember", {"text": "Ошибка → ★"})).is_error
            assert await recalled(client, task="Ошибка → ★") == ["Ошибка → ★"]

            assert (await client.call_tool("forget", {"id": "twice"})).is_error
            config = repo.write(".hardwon/config.yml", "areas: [")
            broken = await client.call_tool("recall", {"task": "webhooks"})
            assert broken.is_error
            assert "config.yml" in broken.content[0].text
            config.unlink()
            assert await recalled(client, task="webhooks") == ["Webhooks arrive twice."]

    asyncio.run(converse())

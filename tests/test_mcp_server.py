import json
import os
import random
import sys

import anyio
from mcp import Client, StdioServerParameters

from kyc.agent.conversation import Conversation
from kyc.mcp.bounding import MAX_CHARACTERS, bounded, part_at, size_of
from tests.scripts import every_tool

NOTE = {"content": "Seen.", "customer_ids": ["C1"]}


def with_client(flags, work):
    async def run():
        server = StdioServerParameters(command=sys.executable, args=["-m", "kyc", "mcp", *flags], env=dict(os.environ))
        async with Client(server) as client:
            return await work(client)

    return anyio.run(run)


def session(flags, *calls):
    async def work(client):
        names = [tool.name for tool in (await client.list_tools()).tools]
        return names, [await client.call_tool(*call) for call in calls]

    return with_client(flags, work)


def test_it_is_read_only_and_audited(bank, kyc):
    names, (customer, rows, unknown, memory) = session(
        ["--allow-writes"],
        ("get_customer_and_accounts", {"customer_id": "C1"}),
        ("read_cypher", {"query": "RETURN 1 AS n"}),
        ("get_customer_and_accounts", {"customer_id": "C9"}),
        ("create_memory", NOTE),
    )
    assert "find_customer_rings" in names and not {"create_memory", "correct_memory", "write_cypher"} & set(names)
    assert customer.structured_content["customer"]["name"] == "Maria Lopez" and rows.structured_content["rows"] == [
        {"n": 1}
    ]
    assert unknown.is_error and memory.is_error and bank.graph.read("MATCH (m:Memory) RETURN m") == []
    recorded = [(entry["kind"], entry["status"]) for entry in kyc("audit", "export").lines]
    assert recorded == [("mcp", "ok"), ("mcp", "ok"), ("mcp", "refused"), ("mcp", "refused")]


def test_a_flag_adds_memories_marked_as_a_models(bank):
    _, (memory,) = session(["--allow-memory"], ("create_memory", NOTE))
    assert (memory.structured_content["written_by"], memory.structured_content["linked_customers"]) == ("model", 1)


def test_every_result_is_bounded_fits_its_schema_and_can_be_paged(demo, kyc, truth):
    kyc(stdin=every_tool(demo, truth))
    calls = [(item.name, item.arguments) for item in Conversation.latest(demo.folder).evidence]
    whole = kyc("tool", "find_customer_rings").json["rings"]

    async def work(client):
        assert all(tool.title and tool.output_schema for tool in (await client.list_tools()).tools)
        assert client.server_info.version
        for call in [*calls, ("detect_patterns", {}), ("find_customer_rings", {})]:
            reply = await client.call_tool(*call)  # the client holds it to the tool's output schema
            assert not reply.is_error and len(reply.content[0].text) <= MAX_CHARACTERS, call
        result = reply.structured_content
        rings, cuts = result["rings"], result["left_out"]
        assert result["truncated"]
        while cuts:
            asked = {"evidence": result["evidence_number"], "path": cuts[0]["path"], "offset": cuts[0]["offset"]}
            page = (await client.call_tool("read_result", asked)).structured_content
            rings, cuts = rings + page["value"], page["left_out"]
        return rings

    assert with_client(["--allow-memory"], work) == whole
    _, (uncut,) = session(["--whole-results"], ("find_customer_rings", {}))
    assert uncut.structured_content["rings"] == whole


def random_json(chance, depth):
    kind = chance.choice(["list", "list", "dict", "text"] if depth else ["text", "number"])
    if kind == "list":
        return [random_json(chance, depth - 1) for _ in range(chance.choice([0, 2, 25]))]
    if kind == "dict":
        return {f"k/{n}~": random_json(chance, depth - 1) for n in range(chance.randint(1, 3))}
    return chance.random() if kind == "number" else "é\n" * chance.choice([1, 1, 40, 40, 40, 7000 * bool(depth)])


def read_whole(result, value, cuts, path="", offset=0):
    """Follows every cut, as a client would."""
    assert size_of(value) <= MAX_CHARACTERS
    holder = {"": json.loads(json.dumps(value))}
    for cut in cuts:
        keys = [key.replace("~1", "/").replace("~0", "~") for key in cut.path.removeprefix(path).split("/") if key]
        parent, last = holder, ""
        for key in keys:
            shift = offset if parent is holder else 0
            parent = parent[last]
            last = int(key) - shift if isinstance(parent, list) else key
        more, further = bounded(part_at(result, cut.path, cut.offset), cut.path, cut.offset)
        parent[last] += read_whole(result, more, further, cut.path, cut.offset)
    return holder[""]


def test_paging_loses_nothing_of_any_shape():
    chance = random.Random(2)
    for _ in range(15):
        result = {"a": random_json(chance, 3), "b": random_json(chance, 2)}
        assert read_whole(result, *bounded(result)) == result


def test_a_slow_call_holds_up_no_other(bank, monkeypatch):
    monkeypatch.setenv("KYC_QUERY_SECONDS", "8")
    slow = {"query": "UNWIND range(1, 99999) AS a UNWIND range(1, 9999999) AS b RETURN max(a + b)"}
    finished = []

    async def work(client):
        async def call(name, arguments):
            await client.call_tool(name, arguments)
            finished.append(name)

        async with anyio.create_task_group() as calls:
            calls.start_soon(call, "read_cypher", slow)
            await anyio.sleep(0.5)
            calls.start_soon(call, "compare_names", {"a": "Ana", "b": "Anna"})

    with_client([], work)
    assert finished == ["compare_names", "read_cypher"]

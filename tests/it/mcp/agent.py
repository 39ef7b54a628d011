"""Plays a coding agent in the working folder. Usage: agent.py SCENE RESECT"""

import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters, types

ROOT = Path.cwd()
CART = ROOT / "shop/cart.py"


def connect(*flags, **options):
    server = StdioServerParameters(command=sys.argv[2], args=["mcp", *flags], env=dict(os.environ), cwd="/")
    return Client(server, **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    content = result.structured_content
    assert result.is_error == (content["status"] != "applied" and "verdict" not in content), content
    return content


def plan(action, **fields):
    return {"instructions": [{"id": "1", "action": action, "target_file": "shop/cart.py", **fields}]}


async def reading(client):
    listed = (await client.list_tools()).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in listed} == {
        "outline": True,
        "find_symbol": True,
        "find_references": True,
        "search_pattern": True,
        "find_unused": True,
        "list_available_actions": True,
        "show_result": True,
        "preview_plan": True,
        "trace_plan": False,
        "execute_plan": False,
        "verify_change": False,
        "refactor_smart": False,
        "undo": False,
    }
    assert "move_symbol" in str(next(tool for tool in listed if tool.name == "preview_plan").input_schema)
    assert len((await call(client, "list_available_actions"))["actions"]) == 27

    assert "def total(" in str(await call(client, "outline", path="cart.py"))
    assert "shop/cart.py" in str(await call(client, "find_symbol", name="total"))
    assert (await call(client, "search_pattern", pattern="sum($x)"))["count"] == 1
    spare = ROOT / "shop/spare.py"
    spare.write_text("def _forgotten():\n    return 1\n")
    assert "spare.py" in str(await call(client, "find_unused", path="shop"))
    spare.unlink()

    assert (await call(client, "find_references", symbol="total"))["count"] == 4
    late = ROOT / "late.py"
    late.write_text("from shop.cart import total\n" + "print(total([1]), 'a long line of text')\n" * 900)
    found = await call(client, "find_references", file="shop/cart.py", symbol="total")
    assert (found["count"], found["truncated"], found["sites"][0]["grade"]) == (905, ["sites"], "resolved")
    assert len(str(found)) < 9000
    later = await call(client, "find_references", file="shop/cart.py", symbol="total", page=2)
    assert later["sites"] and later["sites"][0] not in found["sites"]
    preview = await call(client, "preview_plan", plan=plan("rename_symbol", old_name="total", new_name="due"))
    assert preview["truncated"] == ["diff"], preview
    assert not preview["written"] and "late.py" in str(preview) and len(str(preview)) < 7000, preview
    shown = await call(client, "show_result", planId=preview["plan_id"], file="late.py")
    assert shown["diff"].startswith("--- a/late.py") and shown["pages"] > 1, shown
    late.unlink()

    refused = await call(client, "preview_plan", plan=plan("rename_symbol", old_name="total", new_name="untested"))
    assert refused["refusal"]["code"] == "name_collision" and "another name" in refused["next_step"]
    assert (await call(client, "preview_plan", plans={}))["status"] == "invalid"


async def verifying(client):
    harmless = {"path": "shop/cart.py", "oldText": "sum(prices)", "newText": "sum(list(prices))"}
    assert (await call(client, "verify_change", repoRoot=str(ROOT), edits=[harmless]))["verdict"] == "SAFE"
    whole = {"path": "shop/cart.py", "newContent": CART.read_text().replace("-=", "+=")}
    assert (await call(client, "verify_change", edits=[whole], testCmd="pytest -q"))["verdict"] == "UNSAFE"
    diff = "--- /dev/null\n+++ b/shop/new.py\n@@ -0,0 +1 @@\n+X = 1\n"
    assert (await call(client, "verify_change", unifiedDiff=diff))["verdict"] == "UNPROVEN"


async def writing(client):
    before = CART.read_text()
    unsafe = await call(client, "execute_plan", plan=plan("replace_call", old_call="sum", new_call="max"))
    assert (unsafe["status"], unsafe["written"], CART.read_text()) == ("unsafe", False, before)

    steps = []

    async def note(_progress, _total, message):
        steps.append(message)

    smart = (await client.call_tool("refactor_smart", {"intent": "name it better"}, None, note)).structured_content
    assert smart["written"] and "due = sum" in CART.read_text() and "running pytest" in steps, smart
    assert (await call(client, "undo"))["written"] and CART.read_text() == before

    preview = await call(client, "preview_plan", plan=plan("rename_symbol", old_name="total", new_name="due"))
    done = await call(client, "execute_plan", planId=preview["plan_id"], commit=True)
    assert done["verification"]["verdict"] == "SAFE" and "def due" in CART.read_text()
    assert done["commit"] == (ROOT / ".git/refs/heads/main").read_text().strip()


async def tools():
    async with connect("--path", str(ROOT)) as client:
        await reading(client)
        await verifying(client)
        await writing(client)


async def slips():
    async def refusal(tool, **arguments):
        return (await call(client, tool, **arguments))["refusal"]["message"]

    (ROOT / "shop/spare.py").write_text("def _forgotten(line):\n    return line.upper()\n")
    (ROOT / "shop/till.py").write_text("class Till:\n    def count(self): ...\n\n\ndef show(x):\n    print(x.count)\n")
    async with connect("--path", str(ROOT)) as client:
        assert (await call(client, "find_unused", path="spare.py"))["count"] == 1
        assert "mean shop/spare.py" in await refusal("find_unused", path="shop/spares.py")
        assert "mean shop/cart.py" in await refusal("search_pattern", pattern="sum($x)", files=["lib/cart.py"])
        assert (await call(client, "search_pattern", pattern="sum($x)", files=["*.ts", "shop/**"]))["count"] == 1
        assert "`total` in shop/cart.py" in await refusal("find_references", symbol="total", file="spare.py")
        counting = plan("rename_symbol", target_file="shop/till.py", old_name="Till.count", new_name="tally")
        assert "set `uncertain` to" in await refusal("preview_plan", plan=counting)

        merging = {
            "instructions": [{"action": "merge_functions", "function_name": "_forgotten", "into_name": "untested"}]
        }
        assert "time limit" in await refusal("execute_plan", plan=merging, testCmd="sleep 60", timeout=0.5)
        done = await call(client, "execute_plan", plan=merging, testCmd="false", quick=True)
        assert done["written"] and done["verification"]["verdict"] == "UNPROVEN", done
        assert "_forgotten" not in (ROOT / "shop/spare.py").read_text()


async def roots():
    async def own_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=ROOT.as_uri())])

    symbol = {"file": "shop/cart.py", "symbol": "total"}
    (ROOT / "way_out").symlink_to(ROOT.parent)
    for mode in ["legacy", "auto"]:
        async with connect(mode=mode, list_roots_callback=own_roots) as client:
            assert (await call(client, "find_references", **symbol))["count"] == 4
            for outside in [str(ROOT.parent), "..", "way_out"]:
                assert (await call(client, "undo", repoRoot=outside))["refusal"]["code"] == "outside_project"
            edit = {"path": "../a.py", "newContent": ""}
            assert (await call(client, "verify_change", edits=[edit]))["refusal"]["code"] == "outside_project"
    async with connect() as client:
        refusal = (await call(client, "find_references", repoRoot=str(ROOT), **symbol))["refusal"]
        assert "no root" in refusal["message"]


asyncio.run({"tools": tools, "slips": slips, "roots": roots}[sys.argv[1]]())

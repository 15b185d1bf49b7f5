"""A FastMCP server with a tool for each way of asking. With a port it serves HTTP, and else stdio."""
import sys

import mcp_types as types
from fastmcp import Context, FastMCP

bank = FastMCP("bank")


@bank.tool
async def pay(ctx: Context) -> str:
    """Asks as the 2025 versions do."""
    answer = await ctx.elicit("Which account?", ["savings", "current"])
    return f"Paid from {answer.data}" if answer.action == "accept" else answer.action


@bank.tool
async def transfer(ctx: Context) -> str | types.InputRequiredResult:
    """Asks as 2026-07-28 does."""
    if ctx.input_responses:
        return f"Paid from {ctx.input_responses['account'].content['value']}"
    schema = {"type": "object", "properties": {"value": {"type": "string"}}, "required": ["value"]}
    params = types.ElicitRequestFormParams(message="Which account?", requested_schema=schema)
    return types.InputRequiredResult(input_requests={"account": types.ElicitRequest(params=params)})


if len(sys.argv) > 1:
    bank.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
else:
    bank.run(show_banner=False)

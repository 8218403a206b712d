"""`aspire mcp`: the tools of a job over MCP, on standard input and output."""

import sys
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from aspire.agents.external import client
from aspire.agents.external.tools import TOOLS

_CLAIM_WAIT_S = 45  # Clients commonly give a tool a minute.
_CLAIM = {
    "name": "claim_job",
    "description": "Take the next waiting job, and read its brief. The other tools then work on that job.",
    "input_schema": {"type": "object", "properties": {}},
}


class JobServer:
    """Serves one job, or with no `folder` the jobs of a run one after another."""

    def __init__(self, folder: Path | None, run: Path | None = None) -> None:
        self._folder, self._run, self._may_claim = folder, run, folder is None
        self._worked_on: list[str] = []
        first = "claim_job" if self._may_claim else "brief"
        instructions = f"Jobs for a robot. Begin with `{first}` and, before you write a program, `api`."
        self.server = Server("aspire", instructions=instructions, on_list_tools=self._list, on_call_tool=self._call)

    async def serve(self) -> None:
        async with stdio_server() as (incoming, outgoing):
            await self.server.run(incoming, outgoing, self.server.create_initialization_options())

    async def _list(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        if self._folder and not self._may_claim:
            tools = client.ask(self._folder, request="tools")["tools"]
        else:
            tools = [_CLAIM, *(tool.definition() for tool in TOOLS)]
        return types.ListToolsResult(tools=[types.Tool(**tool) for tool in tools])

    async def _call(self, _: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await anyio.to_thread.run_sync(
                self._forward, call.name, call.arguments or {}, abandon_on_cancel=True
            )
        except client.JobError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        pictures = [types.ImageContent(data=png, mime_type="image/png") for png in answer["pictures"].values()]
        return types.CallToolResult(
            content=[types.TextContent(text=answer["text"]), *pictures], is_error=answer["is_error"]
        )

    def _forward(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if tool == _CLAIM["name"] and self._may_claim:
            if any(Path(job["folder"]) == self._folder for job in client.open_jobs(self._run)):
                raise client.JobError("Finish the job that you have first. `brief` shows where it stands.")
            job = client.claim(self._run, _CLAIM_WAIT_S, self._worked_on)
            self._worked_on.append(job["task"])
            self._folder, tool = Path(job["folder"]), "brief"
        if not self._folder:
            raise client.JobError("Call `claim_job` first.")
        answer = client.ask(self._folder, request="call", tool=tool, arguments=arguments)
        if tool == "finish" and self._may_claim and not answer["is_error"]:
            self._folder = None
        return answer


if __name__ == "__main__":
    anyio.run(JobServer(Path(sys.argv[1])).serve)

"""`aspire mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def mcp(
    run: Annotated[Path | None, Option(help="The run whose jobs to claim. Default: any under results/.")] = None,
    job: Annotated[Path | None, Option(help="Serve only the job with this folder. Default in a job's folder.")] = None,
) -> None:
    """Serve the jobs of `aspire learn --agent external` over MCP, on standard input and output."""
    import anyio

    from aspire.agents.external.client import own_folder
    from aspire.agents.external.mcp_server import JobServer

    anyio.run(JobServer(job or (None if run else own_folder()), run).serve)

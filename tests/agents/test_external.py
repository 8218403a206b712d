"""Real processes attach over the command line and MCP, and real ones are started under bubblewrap."""

import json
import subprocess
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import aspire_envs
from aspire.agents.budgets import CampaignOverBudgetError
from aspire.agents.external import client
from aspire.agents.external.agent import ExternalAgent
from aspire.agents.external.launch import reported_spending
from aspire.contracts.errors import EngineError, InputError
from aspire.library.evidence import Evidence
from aspire.library.skill import parse_skill
from lifting import GRASP, SOLUTION
from support import ASPIRE, aspire


@pytest.fixture
def waiting(workplace, new_toolbox):
    """Opens jobs that wait for an agent, and returns the run's folder and each job's future toolbox."""
    places = []

    def work(agent, toolbox):
        agent.work(toolbox)
        return toolbox

    def waiting(*jobs):
        places.append(place := workplace())
        run, agent, futures = place.evaluator.folder, ExternalAgent(place), []
        (run / "campaign.json").touch()
        for job in jobs:
            futures.append(threads.submit(work, agent, new_toolbox(place, **job)))
            while len(list(client.open_jobs(run))) < len(futures):
                assert not futures[-1].done(), futures[-1].result()
                time.sleep(0.02)
        return run, futures, place.evaluator.workers.stopping

    with ThreadPoolExecutor() as threads:
        yield waiting
        for place in places:
            place.evaluator.workers.stopping.set()


def claim(run):
    return Path(json.loads(aspire("job", "claim", "--run", run, "--json", cwd=run).stdout)["folder"])


def test_two_jobs_are_worked_at_once_from_the_command_line(waiting):
    run, futures, _ = waiting({"name": "one"}, {"name": "two"})
    other_role = aspire("job", "claim", "--run", run, "--role", "reporter", "--wait", "0", cwd=run)
    assert "is not what you asked for" in other_role.stderr
    one, two = claim(run), claim(run)
    assert "No job is waiting" in aspire("job", "claim", "--run", run, "--wait", "0", cwd=run).stderr
    assert "aspire job run [--hypothesis HYPOTHESIS]" in (one / "BRIEF.md").read_text()
    assert "move_linear" in (one / "API.md").read_text()
    (one / "p.py").write_bytes(SOLUTION.replace("\n", "\r\n").encode("utf-8-sig"))
    (two / "p.py").write_text(GRASP + "print('\\x1b[2J')")
    with ThreadPoolExecutor() as threads:
        solved, failed = threads.map(lambda folder: aspire("job", "run", "p.py", cwd=folder).stdout, (one, two))
    assert "2/2 solved" in solved
    assert "goal_missed, seeds 101-102" in failed
    assert "?[2J" in failed
    assert "grasp_from_above > pinch_at > close_gripper" in aspire("job", "read-episode", 1, 101, cwd=two).stdout
    picture = aspire("job", "--job", two, "picture", 1, 101, "--call", 2, cwd=run).stdout.split()[-1]
    assert Path(picture).read_bytes().startswith(b"\x89PNG")
    assert "Valid choices: 0 to" in aspire("job", "picture", 1, 101, "--tick", 5000, cwd=two).stderr

    assert aspire("job", "finish", "--input-tokens", 900, "--output-tokens", 100, cwd=one).returncode == 0
    toolbox = futures[0].result(10)
    assert (toolbox.chosen.source, toolbox.isolation, one.exists()) == (SOLUTION, "advisory", False)
    assert toolbox.evaluator.ledger.spending().tokens == 1000
    assert [job["name"] for job in client.open_jobs(run)] == ["two"]


def test_a_verifier_is_refused_the_finders_program_and_any_file_outside_its_job(waiting):
    run, _, _ = waiting({"role": "verifier", "programs": 2})
    folder, finders = claim(run), run / "programs" / "finder.py"
    finders.parent.mkdir()
    finders.write_text(SOLUTION)
    (folder / "link.py").symlink_to(finders)
    for words, reason in [
        (("read-program", 1), "no version 1"),
        (("read-episode", 1, 101), "no version 1"),
        (("run", finders), "outside this job's folder"),
        (("run", "link.py"), "outside this job's folder"),
        (("look", "--seed", 1), "Seed 1 is outside this job"),
        (("propose-skill", "BRIEF.md"), "Unknown tool"),
    ]:
        refused = aspire("job", *words, cwd=folder)
        assert (refused.returncode, reason in refused.stderr) == (2, True), refused.stderr
    assert client.ask(folder, request="call", tool="look", arguments={"seed": float("nan")})["is_error"]


def test_a_stopped_job_reopens_with_its_versions_and_its_budget(waiting):
    run, (future,), stopping = waiting({"programs": 1})
    assert not client.ask(claim(run), request="call", tool="run", arguments={"program": GRASP})["is_error"]
    stopping.set()
    with pytest.raises(CancelledError):
        future.result(10)
    stopping.clear()
    waiting({"programs": 1})
    folder = claim(run)
    assert "Version 1: 0/2" in (folder / "BRIEF.md").read_text()
    assert aspire("job", "read-program", 1, cwd=folder).stdout.strip() == GRASP.strip()
    assert "may run 1 programs" in client.ask(folder, request="call", tool="run", arguments={"program": "1"})["text"]


def test_an_mcp_client_works_a_job_and_may_not_verify_its_own_task(waiting):
    run, futures, _ = waiting({}, {"role": "verifier"})

    async def work():
        async with Client(StdioServerParameters(command=str(ASPIRE), args=["mcp", "--run", str(run)])) as agent:
            assert {"claim_job", "run", "finish"} < {tool.name for tool in (await agent.list_tools()).tools}
            assert (await agent.call_tool("look", {})).is_error
            assert "lift it" in (await agent.call_tool("claim_job", {})).content[0].text
            misspelt = await agent.call_tool("run", {"program": SOLUTION, "seed": 101})
            assert (misspelt.is_error, "seeds" in misspelt.content[0].text) == (True, True)
            text, sheet = (await agent.call_tool("run", {"program": SOLUTION})).content
            assert ("2/2 solved" in text.text, sheet.mime_type) == (True, "image/png")
            await agent.call_tool("submit", {"version": 1})
            await agent.call_tool("finish", {})
            assert "needs a fresh agent" in (await agent.call_tool("claim_job", {})).content[0].text

    anyio.run(work)
    assert futures[0].result(10).submitted[0].source == SOLUTION


@pytest.fixture
def launch(workplace, new_toolbox):
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode:
        pytest.skip("This machine lets no user make namespaces.")

    def launch(script, budgets=None, **external):
        place = workplace(external={"command": ["sh", "-c", script], "network": False} | external, budgets=budgets)
        toolbox = new_toolbox(place)
        ExternalAgent(place).work(toolbox)
        return toolbox, (place.evaluator.folder / "jobs" / toolbox.job.id / "output.txt").read_text()

    return launch


def test_a_launched_agent_sees_its_job_and_nothing_else(launch, tmp_path, monkeypatch):
    monkeypatch.setenv("ITS_KEY", "its-own-secret")
    monkeypatch.setenv("OTHER_KEY", "another-secret")
    (tmp_path / "run" / "finder.py").write_text("THE FINDER'S PROGRAM")
    (tmp_path / "p.py").write_text(SOLUTION)
    simulator, packages = Path(aspire_envs.__file__), Path(pytest.__file__)
    usage = {"usage": {"input_tokens": 5, "cache_read_input_tokens": 70, "output_tokens": 25}, "total_cost_usd": 0.5}
    script = f"""
        head -n 1; env; cp {tmp_path}/p.py . && aspire job run p.py
        for file in {tmp_path}/run/finder.py {simulator} {packages} {Path(__file__).parents[2]}/README.md; do
            test -e $file && echo FOUND $file
        done
        touch {tmp_path}/written .aspire/written
        aspire job finish; echo '{json.dumps(usage)}'
    """
    mounts = [str(tmp_path), str(simulator.parents[1]), sys.prefix]  # Each holds something that stays hidden.
    toolbox, output = launch(script, mounts=mounts, environment=["ITS_KEY"])
    assert output.startswith("# Write a program")
    assert ("FOUND" in output, "secret" in output, "ITS_KEY=$ITS_KEY" in output) == (False, False, True)
    assert output.count("Read-only file system") == 2
    assert (toolbox.chosen.score.rate, toolbox.isolation) == (1, "enforced")
    assert str(toolbox.evaluator.ledger.spending()) == "100 tokens (70 from the cache, 25 out), $0.50"


def test_a_launched_agent_has_mcp_too(launch):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "finish", "arguments": {"notes": "over MCP"}}},
    ]
    lines = "\n".join(json.dumps({"jsonrpc": "2.0"} | message) for message in messages)
    toolbox, output = launch(
        f"mkfifo done; {{ echo '{lines}'; cat done; }} | aspire mcp | {{ head -n 2; echo > done; }}"
    )
    assert (toolbox.notes, "The job is finished." in output) == ("over MCP", True)


def test_a_command_that_fails_to_start_stops_the_run_and_one_that_hangs_is_ended(launch):
    with pytest.raises(InputError, match=r"no command 'no-such-agent'.*external.mounts"):
        launch("", command=["no-such-agent"])
    with pytest.raises(EngineError, match="status 3: Please log in"):
        launch("echo Please log in; exit 3")
    with pytest.raises(CampaignOverBudgetError):
        launch("true", budgets={"campaign": {"dollars": 0}})
    assert launch("aspire job brief; sleep 600", timeout_s=3)[0].notes == "The agent was stopped after 3 s."


def test_usage_is_read_from_the_last_line_that_has_it():
    lines = ['{"usage": {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 7}}', '{"usage": 1}', "Bye."]
    spent = reported_spending("\n".join(lines))
    assert (spent.input_tokens, spent.cache_read_tokens, spent.tokens) == (40, 60, 107)
    assert reported_spending("[1]\n{") is None


def test_the_guide_is_an_agent_skill(tmp_path):
    assert parse_skill(aspire("job", "guide", cwd=tmp_path).stdout, "guide", Evidence()).name == "aspire-jobs"
    assert "no open job's folder" in aspire("job", "brief", cwd=tmp_path).stderr

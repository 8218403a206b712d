"""Times an external agent's tool calls, from the command line and over MCP, and the search of 1,000 skills."""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from aspire.library.evidence import Evidence
from aspire.library.exchange import write_library
from aspire.library.library import Library, open_library
from aspire.library.search import search
from aspire.library.skill import parse_skill

ASPIRE = str(Path(sys.executable).with_name("aspire"))
PROGRAM = Path(__file__).parents[1] / "tests/programs/bowl_on_plate.py"
QUERY = "pick the black bowl in the top drawer and place it on the plate closed_on_nothing"
CALLS = {
    "brief": {},
    "search_skills": {"query": QUERY},
    "read_skill": {"name": "set-down"},
    "read_episode": {"version": 1, "seed": 51},
    "read_program": {"version": 1},
    "picture": {"version": 1, "seed": 51},
}


def thousand_skills():
    """The starter skills, and copies of them under other names with the words of their prose shuffled."""
    starter, rng = list(open_library("starter")), random.Random(0)
    words = [word for skill in starter for word in re.findall(r"[a-z]+", skill.text.partition("```")[0])]
    copies = []
    for number in range(1000 - len(starter)):
        skill = rng.choice(starter)
        code = skill.code.replace(f"def {skill.function}(", f"def copy_{number}(")
        front = f"name: copy-{number}\ndescription: {' '.join(rng.sample(words, 25))}"
        text = f"---\n{front}\n---\n\n{' '.join(rng.sample(words, 400))}\n\n```python\n{code}```\n"
        copies.append(parse_skill(text, "copy", Evidence()))
    return Library([*starter, *copies])


def timed(name, action, repeats=7):
    """Prints the first time and the median."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    print(name, f"{1000 * seconds[0]:.0f} ms", f"{1000 * statistics.median(seconds):.0f} ms", sep=" | ", flush=True)


def command(*words, cwd):
    """Returns what an aspire command prints."""
    return subprocess.run([ASPIRE, *map(str, words)], cwd=cwd, check=True, capture_output=True, text=True).stdout


def time_job(job):
    """Times each tool that runs no episode."""
    (job / "p.py").write_text(PROGRAM.read_text())
    command("job", "run", "p.py", "--seeds", "51", cwd=job)
    for tool, arguments in CALLS.items():
        timed(f"aspire job {tool}", lambda tool=tool, given=arguments: command("job", tool, *given.values(), cwd=job))
    timed("aspire job look, again", lambda: command("job", "look", cwd=job))
    timed("aspire job run, again", lambda: command("job", "run", "p.py", "--seeds", "51", cwd=job))
    server = StdioServerParameters(command=ASPIRE, args=["mcp", "--job", str(job)])
    with anyio.from_thread.start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as mcp:
        for tool, arguments in CALLS.items():
            timed(f"MCP {tool}", lambda tool=tool, given=arguments: portal.call(mcp.call_tool, tool, given))


if __name__ == "__main__":
    library = thousand_skills()
    print("With 1,000 skills | First | Median")
    timed("search, in Python", lambda: search(library, QUERY))
    with tempfile.TemporaryDirectory() as scratch:
        write_library(Path(scratch, "skills"), library, evidence=True)
        timed("aspire skills search", lambda: command("skills", "search", QUERY, "--skills", "skills", cwd=scratch), 3)
        learn = [ASPIRE, "learn", "libero_spatial_task:2", "--agent", "external", "--skills", "skills"]
        with subprocess.Popen(learn, cwd=scratch, stderr=subprocess.DEVNULL) as run:
            try:
                time_job(Path(json.loads(command("job", "claim", "--json", cwd=scratch))["folder"]))
            finally:
                run.terminate()  # In a background job, SIGINT is ignored.

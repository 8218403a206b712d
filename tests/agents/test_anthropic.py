"""The real SDK, against a fake of the API on loopback."""

import base64
import io
import json
import threading
import time
from contextlib import closing

import pytest
from PIL import Image

from aspire.agents.anthropic.agent import AnthropicAgent
from aspire.agents.budgets import CampaignOverBudgetError
from aspire.agents.transcript import Transcript, read_aloud
from aspire.contracts.errors import EngineError, InputError
from fake_api import OUTPUT_TOKENS, Fail, Say, call, results, texts
from lifting import GRASP, SOLUTION, model

FINISH = call("finish", notes="done")
READ = call("read_skill", name="set-down")


@pytest.fixture
def work(api, workplace, new_toolbox):
    def work(*replies, job=(), **settings):
        if replies:
            api.script(*replies)
        place = workplace(**settings)
        toolbox = new_toolbox(place, **dict(job))
        with closing(AnthropicAgent(place)) as agent:
            agent.work(toolbox)
        return toolbox

    return work


def test_a_job_is_worked_with_pictures_caching_and_accounts(api, work):
    api.model = model
    toolbox = work()
    assert (toolbox.chosen.source, toolbox.chosen.score.rate, toolbox.notes) == (SOLUTION, 1, "FINDER'S NOTE")

    last = api.requests[-1]
    assert (last["stream"], last["thinking"], last["authorization"]) == (True, {"type": "adaptive"}, "Bearer dummy-key")
    assert "move_linear" in last["system"][0]["text"]
    look, run = (result["content"] for result in results(last)[:2])
    assert "goal_missed, seeds 101-102" in run[0]["text"]
    sizes = [Image.open(io.BytesIO(base64.b64decode(block["source"]["data"]))).size for block in (*look[1:], *run[1:])]
    assert sizes[:2] == [(800, 512)] * 2
    assert sizes[2][0] * sizes[2][1] < 1.15e6
    assert look[1]["transformations"] == {"oversized_image": "error"}

    fresh, written, read = ([usage[kind] or 0 for usage in api.usage] for kind in api.usage[0])
    assert read[1:] == [before + new for before, new in zip(read, written[:-1], strict=False)]
    spent = toolbox.evaluator.ledger.spending(settled=True)
    assert (spent.cache_read_tokens, spent.output_tokens) == (sum(read), 6 * OUTPUT_TOKENS)
    assert spent.dollars == pytest.approx((5 * sum(fresh) + 6.25 * sum(written) + 0.5 * sum(read) + 25 * 600) / 1e6)
    folder = toolbox.evaluator.folder / "jobs" / toolbox.job.id
    assert "raise it too" in "\n".join(read_aloud(folder))
    assert not any(b"dummy-key" in file.read_bytes() for file in toolbox.evaluator.folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("fault", ["cut", "overloaded", "reset"])
def test_a_reply_that_breaks_off_is_never_acted_on_and_stays_booked(api, work, fault):
    toolbox = work(Say([("run", {"program": GRASP})], fault=fault), FINISH)
    assert (toolbox.versions, toolbox.notes) == ([], "done")
    assert api.requests[0]["messages"] == api.requests[1]["messages"]
    assert toolbox.evaluator.ledger.spending(settled=False).output_tokens == 32_000


def test_rate_limits_and_outages_are_waited_out_for_free(api, work):
    started = time.monotonic()
    toolbox = work(Fail(429, headers={"retry-after": "0.5"}), Fail(529), Fail(500), FINISH)
    assert time.monotonic() - started >= 0.5
    assert (len(api.requests), toolbox.evaluator.ledger.spending().output_tokens) == (4, OUTPUT_TOKENS)


@pytest.mark.parametrize(
    ("failures", "message"), [([Fail(401, "Bad key")], "1 attempt.*Bad key"), ([Fail(529)] * 8, "8 att")]
)
def test_a_lasting_failure_stops_the_run_and_the_job_resumes_where_it_stood(api, work, failures, message):
    with pytest.raises(EngineError, match=message):
        work(call("run", program=GRASP), *failures)
    toolbox = work(FINISH)
    assert (len(api.answered), toolbox.programs_run, len(results(api.requests[-1]))) == (2, 1, 1)


def test_a_refusal_ends_the_job_with_what_it_has(work):
    toolbox = work(call("run", program=SOLUTION), Say([("run", {"program": GRASP})], stop_reason="refusal"))
    assert (toolbox.notes, len(toolbox.versions)) == ("The model refused. Robots worry me.", 1)
    assert toolbox.chosen.score.rate == 1


@pytest.mark.parametrize("reason", ["max_tokens", "schema_enforcement_failed"])
def test_an_unsound_reply_is_paid_for_and_discarded(api, work, reason):
    toolbox = work(Say([("run", {"program": GRASP})], stop_reason=reason), FINISH)
    assert (toolbox.versions, len(api.requests[1]["messages"])) == ([], 1)
    assert "discarded" in texts(api.requests[1])[-1]
    assert toolbox.evaluator.ledger.spending(settled=True).output_tokens == 2 * OUTPUT_TOKENS


def test_a_paused_turn_is_sent_back_as_it_is(api, work):
    work(Say(text="One moment.", stop_reason="pause_turn"), FINISH)
    assert api.requests[1]["messages"][-1]["content"][-1] == {"type": "text", "text": "One moment."}


def test_a_model_that_only_talks_is_reminded_and_then_stopped(api, work):
    toolbox = work(*[Say(text="Here is my plan.")] * 3)
    assert "Only tool calls" in texts(api.requests[1])[-1]
    assert "3 replies in a row called no tool" in toolbox.notes


@pytest.mark.parametrize(
    "full", [Say(stop_reason="model_context_window_exceeded"), Fail(400, "prompt is too long"), Fail(413)]
)
def test_a_full_context_starts_afresh_from_the_brief(api, work, full):
    work(call("run", program=GRASP, hypothesis="just grasp"), full, FINISH)
    assert len(api.requests[2]["messages"]) == 1
    assert "Version 1 (just grasp): 0/2" in texts(api.requests[2])[0]


def test_a_misbehaving_model_is_refused_and_told_why(api, work):
    wishes = [
        ("run", {"program": GRASP, "seeds": "heldout"}),
        ("look", {"seed": 7}),
        ("run", {"program": GRASP, "seed": 101}),
        ("read_skill", {"name": "../../tasks/robosuite/cube_lifting/frozen.json"}),
        ("run", {"program": "result = open('/etc/passwd').read()"}),
        ("propose_skill", {"text": ""}),
        *(("run", {"program": f"result = {number}", "seeds": "101"}) for number in range(9)),
    ]
    work(Say(wishes), FINISH)
    answers = results(api.requests[1])
    refusals = [answer["content"][0]["text"] for answer in answers if answer["is_error"]]
    expected = [
        "Seed 1 is outside",
        "Seed 7 is outside",
        "seed: Extra",
        "Unknown skill",
        "`open` is not",
        "Unknown tool",
        "may run 8",
    ]
    assert [part in refusal for part, refusal in zip(expected, refusals, strict=True)] == [True] * 7
    assert answers[-1]["is_error"]


def test_proposals_are_written_side_by_side_on_one_cached_prefix(api, work):
    hypotheses = [f"Try {way}" for way in ("lifting", "sliding", "tilting", "shaking", "waiting", "nudging", "rolling")]
    together = threading.Barrier(7, timeout=30)

    def proposer(request):
        if "Yours is" in (asked := texts(request)[-1]):
            together.wait()
            (hypothesis,) = (hypothesis for hypothesis in hypotheses if hypothesis in asked)
            return call("propose_program", program=f"result = {hypothesis!r}", hypothesis=hypothesis)
        return call("plan_candidates", hypotheses=hypotheses if results(request) else ["Grip deeper", "Deeper grips"])

    api.model = proposer
    job = {"role": "proposer", "programs": 0, "submissions": 7}
    toolbox = work(job=job)
    assert "say the same" in results(api.requests[1])[0]["content"][0]["text"]
    assert sorted(candidate.hypothesis for candidate in toolbox.submitted) == sorted(hypotheses)
    assert all(usage["cache_read_input_tokens"] > 10 * usage["cache_creation_input_tokens"] for usage in api.usage[2:])
    assert (work(job=job).submitted, len(api.requests)) == (toolbox.submitted, 9)


@pytest.mark.parametrize(
    ("scope", "unit", "limit"), [("job", "dollars", 0.25), ("task", "dollars", 0.25), ("job", "tokens", 60_000)]
)
def test_a_budget_ends_the_job_before_it_is_passed(api, work, scope, unit, limit):
    api.model = lambda _: READ
    toolbox = work(budgets={scope: {unit: limit}}, model={"max_tokens": 200})
    assert f"budgets.{scope}.{unit}" in toolbox.notes
    assert 0.4 * limit < getattr(toolbox.evaluator.ledger.spending(), unit) <= limit
    # The next job of the task has a budget of its own, and the same task's.
    asked = len(api.requests)
    work(budgets={scope: {unit: limit}}, model={"max_tokens": 200}, job={"name": "next"})
    assert (len(api.requests) > asked) == (scope == "job")


def test_the_campaigns_budget_leaves_the_job_open_for_a_larger_one(api, work):
    with pytest.raises(CampaignOverBudgetError, match=r"\$0.00 of its \$0.50"):
        work(FINISH, budgets={"campaign": {"dollars": 0.5}})
    assert api.requests == []
    assert work(FINISH).notes == "done"


def test_an_outage_does_not_use_up_a_jobs_budget(work):
    assert work(*[Say(text="I", fault="cut")] * 4, FINISH, budgets={"job": {"dollars": 2}}).notes == "done"


def test_a_proposer_that_has_filled_its_places_is_asked_no_more(work):
    toolbox = work(call("propose_program", program="pass", hypothesis="rest"), job={"role": "proposer"})
    assert (len(toolbox.submitted), toolbox.notes) == (1, "Every candidate is in.")


def test_the_turns_are_limited(api, work):
    api.model = lambda _: READ
    assert "has had its 3 turns" in work(model={"turns": 3}).notes
    assert len(api.requests) == 3


def test_a_transcript_that_was_cut_anywhere_resumes_without_asking_twice(api, work):
    api.model = model
    toolbox = work()
    file = toolbox.evaluator.folder / "jobs" / toolbox.job.id / "transcript.jsonl"
    lines = file.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines)):
        file.write_bytes(b"".join(lines[:kept]) + lines[kept][:25])
        api.answered.clear()
        assert work().chosen == toolbox.chosen
        assert len(api.answered) == sum(json.loads(line)["kind"] == "reply" for line in lines[kept:])
        assert len(Transcript(file.parent).entries) == len(lines)


def test_bedrock_and_vertex_get_the_same_conversation(api, work, monkeypatch, tmp_path):
    google = {"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c"}
    (tmp_path / "google.json").write_text(json.dumps(google))
    monkeypatch.setattr("google.oauth2.credentials._GOOGLE_OAUTH2_TOKEN_ENDPOINT", f"{api.url}/token")
    settings = {"AWS_REGION": "here", "AWS_BEARER_TOKEN_BEDROCK": "dummy-bearer", "CLOUD_ML_REGION": "there"}
    for name, value in (settings | {"ANTHROPIC_VERTEX_PROJECT_ID": "lab", "GOOGLE_CLOUD_PROJECT": "lab"}).items():
        monkeypatch.setenv(name, value)
    for provider in ("bedrock", "vertex"):
        assert work(READ, FINISH, service={"provider": provider}, job={"name": provider}).notes == "done"
    assert [(request["path"], request["authorization"]) for request in api.requests[1::2]] == [
        ("/model/claude-opus-4-6/invoke-with-response-stream", "Bearer dummy-bearer"),
        (
            "/projects/lab/locations/there/publishers/anthropic/models/claude-opus-4-6:streamRawPredict",
            "Bearer dummy-token",
        ),
    ]


@pytest.mark.parametrize(
    ("settings", "environment", "message"),
    [
        ({}, {}, "Set ANTHROPIC_API_KEY"),
        ({"service": {"provider": "bedrock"}}, {}, "AWS_REGION"),
        ({"service": {"provider": "bedrock"}}, {"AWS_REGION": "here"}, "AWS_BEARER_TOKEN_BEDROCK"),
        ({"service": {"provider": "vertex"}}, {"CLOUD_ML_REGION": "there"}, "GOOGLE_APPLICATION_CREDENTIALS"),
        ({"model": {"name": "claude-next"}}, {"ANTHROPIC_API_KEY": "dummy"}, "No price is known.*claude-opus-4-6"),
    ],
)
def test_what_is_missing_is_said_at_once(no_credentials, workplace, monkeypatch, settings, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        AnthropicAgent(workplace(**settings))


def test_a_users_prompt_replaces_ours_and_a_wrong_variable_is_named(api, work, tmp_path):
    (tmp_path / "actor.md").write_bytes("Do this: {{ instruction }}\r\n".encode("utf-8-sig"))
    work(FINISH, prompts=tmp_path)
    assert texts(api.requests[0]) == ["Do this: Pick up the red cube and lift it"]
    (tmp_path / "actor.md").write_text("{{ instructions }}")
    with pytest.raises(InputError, match=r"actor.md: 'instructions' is undefined. Valid choices: job, instruction"):
        work(prompts=tmp_path, job={"name": "other"})

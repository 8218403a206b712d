"""Gets one whole reply from the model: streamed, paid for within the budgets, and tried again when it fails."""

import random
from typing import Any

import anthropic
from anthropic.types import Message, Usage

from aspire.agents.agent import Workplace
from aspire.agents.anthropic.clients import connect
from aspire.agents.budgets import Purse
from aspire.agents.jobs import Job
from aspire.agents.transcript import Reply, Setup
from aspire.contracts.errors import EngineError, InputError
from aspire.evaluation.ledger import Spending

CONTEXT_FULL = "model_context_window_exceeded"

_CACHED = {"type": "ephemeral"}
_LONGEST_WAIT_S = 120
# 200 is an error in mid-stream.
_PASSING_TROUBLE = frozenset({200, 408, 409, 429, *range(500, 600)})


class _CutShortError(Exception):
    """The stream ended before the message did, which the SDK does not notice."""


class Service:
    """The model of a campaign."""

    def __init__(self, workplace: Workplace) -> None:
        config = workplace.config
        if config.model.name not in config.prices:
            raise InputError(
                f"No price is known for {config.model.name!r}, so no budget could be kept. Choose one of "
                f"{', '.join(config.prices)}, or give its dollars for a million tokens in a --config file: "
                f'prices: {{"{config.model.name}": {{input: N, cache_write: N, cache_read: N, output: N}}}}'
            )
        self._workplace, self._model, self._price = workplace, config.model, config.prices[config.model.name]
        self._purse = Purse(workplace.evaluator.ledger, config.budgets)
        self._client = connect(config.service.provider)

    def close(self) -> None:
        self._client.close()

    def reply(self, job: Job, branch: int, setup: Setup, messages: list[dict[str, Any]], most_input: int) -> Reply:
        """Asks for the next message. `most_input` is the most tokens that the request can hold."""
        model, settings = self._model, self._workplace.config.service
        request = {
            "model": model.name,
            "max_tokens": model.max_tokens,
            "system": [{"type": "text", "text": setup.system, "cache_control": _CACHED}],
            "tools": setup.tools,
            "messages": _cached_to_the_end(messages),
            **({"thinking": {"type": model.thinking}} if model.thinking else {}),
            **({"output_config": {"effort": model.effort}} if model.effort else {}),
        }
        for attempt in range(1, settings.attempts + 1):
            try:
                message = self._stream(job, request, most_input)
            except (anthropic.APIError, _CutShortError) as error:
                if _is_too_long(error):
                    return Reply(branch=branch, content=[], stop_reason=CONTEXT_FULL, spending=Spending())
                is_passing = not isinstance(error, anthropic.APIStatusError) or error.status_code in _PASSING_TROUBLE
                if not is_passing or attempt == settings.attempts:
                    raise EngineError(
                        f"{model.name} gave no reply in {attempt} attempt(s): {error} Run the command again to resume."
                    ) from None
                backoff_s = settings.backoff_s * 2 ** (attempt - 1) * random.uniform(0.75, 1)
                wait_s = min(_asked_wait_s(error) or backoff_s, _LONGEST_WAIT_S)
                self._workplace.evaluator.progress.say(f"{job.name}: {error} Trying again in {wait_s:.0f} s.")
                self._workplace.pause(wait_s)
            else:
                break
        return Reply(
            branch=branch,
            content=[block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in message.content],
            stop_reason=message.stop_reason or "",
            refusal=message.stop_details.explanation if message.stop_details else None,
            spending=self._priced(message.usage),
        )

    def _stream(self, job: Job, request: dict[str, Any], most_input: int) -> Message:
        price = self._price
        dollars = (
            most_input * max(price.input, price.cache_write, price.cache_read) + self._model.max_tokens * price.output
        )
        most = Spending(input_tokens=most_input, output_tokens=self._model.max_tokens, dollars=dollars / 1e6)
        with self._purse.booking(job, most) as settle:
            last_event = None
            try:
                self._workplace.pause()
                with self._client.messages.stream(**request) as stream:
                    for event in stream:
                        last_event = event.type
                        self._workplace.pause()
                    if last_event != "message_stop" or not (message := stream.get_final_message()).stop_reason:
                        raise _CutShortError("The reply was cut short.")
            finally:
                if last_event is None:  # The model never began, so nothing is owed.
                    settle(Spending())
            settle(self._priced(message.usage))
            return message

    def _priced(self, usage: Usage) -> Spending:
        tokens = {
            "input": usage.input_tokens,
            "cache_write": usage.cache_creation_input_tokens or 0,
            "cache_read": usage.cache_read_input_tokens or 0,
            "output": usage.output_tokens,
        }
        dollars = sum(count * getattr(self._price, kind) for kind, count in tokens.items()) / 1e6
        return Spending(**{f"{kind}_tokens": count for kind, count in tokens.items()}, dollars=dollars)


def _cached_to_the_end(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Marks the ends of the last two user turns: one to read what the last request wrote, and one to write."""
    marked = list(messages)
    for index in [index for index, message in enumerate(messages) if message["role"] == "user"][-2:]:
        *blocks, last = messages[index]["content"]
        marked[index] = {"role": "user", "content": [*blocks, last | {"cache_control": _CACHED}]}
    return marked


def _is_too_long(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return status == 413 or (status == 400 and any(sign in str(error) for sign in ("is too long", "many images")))


def _asked_wait_s(error: Exception) -> float | None:
    asked = error.response.headers.get("retry-after", "") if isinstance(error, anthropic.APIStatusError) else ""
    return float(asked) if asked.replace(".", "", 1).isdigit() else None

"""Makes the SDK's client, and says at once what is missing for it."""

from importlib.util import find_spec

import anthropic

from aspire.contracts.errors import InputError

Client = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex


def connect(provider: str) -> Client:
    """Returns a client that never retries: the SDK would miss failures in mid-stream, so we retry all alike."""
    try:
        return {"anthropic": _direct, "bedrock": _bedrock, "vertex": _vertex}[provider]()
    except InputError:
        raise
    except (ValueError, anthropic.AnthropicError) as error:
        raise InputError(f"Cannot use the provider {provider}: {error}") from None


def _direct() -> Client:
    client = anthropic.Anthropic(max_retries=0)
    if not (client.api_key or client.auth_token or client.credentials):
        raise InputError(
            "The agent `anthropic` needs a key. Set ANTHROPIC_API_KEY, or choose --agent builtin or external."
        )
    return client


def _bedrock() -> Client:
    _check_extra("bedrock", "boto3")
    import boto3

    client = anthropic.AnthropicBedrock(max_retries=0)
    if not client.api_key and not boto3.Session().get_credentials():
        raise InputError("Bedrock needs a key. Set AWS_BEARER_TOKEN_BEDROCK, or configure AWS credentials.")
    return client


def _vertex() -> Client:
    _check_extra("vertex", "google", "google.auth")
    import google.auth
    from google.auth.exceptions import GoogleAuthError

    client = anthropic.AnthropicVertex(max_retries=0)
    try:
        client.credentials, project = google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])
    except GoogleAuthError as error:
        raise InputError(f"Vertex needs Google credentials. Set GOOGLE_APPLICATION_CREDENTIALS. {error}") from None
    client.project_id = client.project_id or project
    if not client.project_id:
        raise InputError("Vertex needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID.")
    return client


def _check_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            f"The provider {extra} needs an extra. In the checkout, run: uv sync --inexact --extra {extra}"
        )

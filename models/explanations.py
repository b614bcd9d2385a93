"""Each fault of an endpoint as one line that says what to change."""

from collections.abc import Iterable
from dataclasses import dataclass

from indict.models.endpoint import Endpoint
from indict.models.errors import (
    Fault,
    Overflow,
    Rejected,
    Truncated,
    UnknownModel,
    retry_after,
    server_message,
    status_of,
)
from indict.models.pace import LONGEST_WAIT
from indict.schema.errors import ServiceError
from indict.schema.secrets import error_line


@dataclass(eq=False)
class Failed(Exception):
    """A request that is not worth sending again as it is."""

    fault: Fault
    error: Exception
    attempts: int = 1


def explain(
    failed: Failed, endpoint: Endpoint, keys: Iterable[str], timeout: float
) -> ServiceError:
    error, place, model = failed.error, endpoint.place, endpoint.model
    status, said = status_of(error), error_line(server_message(error), keys).rstrip(".")
    if "timeout" in type(error).__name__.lower():
        said = f"no reply in {timeout:g} s; see INDICT_REQUEST_TIMEOUT"
    cause = f"{status}: {said}" if status else said
    tries = f" {failed.attempts} times" if failed.attempts > 1 else ""
    match failed.fault:
        case Fault.KEY:
            what = "rejected the key" if endpoint.key else "wants a key"
            # A 403 has other causes too, such as the region. A 401 may quote a part of the key.
            return Rejected(
                f"The endpoint ({place}) {what} ({cause if status == 403 else status}). Set "
                f"{endpoint.key_variable} to a valid key, or unset it and the base URL to use the "
                "embedded model."
            )
        case Fault.QUOTA:
            return Rejected(
                f"The account at {place} has no quota left ({cause}). Add credit, or set "
                f"{endpoint.key_variable} to another key."
            )
        case Fault.RATE if (wait := retry_after(error) or 0) > LONGEST_WAIT:
            return Rejected(
                f"The account at {place} has no quota left for the next {wait:,.0f} s ({cause}). "
                f"Try again then, or set {endpoint.key_variable} to another key."
            )
        case Fault.RATE:
            return ServiceError(
                f"The rate limit at {place} refused the request{tries} ({cause}). Try again later, "
                "with fewer --jobs in a batch, or raise the account's limit."
            )
        case Fault.MODEL:
            return UnknownModel(
                f"The endpoint ({place}) does not know the model {model!r} ({cause}). "
                "Set --model to one that it serves, and check that --base-url ends in /v1."
            )
        case Fault.API:
            return UnknownModel(
                f"The endpoint ({place}) serves the model {model!r} neither for chat completions "
                f"nor on the Responses API ({cause}). Set --model to a chat model."
            )
        case Fault.SETTING:
            return Rejected(
                f"The client for {model} would not send the request ({said}). Change that setting."
            )
        case Fault.OVERFLOW:
            return Overflow(
                f"The task and draft do not fit the context of {model} ({said}).",
                "Use a model with a larger context, or a shorter task.",
            )
        case Fault.ALLOWANCE:
            return Overflow(
                f"One request is more than the account at {place} may use in a minute ({cause}).",
                "Raise the account's rate limit, or use another model or a shorter task.",
            )
        case Fault.CAP:
            return ServiceError(
                f"The endpoint ({place}) refused the cap on the reply ({cause}). Set --max-tokens "
                "to one that it allows."
            )
        case Fault.REQUEST:
            return ServiceError(f"The endpoint ({place}) refused the request ({cause}).")
    return ServiceError(
        f"The endpoint ({place}) failed{tries} ({cause}). Check that it is up, and try again."
    )


def explain_truncation(endpoint: Endpoint, tokens_read: int) -> Truncated:
    return Truncated(
        f"The endpoint ({endpoint.place}) silently truncated the prompt: {endpoint.model} read "
        f"only {tokens_read:,} tokens of it, so its reply does not count.",
        "Give the model a larger context: for Ollama, start the server with "
        "OLLAMA_CONTEXT_LENGTH=32768 or more, or set num_ctx in a Modelfile.",
    )

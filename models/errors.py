"""What can go wrong with a model, and how to tell from a client's exception."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from indict.schema.errors import ServiceError


class Rejected(ServiceError):
    """The key, the model or a setting was turned down. Asking again cannot help."""


class UnknownModel(Rejected):
    """The endpoint has no model of that name."""


class Overflow(ServiceError):
    """The request is too large for the model's context, or for the account's allowance."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.remedy = remedy


class Truncated(Overflow):
    """The server dropped a part of the prompt without saying so, and answered the rest."""


class BrokenReply(Exception):
    """The provider did not say that its reply is whole."""


class Fault(Enum):
    KEY = auto()
    QUOTA = auto()
    MODEL = auto()
    # The model is served, but only on the Responses API.
    API = auto()
    # The reply's cap is above what the model allows.
    CAP = auto()
    # Reasoning used up the cap, which OpenAI may report as an error.
    CAP_SPENT = auto()
    OVERFLOW = auto()
    # This one request is larger than what the account may use in a minute.
    ALLOWANCE = auto()
    RATE = auto()
    FILTER = auto()
    # The client would not send the request.
    SETTING = auto()
    REQUEST = auto()
    PASSING = auto()


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_OVERFLOW = _any_of(
    r"context[ _](length|size|window|limit)|maximum context|(prompt|input) is too long",
    r"too many (input )?tokens|reduce the length|max(imum)?[ _]model[ _]len",
    r"inputs?`? tokens? (\+|must|count)|maximum prompt length",
)
_CAP_NAME = _any_of(r"max_?(new_|completion_|output_?)?tokens|(completion|output) tokens")
_CAP_SPENT = _any_of(r"could not finish the message because max_tokens")
_BOUND = _any_of(
    r"too (large|high|big)|range|at most|(less|greater|larger|more) than(?! one)|[<>]=? ?\d|exceed",
    r"maximum|limited|between|above|up to",
)
_ABOUT_THE_PROMPT = _any_of(r"input (length|token)|inputs\b|text input|prompt|messages|you req")
_MODEL = _any_of(
    r"model_not_found|(unknown|invalid|no such) model|not a valid model",
    r"model\b.{0,80}\b(not found|does not exist)",
)
_API = _any_of(
    r"(only|use|try)\b.{0,60}(/responses|responses (api|endpoint))|not a chat model",
    r"chatCompletion operation does not work|OperationNotSupported|unsupported_api_for_model",
    r"(not|n't) (support|accessible|available).{0,40}chat[/ ]completions",
)
_KEY = _any_of(r"(invalid|incorrect)[ _]api[ _]key|api[ _]key (is )?(not |in)valid")
_NO_CREDIT = _any_of(
    r"insufficient[ _](quota|balance|credit|funds)|(credit )?balance is (too low|insufficient)",
    r"billing[ _](hard[ _]limit|not[ _]active|error)|(out of|used all available|any) credits",
    r"(specified|monthly) (\w+ )?(usage|spend(ing)?) limit|budget has been exceeded",
)
_DAILY = _any_of(r"per[ _-]?day|daily")
_MINUTE = _any_of(r"per[ _-]?min")
_TOO_LARGE = _any_of(r"request (is )?too large|exceeds? (the|your) .{0,30}limit.{0,20}single")
_FILTER = _any_of(
    r"content[ _](filter|policy|management)|moderation|(was|been) flagged",
    r"inappropriate content|content exists risk",
)
_FORMAT = _any_of(
    r"response_format|json[ _](schema|object|mode)|grammar|output[ _](config|format)|text\.format"
)
_UNSENT = _any_of(r"`\w[^`]*` (is not supported|must be)|unexpected keyword argument")
_WAIT = re.compile(
    r"(?:try again|retry)(?: in| after|Delay\W+) ?((?:\d+(?:\.\d+)? ?(?:ms|[hms])[a-z]* ?)+)", re.I
)
_SECONDS = {"ms": 0.001, "m": 60, "s": 1, "h": 3600}


def _body(error: BaseException) -> object:
    """The server's error object. One that came inside a 200 is the exception's argument."""
    inner = error.args[0] if error.args and isinstance(error.args[0], dict) else None
    body = getattr(error, "body", inner)
    body = body[0] if isinstance(body, list) and body else body
    return body.get("error", body) if isinstance(body, dict) else body


def status_of(error: BaseException) -> int | None:
    body = _body(error)
    inner = str(body.get("code")) if isinstance(body, dict) else ""
    status = getattr(error, "status_code", int(inner) if re.fullmatch(r"[45]\d\d", inner) else None)
    return status if isinstance(status, int) else None


def server_message(error: BaseException) -> object:
    """The server's own words, without the client's wrapping."""
    body = _body(error)
    return (body.get("message") if isinstance(body, dict) else body) or error


def blames_format(error: BaseException) -> bool:
    return bool(_FORMAT.search(str(error)))


def classify(error: BaseException) -> Fault:
    """Servers agree on neither status codes nor wording, so this reads both."""
    from langchain_core.exceptions import ContextOverflowError

    status, text = status_of(error), str(error)
    if isinstance(error, BrokenReply) or status in (408, 409):
        return Fault.PASSING
    if status is None and _was_never_sent(error):
        return Fault.SETTING
    # A filter's complaint may quote the prompt, so no other wording is looked for in it.
    if status != 429 and _FILTER.search(text):
        return Fault.FILTER
    if status == 402 or _NO_CREDIT.search(text):
        return Fault.QUOTA
    if status == 429 or "rate_limit_exceeded" in text or (status == 413 and _MINUTE.search(text)):
        return _limit_reached(error)
    if status == 401:
        return Fault.KEY
    if _CAP_SPENT.search(text):
        return Fault.CAP_SPENT
    if _blames_cap(str(server_message(error))):
        return Fault.CAP
    if isinstance(error, ContextOverflowError) or status == 413 or _OVERFLOW.search(text):
        return Fault.OVERFLOW
    if status is None or status >= 500:
        # Resets, hangs and bodies that are not a reply come without a status.
        return Fault.REQUEST if blames_format(error) else Fault.PASSING
    if _API.search(text) and not blames_format(error):
        return Fault.API
    if status == 404 or (_MODEL.search(text) and not blames_format(error)):
        return Fault.MODEL
    return Fault.KEY if status == 403 or _KEY.search(text) else Fault.REQUEST


def _was_never_sent(error: BaseException) -> bool:
    is_own = isinstance(error, ValueError | TypeError) and not hasattr(error, "response")
    return is_own and _body(error) is None and bool(_UNSENT.search(str(error)))


def _blames_cap(said: str) -> bool:
    return bool(_CAP_NAME.search(said) and _BOUND.search(said)) and not _ABOUT_THE_PROMPT.search(
        said
    )


def _limit_reached(error: BaseException) -> Fault:
    text = str(error)
    if _TOO_LARGE.search(text):
        return Fault.ALLOWANCE
    # Gemini suggests a wait of seconds even when the day's quota is gone, but not in a header.
    is_daily = _DAILY.search(text) and not _MINUTE.search(text)
    return Fault.QUOTA if is_daily and _wait_in_headers(error) is None else Fault.RATE


def retry_after(error: BaseException) -> float | None:
    """The seconds that the server asked us to wait, in a header or in words, if it did."""
    if (seconds := _wait_in_headers(error)) is not None:
        return seconds
    if not (said := _WAIT.search(str(error))):
        return None
    parts = re.findall(r"([\d.]+) ?(ms|[hms])", said[1].lower().replace("millis", "ms"))
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _wait_in_headers(error: BaseException) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    if (milliseconds := headers.get("retry-after-ms", "")).isdecimal():
        return int(milliseconds) / 1000
    value = headers.get("retry-after")
    if not value:
        return None
    try:
        return max(0.0, float(value))
    except ValueError:
        pass
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None

"""Turning a caller's input into a request, or into one line that says what is wrong with it."""

from dataclasses import dataclass, field

from indict.nodes.request.conversation import chat_system, chat_task, earlier_work, is_follow_up
from indict.nodes.request.files import read_files
from indict.nodes.request.language import guess_language, infer_language
from indict.nodes.request.probes import read_probes
from indict.nodes.runtime.services import Services
from indict.schema.errors import InputError
from indict.schema.languages import TEXT, language_of_path, parse_language
from indict.schema.probe import Probe
from indict.schema.result import Request
from indict.schema.secrets import holds_key, redact
from indict.schema.state import Previous, State
from indict.schema.text import MAX_INPUT_BYTES, shorten
from indict.tools.sandbox import validate_tests

REVIEW_TASK = "Fix any security flaw or bug in the draft, and keep what it does for valid input."
_COMPLETION_TASK = "Continue the code."
_LONGEST_HISTORY = 20_000


@dataclass(frozen=True)
class Order:
    request: Request
    first_draft: str | None
    language_is_guess: bool
    # The work that a follow-up starts from.
    continues: Previous | None
    is_project: bool = False
    # A project that the caller sent as text.
    files: dict[str, str] | None = None
    test_command: str | None = None
    is_language_stated: bool = False
    probes: list[Probe] = field(default_factory=list)


def read_order(state: State, services: Services) -> Order:
    keys, has_folder = services.keys, services.workspaces.source is not None
    files = read_files(state.get("files"), keys, services.limits.files_bytes)
    probes = read_probes(state.get("probes"), keys)
    command = _source(state, "test_command", keys)
    code, tests, before = (_source(state, name, keys) for name in ("code", "tests", "code_before"))
    task = _text("task", state.get("task")) or _text("task", chat_task(state))
    system = _text("system", state.get("system")) or _text("system", chat_system(state))
    is_project = has_folder or files is not None
    if has_folder and files is not None:
        raise InputError("This graph has a project of its own, so it takes no `files`.")
    if is_project and (code or before):
        raise InputError("A project takes no `code` or `code_before`. Put the code in its files.")
    task = task or (REVIEW_TASK if code or is_project else _COMPLETION_TASK if before else None)
    if task is None:
        raise InputError("The task is empty. Say what to write.")
    task, system = redact(task, keys), system and redact(system, keys)
    named = _text("language", state.get("language"))
    language = parse_language(named) if named else infer_language(task, code or before or tests)
    language = language or next((language_of_path(probe["path"] or "") for probe in probes), None)

    previous = None if code or before or task == REVIEW_TASK else earlier_work(state)
    follows = state.get("follow_up")
    if previous and (is_follow_up(task, previous) if follows is None else follows):
        earlier = previous["request"]
        task = f"{shorten(earlier['task'], _LONGEST_HISTORY)}\n\nFollow-up: {task}"
        language, system = language or earlier["language"], system or earlier["system"]
        if language == earlier["language"]:
            tests, before = tests or earlier["tests"], earlier["code_before"]
            probes = probes or previous.get("probes", [])
        if "digest" in previous:
            files = files if is_project else state.get("sent_files")
            is_project, command = (
                has_folder or files is not None,
                command or previous["test_command"],
            )
    else:
        previous = None
    if command and not is_project:
        raise InputError("`test_command` needs a project: `files`, or build_graph(project=).")

    has_source = bool(code or tests or before or probes)
    request = Request(
        task=task,
        language=language or ("python" if has_source else guess_language(task)),
        tests=tests,
        system=system,
        code_before=before,
    )
    if is_project:
        if named and language == TEXT:
            raise InputError("A project is code, so its language cannot be text.")
        return Order(request, None, False, previous, True, files, command, bool(named), probes)
    if tests and request["language"] == TEXT:
        raise InputError("Tests cannot run on prose. Leave them out, or name a language.")
    if tests:
        validate_tests(request["language"], tests)
    if code and (given := state.get("code")):
        code = code.replace("\r", "\n")
        if (given := given.encode(errors="replace").decode()) != code:
            request["code_as_given"] = given
    return Order(request, code, language is None and not has_source, previous, probes=probes)


def _source(state: State, name: str, keys: tuple[str, ...]) -> str | None:
    text = _text(name, state.get(name))
    # Masking a key would change what the code does.
    if text and holds_key(text, keys):
        raise InputError(
            f"The input `{name}` holds one of your API keys, which would be sent to the model. "
            "Take it out first."
        )
    return text


def _text(name: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise InputError(f"The input `{name}` must be text, not {type(value).__name__}.")
    data = value.encode(errors="replace")
    if len(data) > MAX_INPUT_BYTES:
        raise InputError(
            f"The {name} is too large: {len(data) / 1000:,.0f} KB, "
            f"and the limit is {MAX_INPUT_BYTES // 1000} KB."
        )
    if b"\x00" in data:
        raise InputError(f"The {name} is binary data, not text.")
    text = data.decode().removeprefix("\ufeff").replace("\r\n", "\n")
    return text if text.strip() else None

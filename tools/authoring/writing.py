"""Which writer and which mender serve a language."""

from contextlib import suppress

from indict.schema.calls import Call
from indict.schema.critique import NewCheck
from indict.tools.authoring.dialects import DIALECTS, program_test
from indict.tools.authoring.javascript import javascript_test, with_real_modules
from indict.tools.authoring.python_calls import python_test
from indict.tools.authoring.python_slips import mended_python
from indict.tools.authoring.target import BadCall, Target
from indict.tools.authoring.tidying import tidied
from indict.tools.runners import place_check

_SCRIPTS = ("javascript", "typescript")


def takes_calls(language: str, in_project: bool) -> bool:
    """Whether a check can be given as a call with `returns` or `raises`."""
    return language in ("python", *_SCRIPTS) or (language in DIALECTS and not in_project)


def takes_attacks(language: str) -> bool:
    """Whether a call can name an `untrusted` argument."""
    return language == "python"


def write_check(call: Call, target: Target) -> NewCheck:
    """The test file for a call. Raises BadCall if there can be none."""
    if not takes_calls(target.language, target.main is None):
        raise BadCall("A check cannot be given as a call here. Give its `code`.")
    call = tidied(call, target.language)
    if target.language in _SCRIPTS:
        return javascript_test(call, target)
    write = python_test if target.language == "python" else program_test
    try:
        return NewCheck(call.name, write(call, target))
    except RecursionError:
        raise BadCall("The call is nested too deeply.") from None


def mend_check(check: NewCheck, target: Target) -> NewCheck:
    """The check without its slips. A sound one comes back as it is."""
    if target.language == "python":
        with suppress(RecursionError):
            return check._replace(code=mended_python(check.code, target))
    if target.language in _SCRIPTS:
        wanted = (check.name, check.code, check.path)
        path = None if target.main else place_check(target.tree, target.command, *wanted)
        code = with_real_modules(check.code, target, path)
        return check if code == check.code else check._replace(code=code, path=path)
    return check

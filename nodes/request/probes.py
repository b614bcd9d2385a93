"""The input `probes`: the user's own, each by its file's name."""

from pathlib import PurePosixPath

from indict.nodes.rules.checks import unused_name
from indict.nodes.rules.probes import numbered_probes
from indict.schema.errors import InputError
from indict.schema.languages import language_of_path
from indict.schema.probe import Probe
from indict.schema.secrets import holds_key
from indict.schema.text import MAX_INPUT_BYTES, one_line, printable
from indict.tools.probes import probe_guide
from indict.tools.probes.forms import defines_probe

MOST_PROBES = 8


def read_probes(given: object, keys: tuple[str, ...]) -> list[Probe]:
    # A parent graph that shares our keys hands the last result's list back.
    if given is None or (isinstance(given, list) and all(isinstance(one, dict) for one in given)):
        return []
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise InputError("The input `probes` must map each name to its code.")
    if len(given) > MOST_PROBES:
        raise InputError(f"There are {len(given):,} probes, and the limit is {MOST_PROBES}.")
    probes: list[Probe] = []
    for key, text in given.items():
        path, data = printable(one_line(str(key), 300)), text.encode(errors="replace")
        if len(data) > MAX_INPUT_BYTES or b"\0" in data:
            raise InputError(
                f"The probe {path} must be text of at most {MAX_INPUT_BYTES // 1000} KB."
            )
        if holds_key(text, keys):
            raise InputError(f"The probe {path} holds one of your API keys. Take it out first.")
        name = unused_name(probes, PurePosixPath(path).stem or "probe")
        code = data.decode().removeprefix("\ufeff").replace("\r\n", "\n")
        probes.append(Probe(id="", name=name, origin="probe", code=code, seeds=[], path=path))
    return numbered_probes(probes)


def refuse_useless(probes: list[Probe], language: str, in_project: bool, seconds: float) -> None:
    """Raise InputError for a probe that could never be driven, before anything is paid for."""
    for probe in probes:
        path = probe["path"] or ""
        own = language_of_path(path) or language
        if not seconds:
            raise InputError("With --fuzz-seconds 0, no probe can run. Raise it, or give no probe.")
        if own != language and not in_project:
            raise InputError(f"The probe {path} is {own}, but the code is {language}.")
        if not (guide := probe_guide(own, in_project)):
            raise InputError(f"Probes in {own} cannot run{' in a project' * in_project}.")
        if not defines_probe(own, probe["code"]):
            raise InputError(f"{path} defines no probe. {guide}")

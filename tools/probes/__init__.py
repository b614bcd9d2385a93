"""Driving probes in the sandbox: fuzzing, replaying, and comparing two versions of the code."""

from indict.tools.probes.comparing import Replayed, compare, replay
from indict.tools.probes.forms import probe_guide
from indict.tools.probes.fuzzing import Fuzzed, fuzz
from indict.tools.probes.targets import FileTarget, ProjectTarget, Target, check_for
from indict.tools.probes.text import read_probe, shown

__all__ = [
    "FileTarget",
    "Fuzzed",
    "ProjectTarget",
    "Replayed",
    "Target",
    "check_for",
    "compare",
    "fuzz",
    "probe_guide",
    "read_probe",
    "replay",
    "shown",
]

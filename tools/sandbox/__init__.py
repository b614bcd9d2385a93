"""Building, running and testing code in a sandbox, in ten languages."""

from indict.tools.sandbox.runner import Abilities, Sandbox
from indict.tools.sandbox.sources import defined_names, merge_checks, validate_tests
from indict.tools.sandbox.toolchain import Project

__all__ = ["Abilities", "Project", "Sandbox", "defined_names", "merge_checks", "validate_tests"]

"""One `Form` row for each language. Adding a language is adding a module and a line here."""

import re

from indict.tools.probes.form import Form
from indict.tools.probes.languages import c, classes, go, javascript, php, python, rust

FORMS: dict[str, Form] = {
    "python": python.PYTHON,
    "c": c.C,
    "cpp": c.CPP,
    "csharp": classes.CSHARP,
    "java": classes.JAVA,
    "javascript": javascript.JAVASCRIPT,
    "typescript": javascript.TYPESCRIPT,
    "php": php.PHP,
    "rust": rust.RUST,
    "go": go.GO,
}


def probe_guide(language: str, in_project: bool) -> str:
    """A probe's form, in a few words for a prompt. It is empty where probes cannot run."""
    form = FORMS.get(language)
    if form is None:
        return ""
    return form.project_guide if in_project else form.guide


def defines_probe(language: str, code: str) -> bool:
    return language in FORMS and bool(re.search(FORMS[language].definition, code, re.MULTILINE))

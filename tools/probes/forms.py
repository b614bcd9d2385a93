"""One `Form` row for each language. Adding a language is adding a module and a line here."""

from indict.tools.probes.form import Form
from indict.tools.probes.languages import python

FORMS: dict[str, Form] = {
    "python": python.PYTHON,
}


def probe_guide(language: str, in_project: bool) -> str:
    """A probe's form, in a few words for a prompt. It is empty where probes cannot run."""
    form = FORMS.get(language)
    if form is None:
        return ""
    return form.project_guide if in_project else form.guide

"""The files in templates/, with each @NAME@ filled in."""

import re
from importlib import resources


def template(file: str, /, **values: str) -> str:
    folder = resources.files("indict.tools.authoring") / "templates"
    text = (folder / f"{file}.tmpl").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], text)

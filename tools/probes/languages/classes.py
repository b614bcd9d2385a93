"""Java and C#: a static method of a class, which a second class calls."""

import re

from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages.classes import main_class
from indict.tools.sandbox.languages.java_source import modifier, top_types

_JAVA_GUIDE = (
    "Define `class Probe {{ static Object probe(byte[] data) throws Exception {{...}} }}`{}. It "
    "turns data into arguments, calls the code, checks with `assert` what must hold for every "
    "input, and returns the result. Other exceptions count as refusals."
)
_HEAD = ("package_declaration", "import_declaration", "using_directive")
_JAVA_ENTRIES = {
    "": "public static void main(String[] arguments)",
    "junit4": "@org.junit.Test\n    public void holds()",
    "junit5": "@org.junit.jupiter.api.Test\n    public void holds()",
}


def _in_class(language: str, code: str, method: str) -> tuple[str, str]:
    """`code` with its probe in a class, and that class's name."""
    root = syntax.parse(language, code)
    if around := main_class(root, method):
        return code, ".".join(around)
    head = [node for node in root.children() if node.kind() in _HEAD]
    end = head[-1].range().end.index if head else 0
    return f"{code[:end]} class Probing {{{code[end:]}\n}}", "Probing"


def _is_void(code: str) -> bool:
    return bool(re.search(r"\bvoid [pP]robe\s*\(", code))


def _java(template: str, code: str, setting: Setting, **values: str) -> str:
    title = setting.name.title().replace("_", "")
    title = title if title[0].isalpha() else f"Probe{title}"
    code, owner = _in_class("java", code, "probe")
    root = syntax.parse("java", code)
    methods = root.find_all(kind="method_declaration")
    words = [modifier(one, "public") for one in top_types(root)]
    words += [modifier(one, "private") for one in methods if syntax.name_of(one) == "probe"]
    code = syntax.edit(code, [(word, "") for word in words if word])
    if setting.runner:
        # The test files of a package share their names.
        code = syntax.rename("java", code, syntax.top_names(syntax.parse("java", code)), title)
        owner = re.sub(r"^\w+", rf"\g<0>{title}", owner)
    entry = _JAVA_ENTRIES.get(setting.runner, _JAVA_ENTRIES[""])
    keep = "" if _is_void(code) else "value = "
    own = filled("java-own")
    return filled(
        template, code=code, name=title, entry=entry, owner=owner, keep=keep, own=own, **values
    )


def _csharp(template: str, code: str, **values: str) -> str:
    code, owner = _in_class("csharp", code, "Probe")
    code = re.sub(
        r"\b(?:(?:public|private|internal) +)?(static [^(=;{]*\bProbe\s*\()", r"public \1", code
    )
    keep = "" if _is_void(code) else "value = "
    own = filled("csharp-own", owner=owner)
    return filled(template, code=code, owner=owner, keep=keep, own=own, **values)


JAVA = Form(
    guide=_JAVA_GUIDE.format(""),
    project_guide=_JAVA_GUIDE.format(" in the code's package"),
    definition=r"\bstatic\b[^(=;]*\bprobe\s*\(",
    check=lambda code, setting, data: _java(
        "java-check", code, setting, input=quoted(data, "\\{:03o}")
    ),
    harness=lambda code, setting: _java("java", code, setting),
)
CSHARP = Form(
    guide=(
        "Define `class Check { public static object Probe(byte[] data) {...} }`. It turns data "
        'into arguments, calls the code, throws `new Exception("why")` if something that must '
        "always hold does not, and returns the result. The code's exceptions count as refusals."
    ),
    definition=r"\bstatic\b[^(=;]*\bProbe\s*\(",
    check=lambda code, _, data: _csharp("csharp-check", code, input=quoted(data, "\\u{:04x}")),
    harness=lambda code, _: _csharp("csharp", code),
)

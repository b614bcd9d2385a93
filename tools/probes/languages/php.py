"""PHP: `function probe(string $data)`."""

from indict.tools.probes.form import Form, Setting, filled, quoted


def _script(code: str) -> str:
    code = code.strip().removesuffix("?>").rstrip()
    return code if "<?" in code else f"<?php {code}"


def _check(code: str, _: Setting, data: bytes) -> str:
    literal = quoted(data, special="$")
    return filled("php-check", code=_script(code), own=filled("php-own"), input=literal)


def _harness(code: str, _: Setting) -> str:
    return filled("php", code=_script(code), own=filled("php-own"))


PHP = Form(
    guide=(
        "Require solution.php and define `function probe(string $data)`. It turns data into "
        "arguments, calls the code, checks with assert() what must hold for every input, and "
        "returns the result. Other exceptions count as refusals."
    ),
    definition=r"\bfunction probe\s*\(",
    check=_check,
    harness=_harness,
)

"""PHP. A test file is a script that requires solution.php, and asserts or throws."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import php_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.toolchain import (
    HARNESS,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

_PHP = (
    "php",
    *("-d", "display_errors=stderr"),
    *("-d", "log_errors=0"),
    *("-d", "html_errors=0"),
    *("-d", "zend.assertions=1"),
    *("-d", "memory_limit=512M"),
    *("-d", "session.save_path=."),
)
_SCOPES = syntax.FUNCTIONS | {"anonymous_function", "arrow_function"}
_INCLUDES = {
    f"{verb}{once}_expression" for verb in ("require", "include") for once in ("", "_once")
}
_ZEROS = {
    "int": "0",
    "float": "0.0",
    "string": "''",
    "bool": "false",
    "array": "[]",
    "iterable": "[]",
    "void": "",
    "self": "$this",
    "static": "$this",
}
_EXTENSIONS = re.compile(
    r"undefined function (?:\S+\\)?((?:mysqli|curl|pg|ldap|mb|gmp|apcu|oci|sqlsrv|ssh2|simplexml"
    r"|yaml|imap|sodium|openssl|finfo|idn|exif|apache)_\w+|imagecreate\w*|getallheaders"
    r"|bc(?:add|sub|mul|div|pow|mod|comp|scale))\("
    r'|(?:Class|Interface) "(mysqli\w*|PDO|SQLite3|ZipArchive|DOM\w+|Redis|Memcached?|Imagick|finfo'
    r'|SoapClient|NumberFormatter|Normalizer|SimpleXML\w+|HTMLPurifier\w*|(?:\w+\\)+\w+)" not found'
    r"|(could not find driver)"
)


def _tagged(code: str) -> str:
    """Without its opening tag PHP is text, which prints itself and succeeds."""
    return code if "<?" in code or code.lstrip().startswith("<") else f"<?php {code}"


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace("'", "\\'")


def _program(source: Source) -> Job:
    path = f"./{source.path}"
    return Job({str(source.path): _tagged(source.code)}, [[*_PHP, "-l", path]], [*_PHP, path])


def _exits(root: syntax.Node) -> list[tuple[syntax.Node, str]]:
    """Each `exit` or `die`, with its argument."""
    return [
        (node, found[1] or "0")
        for node in syntax.find(root, {"exit_statement", "function_call_expression"})
        if (found := re.fullmatch(r"(?:exit|die)\s*(?:\((.*)\))?\s*;?", node.text(), re.DOTALL))
    ]


def _asserts_through(function: str, tests: str) -> str:
    """`tests` with assert() replaced, since php.ini or the draft can turn the real one off."""
    edits = []
    for call in syntax.find(syntax.parse("php", tests), {"function_call_expression"}):
        callee, arguments = call.field("function"), call.field("arguments")
        if callee and arguments and callee.text().lstrip("\\") == "assert":
            shown = _quoted(" ".join(call.text().split())[:200])
            edits += [(callee, function), (arguments.children()[0], f"('{shown}', ")]
    return syntax.edit(tests, edits)


def _tests(source: Source, tests: str) -> Job:
    refuse_framework("php", tests)
    code, tests = _tagged(source.code), _tagged(tests)
    theirs = syntax.top_names(syntax.parse("php", code))
    tests = syntax.rename(
        "php", tests, theirs & syntax.top_names(syntax.parse("php", tests)), "_of_the_test"
    )
    tests = _asserts_through("\\indict_assert", tests)
    root = syntax.parse("php", tests)
    edits = [
        (node, f"\\indict_exit({status})" + ";" * node.text().endswith(";"))
        for node, status in _exits(root)
    ]
    includes = syntax.find(root, _INCLUDES)
    if includes:
        edits.append((includes[-1], f"\\indict_loaded({includes[-1].text()})"))
    tests = syntax.edit(tests, edits)
    if re.search(r"^\s*namespace\b[\w\\ ]*\s*\{", tests, re.MULTILINE):
        end = "namespace { \\indict_exit(0); }"
    else:
        end = "\\indict_exit(0);"
    tests += f"<?php {end}" if _ends_in_text(root) else f"\n{end}"

    path = str(source.tests_path or "test_solution.php")
    files = {}
    for folder in {"", posixpath.dirname(path)}:
        back = posixpath.relpath(source.path, folder or ".")
        for name in {"solution.php", source.path.name}:
            if (alias := posixpath.join(folder, name)) not in source.others:
                files[alias] = f"<?php return require_once __DIR__ . '/{_quoted(back)}';"
    preload = "" if includes else "require_once 'solution.php'; indict_loaded(1);"
    files |= {
        str(source.path): code,
        path: tests,
        f"{HARNESS}/harness.php": template("php", preload=preload),
    }
    run = [*_PHP, "-d", f"auto_prepend_file={HARNESS}/harness.php", f"./{path}"]
    return Job(files, run=run, read_cause=partial(php_cause, Files.around(source, {path: tests})))


def _ends_in_text(root: syntax.Node) -> bool:
    tags = [
        node.text() for node in syntax.walk(root) if node.kind() in ("php_tag", "php_end_tag", "?>")
    ]
    return not tags or tags[-1] == "?>"


def _outline(tests: str) -> Outline:
    return syntax.outline_program(syntax.parse("php", _tagged(tests)), entry=None, exact=False)


def _stub(code: str) -> str:
    code = _tagged(code)
    root = syntax.parse("php", code)
    edits = []
    for function in syntax.outermost(root, _SCOPES - {"arrow_function"}):
        body, declared = function.field("body"), function.field("return_type")
        zero = _ZEROS.get(declared.text() if declared else "void")
        if declared and (
            zero is None or (zero == "$this" and "static function" in function.text())
        ):
            edits.append(
                (
                    declared,
                    "mixed"
                    if "|" in declared.text() or declared.text() in ("mixed", "never")
                    else "?" + declared.text().lstrip("?"),
                )
            )
            zero = "null"
        if body:
            edits.append((body, f"{{ return {zero}; }}"))
    # The script's own statements may use what its functions no longer return.
    for node in root.children():
        if re.fullmatch(
            r"(expression|echo|if|try|foreach|for|while|switch)_statement", node.kind()
        ):
            defines = syntax.find(node, _SCOPES | _INCLUDES | syntax.TYPES)
            if not defines and not node.text().startswith("define"):
                edits.append((node, ";"))
    return syntax.edit(code, edits)


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    parts: list[str] = []
    uses: set[str] = set()
    taken: set[str] = set()
    for name, code in checks:
        code = _tagged(code).rstrip().removesuffix("?>")
        names = syntax.top_names(syntax.parse("php", code))
        code = _asserts_through(
            "expect_true", syntax.rename("php", code, names & taken, f"_{name}")
        )
        taken |= names
        root = syntax.parse("php", code)
        edits = [(n, "true") for n in syntax.find(root, _INCLUDES) if "solution.php" in n.text()]
        for node in root.children():
            is_loader = node.kind() == "expression_statement" and (node.child(0), "true") in edits
            if (
                is_loader
                or node.kind() in ("php_tag", "declare_statement", "text_interpolation")
                or node.text() in uses
            ):
                edits.append((node, ""))
            elif node.kind() == "namespace_use_declaration":
                uses.add(node.text())
        edits += [
            (node, f"{{ if (($status = {status}) !== 0) exit($status); goto after_{name}; }}")
            for node, status in _exits(root)
            if node.kind() == "exit_statement"
            and not any(a.kind() in _SCOPES for a in node.ancestors())
        ]
        parts.append(f"// {name}\n{syntax.edit(code, edits).strip()}\nafter_{name}:\n")
    return template("php-merged", checks="\n".join(parts))


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    if found := re.search(r"Failed opening required '(.+?)'", errors):
        return f"The file {found[1]} is not in the sandbox. Pass it with --with."
    found = _EXTENSIONS.search(errors)
    if found and found[3]:
        return "PHP in the sandbox lacks that database's PDO driver. Install it, or use SQLite."
    # What only the tests name is something that the draft should have defined.
    if found and (name := found[1] or found[2]).rpartition("\\")[2] in source.code:
        return f"PHP in the sandbox lacks {name}. Install its extension, or pass it with --with."
    return None


PHP = Toolchain(
    file="solution.php",
    programs=("php",),
    install="apt install php-cli",
    probe=("php", "--version"),
    title="PHP {version} (command line, no Composer packages)",
    check_guide=(
        "Write a script that requires solution.php and uses assert(), or throws.\n"
        "Assertions are on. There is no PHPUnit.\n"
        "<?php\nrequire 'solution.php';\nassert(add(2, 3) === 5);"
    ),
    symptoms=Symptoms(
        reads_input=r"\$_(GET|POST|REQUEST|FILES|COOKIE|SERVER|SESSION)\b|\$arg[vc]\b|STDIN"
        r"|php://(stdin|input)|\b(readline|filter_input|getopt)\(",
        crashed=r"Fatal error",
        starved=r"Undefined (array key|index|global)|(null|bool|false) given"
        r"|cannot be empty|on (null|bool)"
        r"|Uncaught (InvalidArgument|Runtime)?Exception",
        out_of_memory=r"Allowed memory size of",
    ),
    program=_program,
    tests=_tests,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

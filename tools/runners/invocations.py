"""The programs that a shell command starts, seen through npm scripts, make and wrappers.

Nothing here runs anything, and nothing that runs is built from it: it only tells which runner to
expect, and which of the project's files are part of the command.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice

from indict.tools.project.tree import Tree
from indict.tools.runners.reading import joined, json_of, table, text_of

_DEEPEST = 8
_MOST = 500
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "!", "{", "}"})
# Programs that start the rest of their arguments, each with its options that take a value.
_WRAPPERS = {
    tuple(start.split()): frozenset(valued.split())
    for start, valued in {
        **dict.fromkeys(("exec", "time", "cross-env", "xvfb-run", "pnpm exec", "yarn exec"), ""),
        **dict.fromkeys(("poetry run", "pipenv run", "pdm run"), ""),
        "uv run": "--with --group --extra --python -p",
        "env": "-u",
        "nice": "-n",
        "timeout": "-k -s",
        "npx": "-p --package",
        "npm exec": "-p --package",
        "dotenv": "-e -v",
        "nyc": "-r --reporter -x --exclude -n --include -i --require -e --extension --report-dir"
        " --lines --branches --functions --statements --temp-dir",
        "c8": "-r --reporter -x --exclude -n --include -o --reports-dir -c --config --src"
        " --lines --branches --functions --statements --temp-directory",
        "istanbul cover": "--report --dir -x",
        "coverage run": "--source --rcfile --include --omit --data-file",
    }.items()
}
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", ".", "source"})
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


@dataclass(frozen=True)
class Invocation:
    words: tuple[str, ...]
    # Where it runs, from the project's root.
    folder: str
    # The script or manifest that it is written in. Empty for the command itself.
    source: str = ""

    @property
    def program(self) -> str:
        name = posixpath.basename(self.words[0])
        return "python" if _PYTHON.fullmatch(name) else re.sub(r"\.[cm]?js$", "", name)

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def value_of(self, *flags: str) -> str | None:
        return next(self.values_of(*flags), None)

    def values_of(self, *flags: str) -> Iterator[str]:
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            flag, equals, value = word.partition("=")
            if flag in flags:
                yield value if equals else following


def invocations(tree: Tree, command: str) -> list[Invocation]:
    """Each program that `command` starts, in order. A wrapper comes before what it wraps."""
    return list(islice(_in_script(tree, command, "", "", 0), _MOST))


def _simple_commands(script: str) -> Iterator[list[str]]:
    script = re.sub(r"(?m)^[ \t]*#.*", "", script.replace("\\\n", " "))
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if word.strip("();&|\n"):
                words.append(word)
            elif word:
                yield words
                words = []
    except ValueError:
        pass  # A quote is not closed. The shell will say so.
    yield words


def _in_script(
    tree: Tree, script: str, folder: str, source: str, depth: int
) -> Iterator[Invocation]:
    for words in _simple_commands(script):
        if words[:1] == ["cd"] and len(words) > 1:
            folder = folder if "$" in words[1] else joined(folder, words[1])
        else:
            yield from _in_words(tree, words, folder, source, depth)


def _in_words(
    tree: Tree, words: Sequence[str], folder: str, source: str, depth: int
) -> Iterator[Invocation]:
    while words and (_ASSIGNMENT.match(words[0]) or words[0] in _KEYWORDS):
        words = words[1:]
    if not words or depth > _DEEPEST:
        return
    call = Invocation(tuple(words), folder, source)
    yield call
    if inner := _wrapped(call):
        yield from _in_words(tree, inner, folder, source, depth + 1)
        return
    for script, place, path in (
        *_package_scripts(tree, call),
        *_recipes(tree, call),
        *_shell_scripts(tree, call),
    ):
        yield from _in_script(tree, script, place, path, depth + 1)


def _wrapped(call: Invocation) -> Sequence[str]:
    words = (call.program, *call.words[1:])
    if call.program == "python" and "-m" in words[:6]:
        return words[words.index("-m") + 1 :]
    if call.program == "node":
        script = next((i for i, word in enumerate(words) if "node_modules/" in word), 0)
        is_preloaded = words[script - 1] in ("-r", "--require", "--import", "--loader")
        return words[script:] if script and not is_preloaded else ()
    for start, valued in _WRAPPERS.items():
        if words[: len(start)] == start:
            rest = words[len(start) :]
            while rest and re.match(r"-|\d+[smh]?$", rest[0]):
                rest = rest[2 if rest[0] in valued else 1 :]
            return rest
    return ()


def _package_scripts(tree: Tree, call: Invocation) -> Iterator[tuple[str, str, str]]:
    is_client = call.program in ("npm", "yarn", "pnpm")
    if not is_client and call.program not in ("npm-run-all", "run-s", "run-p"):
        return
    prefix = call.value_of("--prefix", "--cwd", "--dir", "-C", "-w", "--workspace")
    folder = joined(call.folder, prefix or "")
    path = joined(folder, "package.json")
    scripts = table(json_of(tree, path), "scripts")
    operands = [word for word in call.operands if word != prefix]
    if is_client:
        operands = operands[1:] if operands[:1] in (["run"], ["run-script"]) else operands
        names = ["test" if name in ("t", "tst") else name for name in operands[:1]]
    else:
        names = [name for glob in operands for name in scripts if fnmatchcase(name, glob)]
    for name in names:
        if name not in scripts and call.program != "npm":
            yield shlex.join(operands), folder, call.source
        for step in (f"pre{name}", name, f"post{name}"):
            if isinstance(scripts.get(step), str):
                yield scripts[step], folder, path


def _recipes(tree: Tree, call: Invocation) -> Iterator[tuple[str, str, str]]:
    if call.program not in ("make", "gmake"):
        return
    directory, file = call.value_of("-C", "--directory"), call.value_of("-f", "--file")
    folder = joined(call.folder, directory or "")
    candidates = (joined(folder, name) for name in ([file] if file else _MAKEFILES))
    path = next((path for path in candidates if path in tree), "")
    text = text_of(tree, path).replace("\\\n", " ")
    variables = {"MAKE": "make"} | dict(re.findall(r"(?m)^(\w+) *[:?]*= *(.*)", text))
    rules = re.findall(r"(?m)^([\w./ -]+):(?!=)(.*)\n((?:\t.*\n?|#.*\n|\n)*)", text)
    goals = [w for w in call.operands if w not in (directory, file) and "=" not in w]
    goals = goals or [targets.split()[0] for targets, _, _ in rules if targets[0] not in ". "][:1]
    for goal in goals:
        for targets, needs, recipe in rules:
            if goal in targets.split():
                goals += [need for need in needs.split() if need not in goals]
                for _ in range(3):
                    recipe = re.sub(r"\$[({](\w+)[)}]", lambda m: variables.get(m[1], ""), recipe)
                for line in recipe.splitlines():
                    yield line.lstrip("\t @-+"), folder, path


def _shell_scripts(tree: Tree, call: Invocation) -> Iterator[tuple[str, str, str]]:
    is_shell = call.program in _SHELLS
    if is_shell and (inline := call.value_of("-c", "-ec", "-lc")):
        yield inline, call.folder, call.source
        return
    path = joined(call.folder, call.operands[0] if is_shell and call.operands else call.words[0])
    text = text_of(tree, path, 100_000) if call.program != "mvnw" else ""
    if text and (is_shell or path.endswith(".sh") or re.match(r"#!.*\b(ba|da|z)?sh\b", text)):
        yield text, call.folder, path

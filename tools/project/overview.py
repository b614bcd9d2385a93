"""The short map of a project that every role starts from."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from indict.schema.languages import language_of_path
from indict.schema.text import counted, one_line, printable
from indict.tools.project.browsing import visible_text
from indict.tools.project.outline import is_named_by, outline, task_words
from indict.tools.project.tree import Tree
from indict.tools.runners import is_test_file

_LONGEST_MAP = 1100
_LONGEST_ROW = 420
_MOST_POINTERS = 6
_MOST_SEARCHED = 8_000_000
# A pattern, not a parser, because it runs over thousands of files.
_DEFINITION = re.compile(
    r"\b(?:def|class|function|fn|func|struct|interface|trait|enum) +(?:\([^()\n]{0,80}\) *)?(\w+)"
    r"|\b(\w+) *[=:] *(?:async +)?(?:function\b|\([\w, ]{0,80}\) *=>)"
    r"|\b(?:public|private|protected|static) [\w<>\[\],.?*& ]{1,80} \*?(\w+)\("
)
_LIKE_CODE = re.compile(r"(?<=[`.:#])\w+|\w+(?=\()|\w+_\w+|\w*[a-z][A-Z]\w*")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "package.json", "go.mod", "Cargo.toml", "pom.xml")
_VERSION = re.compile(
    r"""^\s*((?:go \d|edition *=|rust-version|requires-python|python_requires|"node":"""
    r"""|"type": *"module|<(?:maven\.compiler\.)?(?:source|release)>).*)""",
    re.MULTILINE,
)
_ASIDE = re.compile(r"(^|/)(\.\w|docs?/|examples?/|bench\w*/|vendor/|third_party/|dist/)|\.min\.")
_UNSHOWN = re.compile(r"(^|/)(\.\w|LICEN[CS]E|COPYING|go\.sum$)|[.-]lock(\.json|\.yaml)?$")


def shipped_source(tree: Tree) -> list[str]:
    """The source files that are not tests. Examples and vendored code come last."""
    paths = (path for path in tree.paths if language_of_path(path) and not is_test_file(path, tree))
    return sorted(paths, key=lambda path: bool(_ASIDE.search(path)))


def shown_whole(tree: Tree) -> list[str]:
    """The files of a small project that prompts show: all but hidden ones, licences and locks."""
    return [path for path in tree.paths if not _UNSHOWN.search(path)]


def is_small(tree: Tree, limit: int) -> bool:
    size = 0
    for path in shown_whole(tree):
        if (size := size + len(path) + len(tree.read(path, limit + 1) or b"")) > limit:
            return False
    return True


def main_language(tree: Tree) -> str | None:
    # A library in JavaScript may well have more declaration files than modules.
    sources = (path for path in tree.paths if not path.endswith((".d.ts", ".d.mts", ".d.cts")))
    languages = Counter(filter(None, map(language_of_path, sources)))
    return languages.most_common(1)[0][0] if languages else None


def overview(tree: Tree, pointers: list[str]) -> str:
    """Folders and files, source first, the language's version, and what the task points to."""
    if not tree.paths:
        return "The folder is empty."
    rows = [f"{counted(len(tree.paths), 'file')}.", *_folder_rows(tree, shipped_source(tree))]
    for name in _MANIFESTS:
        if stated := _VERSION.findall(visible_text(tree, name) or "")[:3]:
            rows.append(f"{name} says: {'; '.join(one_line(line, 80) for line in stated)}")
    if pointers:
        rows.append(f"Defined, and named in the task: {', '.join(pointers)}")
    return printable("\n".join(rows))


def _folder_rows(tree: Tree, source: list[str]) -> Iterator[str]:
    folders: dict[str, list[str]] = defaultdict(list)
    for path in tree.paths:
        folder, name = posixpath.split(path)
        folders[folder].append(name)
    weights = Counter(posixpath.dirname(path) for path in source if not _ASIDE.search(path))
    is_tiny = sum(map(len, tree.paths)) < _LONGEST_MAP // 2
    used, rest = 0, Counter[str]()
    for folder in sorted(folders, key=lambda name: (bool(name), -weights[name], name)):
        names = sorted(
            folders[folder], key=lambda name: (name[0] == ".", not language_of_path(name))
        )
        listed = " ".join(names)
        if len(listed) > (limit := _LONGEST_ROW if folder else _LONGEST_ROW // 2):
            listed = listed[:limit].rpartition(" ")[0]
            listed += f" (+{len(names) - len(listed.split())} more)"
        row = f"{folder or '.'}/: {listed}"
        if is_tiny or ((weights[folder] or not folder) and used + len(row) < _LONGEST_MAP):
            used += len(row)
            yield row
        else:
            rest[folder.partition("/")[0]] += len(names)
    if rest:
        shown = [f"{top}/ ({count:,})" for top, count in rest.most_common(12)]
        yield f"Other files are in {', '.join(shown)}{', and more' * (len(rest) > 12)}"


def find_pointers(tree: Tree, task: str) -> list[str]:
    """Where the names in the task are defined, each as `path:name`, the likeliest first."""
    words, searched = task_words(task), 0
    found: dict[str, list[str]] = defaultdict(list)
    for path in shipped_source(tree):
        if searched > _MOST_SEARCHED or _ASIDE.search(path):
            break
        text = visible_text(tree, path) or ""
        searched += len(text) + 1000
        lowered = text.lower()
        present = [word for word in words if word in lowered]
        for match in _DEFINITION.finditer(text) if present else ():
            name = match[match.lastindex or 0]
            for word in present:
                if is_named_by(name, word) and f"{path}:{name}" not in found[word]:
                    found[word].append(f"{path}:{name}")
    for owner, word in re.findall(r"(\w+)(?:\.|::|#)(\w+)", task):
        # In "XML.toJSONObject", the first part names the file.
        own = [at for at in found.get(word.lower(), []) if f"/{owner.lower()}." in f"/{at.lower()}"]
        found |= {word.lower(): own} if own else {}
    rare = [word for word, places in found.items() if len(places) <= 3]
    # A word that is written like code is surely meant as a name. Of the others, a long one may be.
    like_code = {word.lower() for word in _LIKE_CODE.findall(task)}
    meant = [word for word in rare if word in like_code] or rare
    ranked = sorted(meant, key=lambda word: (len(found[word]), -len(word), word))
    places = [place for word in ranked for place in found[word]][: 2 * _MOST_POINTERS]
    return [printable(place) for place in places if _is_defined(tree, place)][:_MOST_POINTERS]


def _is_defined(tree: Tree, place: str) -> bool:
    """Whether the parser agrees, since the pattern also matches the words of a comment."""
    path, _, name = place.rpartition(":")
    definitions = outline(path, visible_text(tree, path) or "")
    return any(one.name.rpartition(".")[2] == name for one in definitions)

"""`cargo test`, read from what libtest prints, since its JSON needs a nightly compiler."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from indict.schema.evidence import CheckOutcome, TestResult
from indict.tools.project.tree import Tree
from indict.tools.runners.reading import (
    ignored_note,
    joined,
    nearest_folder,
    table,
    text_of,
    toml_of,
    unused_path,
)
from indict.tools.runners.results import WHOLE_RUN, merged, not_built, numbered, result
from indict.tools.runners.runner import Ended, Launch, Reading, Runner, hook
from indict.tools.sandbox.causes.native import rust_cause

_TEST_FILES = re.compile(r"(^|/)tests/([^/]+|[^/]+/main)\.rs$")
_TARGET = re.compile(
    r"^ +(?:Running (unittests )?(?:(\S+) \()?\S*/([^/\s]+)-[0-9a-f]{16}\)?|Doc-tests \S+)$",
    re.MULTILINE,
)
# What a test's child process prints may stand between its name and its verdict.
_TEST = re.compile(r"^test ([^\n]+?) \.\.\. (.*?)(?=^test |\Z)", re.MULTILINE | re.DOTALL)
_VERDICT = re.compile(r"(ok|FAILED|ignored(?:, .*)?)\s*\Z")
_OUTCOMES: dict[str, CheckOutcome] = {"ok": "passed", "FAILED": "failed"}
_MODE = re.compile(r" - (should panic|compile fail|compile)$")
_BACKTRACE = re.compile(r"^stack backtrace:\n(?: .*\n?)*", re.MULTILINE)
_LINE = re.compile(r" ?\(line (\d+)\)")


def _crates(tree: Tree) -> list[str]:
    manifests = [path for path in tree.paths if posixpath.basename(path) == "Cargo.toml"]
    return sorted(map(posixpath.dirname, manifests), key=lambda folder: (len(folder), folder))


def _detect(tree: Tree) -> str | None:
    if "Cargo.toml" not in tree:
        return None
    sources = (path for path in tree.paths if path.endswith(".rs"))
    if not any(re.search(r"#\[[\w:]*test\b|//[/!] ```", text_of(tree, path)) for path in sources):
        return None
    return "cargo test --workspace" if "workspace" in toml_of(tree, "Cargo.toml") else "cargo test"


def _module_of(path: str) -> str | None:
    """The module of a file under src/, as the start of its tests' names."""
    _, src, inner = f"/{path}".rpartition("/src/")
    if not src or (_TEST_FILES.search(path) and "/src/tests/" not in f"/{path}"):
        return None
    module = re.sub(r"(^(lib|main)|/mod)?\.rs$", "", inner).replace("/", "::")
    return module and f"{module}::"


def _launch(tree: Tree, command: str, only: Sequence[str]) -> Launch:
    lines = []
    changes: dict[str, bytes] = {}
    for path in only:
        crate = nearest_folder(tree, path, "Cargo.toml") or ""
        manifest = joined(crate, "Cargo.toml")
        if (module := _module_of(path)) is not None:
            target = f"{'--lib' if joined(crate, 'src/lib.rs') in tree else '--bins'} {module}"
        else:
            name = posixpath.basename(path.removesuffix(".rs").removesuffix("/main"))
            target, text = f"--test {name}", changes.get(manifest) or tree.read(manifest) or b""
            is_manual = table(toml_of(tree, manifest), "package").get("autotests") is False
            if is_manual and f'"{name}"'.encode() not in text:
                changes[manifest] = text + f'\n[[test]]\nname = "{name}"\n'.encode()
        lines.append(f"{target}\t{crate or '.'}\n")
    scratch = {"targets": "".join(lines).encode()}
    return Launch(
        command, scratch=scratch, shimmed=("cargo",), shim=hook("cargo.sh"), changes=changes
    )


def _target_results(target: str, text: str, ended: Ended) -> Iterator[TestResult]:
    # The output of failed tests follows, and may look like anything.
    listing = re.split(r"(?m)^(?:failures:$|test result: |error: test failed)", text)[0]
    listing = re.sub(r"(?m)^test .* has been running for over .*\n", "", listing)
    details = dict(re.findall(r"(?ms)^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:$)", text))
    entries = _TEST.findall(listing)
    is_cut_short = False
    for label, rest in sorted(entries, key=lambda entry: _order(entry[0])):
        label = _MODE.sub("", label)
        name = f"{target}::{_LINE.sub('', label)}" if target else _LINE.sub("", label).rstrip(" -")
        if verdict := _VERDICT.search(rest):
            detail = details.get(label, "")
            started = "Couldn't compile the test" not in detail
            outcome = _OUTCOMES.get(verdict[1], "skipped")
            cause = rust_cause(ended.files, detail) or "error"
            yield result(name, outcome, detail, started=started, cause=cause)
        else:
            is_cut_short = True
            signal = re.search(r"\(signal: .*\)", text)
            ending = signal[0] if signal else ended.ending
            detail = f"{_BACKTRACE.sub('', rest)[:1200]}\n{ending}"
            cause = rust_cause(ended.files, f"{rest}\n{ending}") or ended.cause
            yield result(name, "failed", detail, cause=cause)
    has_begun = bool(re.search(r"(?m)^running \d+ tests?$", text))
    if not is_cut_short and has_begun and not re.search(r"(?m)^test result: ", text):
        yield result(target or "doc tests", "failed", f"{text[-1200:]}\n{ended.ending}")
    elif not has_begun and re.search(r"(?m)^error", text):
        yield not_built(target or "doc tests", text)


def _order(label: str) -> tuple[str, int]:
    """Doc tests of one item are numbered as they stand in the file, not as they finish."""
    line = _LINE.search(label)
    return _LINE.sub("", _MODE.sub("", label)), int(line[1]) if line else 0


def _compile_errors(text: str) -> str:
    errors = re.findall(r"(?ms)^error(?:\[\w+\])?: .*?(?=^(?:error|warning)\b|\Z)", text)
    return "".join(errors)


def _read(ended: Ended) -> Reading | None:
    reports = ended.named("cargo-")
    if not reports:
        return None
    tests: list[TestResult] = []
    for report in reports:
        headings = list(_TARGET.finditer(report))
        ends = [heading.start() for heading in headings[1:]] + [len(report)]
        own: list[TestResult] = []
        for heading, end in zip(headings, ends, strict=False):
            is_unit, source, binary = heading.groups("")
            target = f"{binary} {source}" if is_unit else source or binary
            own += _target_results(target, report[heading.end() : end], ended)
        if (not headings or "error: could not compile" in report) and _compile_errors(report):
            own.append(not_built(WHOLE_RUN, _compile_errors(report)))
        tests += numbered(own)
    modules = [_module_of(path) for path in ended.only]
    if modules and None not in modules:
        # libtest's filter matches anywhere in a name.
        own_names = tuple(f".rs::{module}" for module in modules)
        tests = [t for t in tests if not t["started"] or any(n in t["name"] for n in own_names)]
    output = re.sub(r"(?ms)^warning: .*?\n\n|^test [^\n]* \.\.\. ok\n", "", "\n".join(reports))
    return Reading(merged(tests), output)


def _find_missing(tree: Tree, errors: str) -> str | None:
    signs = r"no matching package.*|failed to (download|get|load source for|select a version).*"
    if found := re.search(signs, errors):
        return f"A crate is missing ({found[0][:160]}). Run `cargo fetch` in the project."
    if found := re.search(r"toolchain '\S+' is not installed|requires rustc \S+", errors):
        return (
            f"Rust's toolchain does not fit ({found[0]}). Install the one that the project needs."
        )
    found = re.search(r"couldn't read `?([^`:\s]+)", errors)
    return ignored_note(tree, joined("", found[1])) if found else None


def _crate_name(tree: Tree, folder: str) -> str:
    manifest = toml_of(tree, joined(folder, "Cargo.toml"))
    name = table(manifest, "lib").get("name") or table(manifest, "package").get("name") or ""
    return str(name).replace("-", "_")


def _place(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    crate = nearest_folder(tree, wanted, "Cargo.toml") if wanted else None
    if crate is None or not _crate_name(tree, crate):
        names = {
            folder: own for folder in _crates(tree)[:200] if (own := _crate_name(tree, folder))
        }
        used = (
            folder for folder, own in names.items() if re.search(rf"\b{re.escape(own)}::", code)
        )
        crate = next(used, next(iter(names), ""))
    if wanted and wanted.endswith(".rs"):
        name = re.sub(r"\W", "_", posixpath.basename(wanted).removesuffix(".rs"))
    return unused_path(tree, joined(crate, f"tests/{name}"), ".rs")


def _guide(tree: Tree, path: str) -> str:
    crate = nearest_folder(tree, path, "Cargo.toml") or ""
    name = _crate_name(tree, crate) or "the_crate"
    how = f"It sees only public items, by `use {name}::...`, never by `crate::` or `super::`."
    if joined(crate, "src/main.rs") in tree and joined(crate, "src/lib.rs") not in tree:
        how = (
            'The crate has no library, so include a module with `#[path = "../src/NAME.rs"] mod '
            'NAME;`, or run the program at `env!("CARGO_BIN_EXE_<its name>")`.'
        )
    how += " If a panic is the harm, assert on `std::panic::catch_unwind`."
    return f"A check is a new integration test, such as `{path}`, with `#[test]` functions. {how}"


CARGO_TEST = Runner(
    name="cargo test",
    language="rust",
    command="cargo test",
    detect=_detect,
    is_started_by=lambda _, call: (
        call.program == "cargo"
        and next((word for word in call.words[1:] if word[:1] != "+"), "") in ("test", "t")
    ),
    launch=_launch,
    read=_read,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=_guide,
)

"""The shape of the data files in rules/, and their loading. docs/scanner.md explains each key."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Any, Generic, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from indict.schema.evidence import Severity
from indict.tools.scan.events import Kind, Selector
from indict.tools.scan.values import Origin


@cache
def _read(name: str) -> Any:
    text = (files(__package__) / "rules" / f"{name}.yml").read_text("utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _words(given: object) -> object:
    """`a.{b,c} d` as a.b, a.c and d."""
    if isinstance(given, str):
        return [word for group in given.split() for word in _expand(group)]
    return given if isinstance(given, list) else [given]


def _expand(word: str) -> Iterator[str]:
    if choice := re.search(r"\{([^{}]*)\}", word):
        for option in choice[1].split(","):
            yield from _expand(word[: choice.start()] + option + word[choice.end() :])
    else:
        yield word


def _pattern(given: str) -> re.Pattern[str]:
    shared = _read("weaknesses")["patterns"]
    return re.compile(re.sub(r"%\{(\w+)\}", lambda m: f"(?:{shared[m[1]]})", given), re.I | re.S)


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Selectors = Annotated[tuple[Selector, ...], BeforeValidator(_words)]
Regex = Annotated[re.Pattern[str], BeforeValidator(_pattern)]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Grade(_Data):
    """How grave it is when a value of these origins arrives after such text."""

    origins: Annotated[tuple[Origin, ...], BeforeValidator(_words)] = Field(alias="from")
    after: Regex | None = None
    root: Regex | None = None
    # It applies to a value that was cleared in this way, which does not help after such text.
    despite: str = ""
    severity: Severity


class Excuse(_Data):
    """One sign that the code means to do this, and the severity that is then left."""

    # A regex on the conditions under which the code runs.
    condition: Regex | None = None
    # A regex on the names of the function and the variable, and on the code's first line.
    purpose: Regex | None = None
    # A regex on the file's source.
    file: Regex | None = None
    # If given, only a value of these origins is excused.
    origins: Annotated[tuple[Origin, ...], BeforeValidator(_words)] = Field((), alias="from")
    severity: Severity


class Weakness(_Data):
    cwe: int
    severity: Severity
    problem: str
    fix: str
    hazard: str = ""
    taint: tuple[Grade, ...] = ()
    nosec: Words = ()
    excuses: tuple[Excuse, ...] = ()


class Named(_Data):
    """An entry that applies to some names: listed ones, or those whose last part is `like`."""

    name: Words = ()
    like: Regex | None = None
    receiver: Regex | None = None


class Sink(Named):
    event: Kind = "call"
    arg: Selectors = (0,)
    severity: Severity | None = None
    taint: tuple[Grade, ...] | None = None
    # Conditions on the chosen argument.
    text: Regex | None = None
    unless_text: Regex | None = None
    made_by: Regex | None = None
    constant: bool | None = None
    below: int | None = None
    bits: int | None = None
    # Conditions on its surroundings.
    code: Regex | None = None
    unless_code: Regex | None = None
    function: Regex | None = None
    unless_function: Regex | None = None
    file: Regex | None = None
    unless_file: Regex | None = None
    purpose: Regex | None = None
    buffer: Literal["string", "count", "index", "unsized", "freed"] | None = None
    # The argument that is the buffer.
    into: int = 0
    # Whether it is reported only for a value that reaches no other sink of its rule.
    last_resort: bool = False


class Rule(_Data):
    fix: str = ""
    sinks: tuple[Sink, ...] = ()
    bandit: dict[str, Severity] = {}
    flags: tuple[str, ...]
    passes: tuple[str, ...]


class Source(Named):
    origin: Origin
    # A condition on the arguments, as for a sanitizer.
    text: Regex | None = None
    # The argument that it fills, if it does not return the value.
    into: Selector | None = None


class Flow(Named):
    """How a call makes its result from its operands."""

    does: Literal[
        "copy", "alias", "constant", "concat", "list", "path", "join", "printf", "braces",
        "replace", "lookup", "store", "map", "allocate", "free", "exit", "assert",
    ]  # fmt: skip
    # The first operand; a method's receiver comes first unless a position is given.
    start: int | None = None
    into: Selector | None = None
    append: bool = False
    text: str = ""
    clears: Words = ()

    @property
    def keeps_name(self) -> bool:
        return self.does in ("alias", "list") or self.into == "receiver"


class Sanitizer(Named):
    clears: Words
    # A condition on the arguments' texts and names.
    text: Regex | None = None


class Guard(Named):
    """A call that checks its operands. With `needle`, it looks for that one among the others."""

    proves: Words = ()
    when: Literal["passes", "either", "returns"] = "either"
    # Whether it is read as a member and not called.
    member: bool = False
    needle: int | None = None
    needs: str = ""
    text: Regex | None = None


class Character(_Data):
    text: Regex
    hazards: Words


class _File(_Data):
    extends: Words = ()
    handlers: Regex | None = None
    numbers: Regex | None = None
    characters: tuple[Character, ...] = ()
    sources: tuple[Source, ...] = ()
    flows: tuple[Flow, ...] = ()
    # Calls whose result is found by their arguments, and not made from them.
    lookups: tuple[Named, ...] = ()
    sanitizers: tuple[Sanitizer, ...] = ()
    guards: tuple[Guard, ...] = ()
    rules: dict[str, Rule] = {}


T = TypeVar("T")


class Index(Generic[T]):
    """Entries by name. `f` is that function alone; `a.f` and `.f` match the end of any name."""

    def __init__(self, entries: Iterable[tuple[Named, T]]) -> None:
        self._entries = list(entries)
        self._listed: dict[str, list[tuple[str, int]]] = {}
        for position, (named, _) in enumerate(self._entries):
            for name in named.name:
                self._listed.setdefault(name.rpartition(".")[2], []).append((name, position))
        self._open = [(n, at) for at, (n, _) in enumerate(self._entries) if n.like or not n.name]
        self.find = lru_cache(maxsize=4096)(self._find)

    def _find(self, names: tuple[str, ...]) -> tuple[T, ...]:
        positions = set()
        for name in names:
            last = name.rpartition(".")[2]
            for listed, position in self._listed.get(last, ()):
                suffix = listed if listed[0] == "." else f".{listed}"
                if name == listed or ("." in listed and name.endswith(suffix)):
                    positions.add(position)
            words = snake_case(last)
            positions |= {at for n, at in self._open if not n.like or n.like.search(words)}
        owners = [name.rpartition(".")[0] for name in names]
        return tuple(
            entry
            for named, entry in (self._entries[position] for position in sorted(positions))
            if not named.receiver or any(map(named.receiver.search, owners))
        )


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-$ .:]", "_", name).strip("_").lower()


class Rulebook:
    """Everything that the data files say about one language. Its own entries come first."""

    def __init__(self, language: str) -> None:
        own = rule_file(language)
        parts = [own, *map(rule_file, own.extends), rule_file("common")]
        self.handlers = own.handlers
        self.numbers = next(part.numbers for part in parts if part.numbers)
        self.characters = [entry for part in parts for entry in part.characters]
        self.sources = Index((entry, entry) for part in parts for entry in part.sources)
        self.flows = Index((entry, entry) for part in parts for entry in part.flows)
        self.lookups = Index((entry, entry) for part in parts for entry in part.lookups)
        self.sanitizers = Index((entry, entry) for part in parts for entry in part.sanitizers)
        self.guards = Index((entry, entry) for part in parts for entry in part.guards)
        rules = [pair for part in parts for pair in part.rules.items()]
        self.fixes = {name: rule.fix for name, rule in reversed(rules) if rule.fix}
        self.bandit = {
            test: (name, severity) for name, rule in rules for test, severity in rule.bandit.items()
        }
        sinks = [(name, sink) for name, rule in rules for sink in rule.sinks]
        self.sinks = {
            kind: Index((sink, (name, sink)) for name, sink in sinks if sink.event == kind)
            for kind in {sink.event for _, sink in sinks}
        }

    def hazards_of(self, text: str) -> list[str]:
        """The hazards that are met by refusing or replacing the characters in `text`."""
        return [h for entry in self.characters if entry.text.search(text) for h in entry.hazards]


@cache
def rule_file(name: str) -> _File:
    return _File.model_validate(_read(name))


@cache
def rulebook(language: str) -> Rulebook:
    return Rulebook(language)


@cache
def weaknesses() -> dict[str, Weakness]:
    listed = _read("weaknesses")["weaknesses"]
    return {name: Weakness.model_validate(entry) for name, entry in listed.items()}

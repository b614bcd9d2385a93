"""Running inputs through a probe's harness, many times in one box.

A harness is an ordinary test file, so that the sandbox builds it, runs it and tells the cause of
its failure as it does for any check. It works in the folder that INDICT_PROBE names. It reads
`inputs`, which has one input a line, in hex. To `answers` it appends the line `ready`, and then a
line for each input: a sign from `_KINDS`, and a text in hex. If INDICT_PROBE_STOP is set, it
fails by the first broken property, once it has written that line.
"""

import math
import re
import time
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from indict.schema.evidence import TestResult
from indict.tools.probes.text import shown
from indict.tools.sandbox.backend import Box, Command, Completed, SandboxUnavailable
from indict.tools.sandbox.observations import relative
from indict.tools.sandbox.runner import MARKS_LIMIT, MARKS_VARIABLE
from indict.tools.sandbox.toolchain import HARNESS, Job

# `slips` is an error in the probe's own code, and `ends` an end of the process that is no harm.
Kind = Literal["returns", "raises", "slips", "ends", "fails", "crashes", "hangs"]
HARMS: tuple[Kind, ...] = ("fails", "crashes", "hangs")

FOLDER = f"{HARNESS}/probe"
# An input that takes longer is a suspect. It is a hang only if it also passes the checks' limit.
STALL_SECONDS = 2.0
ANSWER_LIMIT = 200

_KINDS: dict[str, Kind] = {"=": "returns", "!": "raises", "?": "slips", "F": "fails"}
_LINE = re.compile(rb"([=!?F])((?:[0-9a-fA-F]{2})*)")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|\b0xc0[0-9a-f]{8}\b|(?<=\w@)[0-9a-f]{6,8}$")
# The harness's own lines in a trace.
_OURS = re.compile(
    r"^(.*(indict_?(drive|attempt)|IndictProbeTest\.(main|holds)"
    r"|in test_indict_probe$).*|[ ~^]+)\n",
    re.M | re.I,
)
_TICK = 0.25
# Linux allows 128 KiB in one argument, and 2 MiB in all.
_PIECE_BYTES, _COMMAND_BYTES = 100_000, 800_000
_ESCAPES = {byte: f"\\0{byte:03o}" for byte in (*range(10), *range(11, 32), 92, *range(127, 256))}
_APPEND = 'cd "$1" && shift && while [ $# -gt 0 ]; do printf %b "$2" >>"$1"; shift 2; done'

# Ends the harness when an input stalls or the time is up. It counts ticks, which a busy machine
# stretches, and only from `ready` on, so that a build or a runner's start is not counted.
_WATCH = """( (
  ticks=0 idle=0 last=
  while sleep {tick}; do
    [ -s "$INDICT_PROBE/answers" ] || continue
    size=$(wc -c <"$INDICT_PROBE/answers")
    if [ "$size" = "$last" ]; then idle=$((idle + 1)); else idle=0 last=$size; fi
    ticks=$((ticks + 1))
    printf . >>"$INDICT_PROBE/ticks"
    if [ $idle -ge {stall} ]; then why=stalled
    elif [ $ticks -gt {limit} ] && [ $idle = 0 ]; then why=late
    else continue; fi
    # A runner may take long to report a failure.
    case ${{INDICT_PROBE_STOP-}}$(tail -n 1 "$INDICT_PROBE/answers") in 1F*) break ;; esac
    printf $why >"$INDICT_PROBE/stopped"
    kill -KILL $$
    break
  done
) >/dev/null 2>&1 & )"""


class ProbeBroken(Exception):
    """The probe is at fault. The message tells its author what to mend."""


@dataclass(frozen=True)
class Answer:
    kind: Kind
    # The result, an exception's name, or the account of a failure.
    text: str

    def __str__(self) -> str:
        """Short text that is the same whenever the code behaves the same."""
        if self.kind == "returns":
            return self.text
        if self.kind in ("raises", "slips"):
            return f"raises {self.text.partition(': ')[0]}"
        return {"ends": "ends the process", "fails": "fails the probe"}.get(self.kind, self.kind)


@dataclass
class Driver:
    box: Box
    # Runs the harness after some lines of shell, within so many seconds.
    launch: Callable[[str, float], Awaitable[list[TestResult]]]
    # What a run may need before the harness is ready.
    start_seconds: float
    # How a single file was built. None in a project.
    job: Job | None = None
    # The harness's path in a project.
    path: str = ""
    # How long the last run of `answers` took once its harness was ready, to within a tick.
    busy_seconds: float = 0

    @property
    def folder(self) -> str:
        return f"{self.box.folder}/{FOLDER}"

    async def answers(
        self,
        inputs: Sequence[bytes],
        *,
        seconds: float,
        stops: bool,
        stall: float = STALL_SECONDS,
        traces: bool = False,
    ) -> list[Answer]:
        """The answers to the first inputs, from one process.

        There are fewer than the inputs if the time is up, or if the last ended the process, as
        one that breaks a property does with `stops`. This raises ProbeBroken.
        """
        await self.lay({"inputs": hex_lines(inputs)})
        ticks = {"stall": math.ceil(stall / _TICK), "limit": math.ceil(seconds / _TICK)}
        lines = [
            *["export INDICT_PROBE_STOP=1"] * stops,
            *[f'export {MARKS_VARIABLE}="$INDICT_PROBE.marks"'] * traces,
            _WATCH.format(tick=_TICK, **ticks),
        ]
        tests = await self.run("\n".join(lines), 2 * (seconds + stall))
        written = await self.read("answers", 40_000_000)
        failed = next((test for test in tests if test["outcome"] != "passed"), None)
        if not written:
            if failed and failed["outcome"] == "unavailable":
                raise SandboxUnavailable(failed["detail"])
            why = failed["detail"] if failed else "Its file ended before the probe was called."
            raise ProbeBroken(f"The probe does not build or load.\n{why}")
        answers = self._parsed(written)[: len(inputs)]
        self.busy_seconds = _TICK * len(await self.read("ticks") or b"")
        if stops and answers and answers[-1].kind == "fails":
            ending = _ending(failed)
            if ending.kind not in HARMS:
                raise ProbeBroken(
                    f'On the input "{shown(inputs[len(answers) - 1])[:80]}", the probe only '
                    "disputes how the code refused. Assert on harm, and let any exception "
                    f"pass.\n{ending.text}"
                )
            return [*answers[:-1], ending]
        stopped = await self.read("stopped")
        if len(answers) == len(inputs) or stopped == b"late":
            return answers
        if stopped:
            return [*answers, Answer("hangs", f"It was still running after {stall:g} s.")]
        return [*answers, _ending(failed)]

    async def all_answers(
        self, inputs: Sequence[bytes], *, seconds: float, traces: bool = False
    ) -> list[Answer]:
        """As `answers`, but going on after a failure, in a new process if need be."""
        # A failure may spoil the process, as a polluted prototype does. The first inputs, run
        # again at the end, tell. Each failure then gets to end its process.
        answers = await self.answers(
            [*inputs, *inputs[:3]], seconds=seconds, stops=False, traces=traces
        )
        pairs = zip(answers, answers[len(inputs) :], strict=False)
        if stops := any(first.kind != "fails" and last.kind == "fails" for first, last in pairs):
            answers = answers[: [answer.kind for answer in answers].index("fails") + 1]
        deadline = time.monotonic() + seconds
        while len(answers) < len(inputs) and (left := deadline - time.monotonic()) > 0:
            rest = inputs[len(answers) :]
            answers += await self.answers(rest, seconds=left, stops=stops, traces=traces)
        return answers[: len(inputs)]

    async def marks(self) -> bytes:
        return await self.box.read(f"{FOLDER}.marks", MARKS_LIMIT) or b""

    async def run(self, prelude: str, seconds: float) -> list[TestResult]:
        """Run the harness as it stands."""
        exports = f'export INDICT_PROBE="{self.folder}" TMPDIR="{self.folder}/tmp"'
        return await self.launch(f"{exports}\n{prelude}", self.start_seconds + seconds)

    async def lay(self, files: Mapping[str, bytes]) -> None:
        """Empty the probe's folder, and put `files` in it, which may lie in `corpus/`."""
        commands: list[list[str]] = [[]]
        size = 0
        for name, data in files.items():
            text = data.decode("latin-1")
            step = _PIECE_BYTES // 5 if text.translate(_ESCAPES) != text else _PIECE_BYTES
            for start in range(0, len(text) or 1, step):
                piece = text[start : start + step].translate(_ESCAPES)
                if (size := size + len(piece) + 100) > _COMMAND_BYTES:
                    commands.append([])
                    size = len(piece)
                commands[-1] += [name, piece]
        await self._empty()
        for pieces in commands:
            if (done := await self._shell(_APPEND, *pieces)).exit_code != 0:
                why = done.stderr.strip()[:200] or f"it passed its {done.stopped_by} limit"
                raise SandboxUnavailable(f"The sandbox took no more inputs ({why}).")

    async def _empty(self) -> None:
        # A probe's temporary files may have passed the cap, which then stops their removal too.
        for _ in range(20):
            if not (await self._shell('rm -rf "$1"; mkdir -p "$1/tmp" "$1/corpus"')).stopped_by:
                return

    async def _shell(self, script: str, *arguments: str) -> Completed:
        argv = ["/bin/sh", "-c", script, "sh", self.folder, *arguments]
        return await self.box.run(Command(argv, 60))

    async def read(self, name: str, limit: int = 100_000) -> bytes | None:
        return await self.box.read(f"{FOLDER}/{name}", limit)

    def _parsed(self, written: bytes) -> list[Answer]:
        known: dict[bytes, Answer] = {}
        # The last line may have been cut off.
        lines = written.split(b"\n")[1:-1]
        for line in set(lines):
            if found := _LINE.fullmatch(line):
                text = bytes.fromhex(found[2].decode()).decode(errors="backslashreplace")
                if "/" in text:
                    text = relative(text, self.box.folder)
                text = _short(_ADDRESS.sub("...", text))
                known[line] = Answer(_KINDS[found[1].decode()], text)
        return [known[line] for line in lines if line in known]


def hex_lines(inputs: Sequence[bytes]) -> bytes:
    return "".join(f"{data.hex()}\n" for data in inputs).encode()


def _short(text: str) -> str:
    """`text` in one printable line. Two long texts that differ anywhere still differ."""
    if len(text) > ANSWER_LIMIT:
        rest = f"{len(text):,} characters, checksum {zlib.crc32(text.encode()):08x}"
        text = f"{text[: ANSWER_LIMIT - 50]}... ({rest})"
    return text if text.isprintable() else shown(text.encode())


def _ending(test: TestResult | None) -> Answer:
    """The answer to the input during which the harness's test ended."""
    if test is None:
        return Answer("ends", "It ended the process.")
    kinds: dict[str | None, Kind] = {"assertion": "fails", "crash": "crashes", "cap": "crashes"}
    return Answer(kinds.get(test.get("cause"), "ends"), _OURS.sub("", test["detail"]))

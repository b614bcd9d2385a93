"""Running a check on a traced copy of a draft, to see which functions it runs."""

import asyncio
from collections.abc import Collection, Sequence
from functools import cached_property

from indict.nodes.trials.goals import Located, located
from indict.nodes.trials.protocol import Subject, Trials
from indict.schema.evidence import TestResult
from indict.schema.probe import Probe
from indict.schema.result import Check, Draft
from indict.tools.instrument import Visit, read_marks, traced
from indict.tools.probes import replay


class Tracer:
    def __init__(self, subject: Subject, draft: Draft, trials: Trials) -> None:
        self._subject, self._draft, self._trials = subject, draft, trials

    @cached_property
    def functions(self) -> list[Located]:
        return [one for one in located(self._subject) if one.function.is_traceable]

    async def run(
        self, check: Check | None, without: Collection[str] = ()
    ) -> tuple[list[TestResult], dict[str, Visit]]:
        """The results of a check, or with None of the user's tests, and the functions it ran."""
        files = await asyncio.to_thread(lambda: self._files)
        tests, marks = await self._trials.trace(self._draft, check, files, without)
        return tests, {
            self.functions[number].key: visit
            for number, visit in read_marks(marks).items()
            if number < len(self.functions)
        }

    async def is_missed_by(self, probe: Probe, inputs: Sequence[bytes]) -> bool:
        """Whether the probe is seen to answer on `inputs` without entering any of the functions."""
        if not (files := await asyncio.to_thread(lambda: self._files)):
            return False
        target = await self._trials.probe_target(self._draft, probe, files)
        replayed = await replay(target, probe["code"], inputs)
        has_run = any(answer is not None for answer in replayed.answers)
        return has_run and not read_marks(replayed.marks)

    @cached_property
    def _files(self) -> dict[str, str]:
        marks: dict[str, dict[str, int]] = {}
        for number, one in enumerate(self.functions):
            marks.setdefault(one.file.path, {})[one.function.name] = number
        return {
            file.path: traced(file.grammar, file.new, marks[file.path])
            for file in self._subject.files
            if file.grammar and file.new and file.path in marks
        }

"""The tools that write, repair and scan. Their docstrings are what a calling agent reads."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from indict.fixing import SourceFile, gather_project
from indict.fixing.whole_project import project_source
from indict.mcp_server.paths import confined
from indict.mcp_server.replies import Fixed, Generated, summary
from indict.mcp_server.running import run_graph
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.workspaces import ProjectSource, Workspaces
from indict.schema.errors import InputError
from indict.schema.languages import LANGUAGES, language_of_path, solution_name
from indict.schema.text import MAX_INPUT_BYTES, decode
from indict.tools.files import read_text
from indict.tools.sandbox import Project, Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.scan import ScanReport, scan_paths, scan_text

_UNDER_ROOT = "under the server's working directory"
_SNIPPET = "<code>"

Code = Annotated[str | None, Field(description="The source text. Give this or path.")]
Language = Annotated[str | None, Field(description=f"One of {', '.join(LANGUAGES)}.")]
Tests = Annotated[
    str | None,
    Field(
        description="The text of a test file that the code must pass. Python: pytest functions "
        "or plain asserts that import from `solution`. There is no network in the sandbox."
    ),
]
ProjectFolder = Annotated[
    str | None, Field(description=f"A project's folder {_UNDER_ROOT}; . for that directory.")
]
TestCommand = Annotated[
    str | None,
    Field(description="For a project: the shell command that runs its tests. Default: detected."),
]


@dataclass(frozen=True)
class Tools:
    """What the server was started with. No argument of a tool can change it."""

    services: Services
    sandbox_config: SandboxConfig
    settings: Mapping[str, Any]
    language: str | None = None
    system: str | None = None

    async def generate(
        self,
        context: Context,
        task: Annotated[str, Field(description="What to write, with the names and signatures.")],
        language: Language = None,
        tests: Tests = None,
        project: ProjectFolder = None,
        test_command: TestCommand = None,
    ) -> Generated:
        """Write one source file for a task, have a safety critic and a helpfulness critic review
        it, and test it in a sandbox. Returns the best draft with its status and the reasons.

        Use it for code that handles untrusted input, or that must be shown to work. It sees none
        of your project unless you give project. Then it changes any number of files there, runs the
        project's own tests, and returns a diff for you to apply; it never writes a file. It makes
        five or more model calls, and can take minutes.
        """
        given = {"task": task, "language": language or self.language, "tests": tests}
        given["test_command"] = test_command
        source = None
        if project:
            source, _ = await asyncio.to_thread(project_source, confined(project), is_fixing=False)
        return await self._solve(given, context, source)

    async def fix(
        self,
        context: Context,
        code: Code = None,
        path: Annotated[
            str | None, Field(description=f"A source file, or a project's folder, {_UNDER_ROOT}.")
        ] = None,
        task: Annotated[
            str | None, Field(description="What to fix. Default: security flaws and bugs.")
        ] = None,
        language: Language = None,
        tests: Tests = None,
        tests_path: Annotated[
            str | None,
            Field(description=f"A test file or folder {_UNDER_ROOT}, in place of tests."),
        ] = None,
        include: Annotated[
            list[str] | None,
            Field(description="With path: project files or folders that it or its tests import."),
        ] = None,
        project: ProjectFolder = None,
        test_command: TestCommand = None,
    ) -> Fixed:
        """Review an existing source file or a whole project, repair its security flaws and bugs,
        and test the repair in a sandbox. Returns the status, the reasons and a unified diff, and
        for a single file its whole new code. Sound code comes back unchanged. A folder, or a file
        with project, is judged by the project's own tests.

        It never writes a file: apply the diff yourself, and read the reasons first unless the
        status is verified. It makes four or more model calls, and can take minutes.
        """
        _need_one(code, path)
        if tests and tests_path:
            raise InputError("tests and tests_path are both given. Choose one.")
        if include and not path:
            raise InputError("include goes with path, which places the code in the project.")
        tests_file = confined(tests_path) if tests_path else None
        included = [confined(name) for name in include or []]
        place = confined(path) if path else None
        has_folder = any(named.is_dir() for named in (place, tests_file) if named)
        if project or test_command or has_folder:
            if place is None:
                raise InputError("A project goes with path, not with code.")
            file = None if place.is_dir() else place
            root = confined(project or ".") if file else place
            folder, outside = await asyncio.to_thread(
                project_source, root, is_fixing=True, file=file, lent=included, tests=tests_file
            )
            given = {"task": task, "tests": tests or outside, "test_command": test_command}
            reply = await self._solve(given, context, folder)
            # The diff says it all, and an agent pays for what it reads.
            return Fixed(**dict(reply) | {"code": None}, changed=bool(reply.diff))
        if tests_file:
            tests = (await asyncio.to_thread(read_text, tests_file)).text
            if not tests.strip():
                raise InputError(f"{tests_file} is empty.")
        around = None
        if path:
            source = await asyncio.to_thread(SourceFile.read, confined(path))
            language = language or language_of_path(source.path) or self.language
            if language is None:
                raise InputError(f"The name {path} does not tell its language. Give language.")
            around = await asyncio.to_thread(
                gather_project, source.path, included, tests_file, tests or ""
            )
        else:
            source = _unsaved(code or "")

        given = {"task": task, "code": source.decoded.text, "tests": tests}
        reply = await self._solve(given | {"language": language or self.language}, context, around)
        name = source.path.as_posix() if path else solution_name(reply.language)
        diff = _diff(source, reply.code, name) if reply.code else ""
        change = {"diff": diff, "files": [name] if diff else []}
        return Fixed(**dict(reply) | change, changed=bool(diff))

    async def scan(
        self,
        code: Code = None,
        path: Annotated[
            str | None, Field(description=f"A file or folder {_UNDER_ROOT}; . for all of it.")
        ] = None,
        language: Annotated[
            str | None, Field(description=f"Needed with code. One of {', '.join(LANGUAGES)}.")
        ] = None,
    ) -> ScanReport:
        """Find security weaknesses in source code with static rules. Returns each finding's line,
        CWE, severity and remedy, and which files were scanned or skipped.

        It is fast and free: no model is called and nothing is run. No findings means that no rule
        matched, not that the code is safe, and a skipped file was not checked at all.
        """
        _need_one(code, path)
        if path:
            report = await asyncio.to_thread(scan_paths, [confined(path)])
            if not report["scanned"]:
                skips = [f"{skip['path']}: {skip['reason']}" for skip in report["skipped"][:3]]
                raise InputError(f"Nothing was scanned ({'; '.join(skips) or 'no files'}).")
            return report
        if not (language := language or self.language):
            raise InputError(f"Give the code's language: one of {', '.join(LANGUAGES)}.")
        text = _unsaved(code or "").decoded.text
        return await asyncio.to_thread(scan_text, _SNIPPET, text, language)

    async def _solve(
        self,
        given: Mapping[str, Any],
        context: Context,
        project: Project | ProjectSource | None = None,
    ) -> Generated:
        services = self.services
        if isinstance(project, ProjectSource):
            services = replace(services, workspaces=Workspaces(project))
        elif project:
            sandbox = Sandbox(self.sandbox_config, project)
            services = replace(services, sandbox=sandbox, fixed_file=project.draft_path)
        given = {**given, "system": self.system}
        result = await run_graph(given, services, self.settings, context)
        if isinstance(project, Project) and project.left_out:
            result["reasons"].append(
                f"Left out, for holding secrets: {', '.join(project.left_out)}."
            )
        return summary(result)


def _need_one(code: str | None, path: str | None) -> None:
    if code and path:
        raise InputError("code and path are both given. Choose one.")
    if not (path or (code or "").strip()):
        raise InputError("Give code, or a path.")


def _unsaved(code: str) -> SourceFile:
    data = code.encode(errors="replace")
    if len(data) > MAX_INPUT_BYTES:
        raise InputError(f"The code is larger than the limit of {MAX_INPUT_BYTES // 1000} KB.")
    return SourceFile(Path(_SNIPPET), data, decode(data, "The code"))


def _diff(source: SourceFile, code: str, name: str) -> str:
    # JSON carries text, so a file in another encoding is compared as its text.
    if source.decoded.encoding != "utf-8":
        source = _unsaved(source.decoded.text)
    return source.diff(source.encode(code), name).decode(errors="replace")

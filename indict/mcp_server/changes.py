"""The tools that judge a change. Their docstrings are what a calling agent reads."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, cast

from mcp.server.mcpserver import Context
from pydantic import Field

from indict.changes.opening import Target
from indict.changes.reviewing import Reviewer, Wishes
from indict.changes.verifying import verify_change, verifying_plan
from indict.mcp_server.paths import confined
from indict.mcp_server.running import with_progress
from indict.nodes.runtime.services import Services
from indict.schema.change import Review, Verification
from indict.schema.evidence import Severity
from indict.schema.settings import make_plan

Folder = Annotated[
    str, Field(description="The project's folder, under the server's working directory.")
]
Base = Annotated[
    str | None,
    Field(
        description="The commit that the change starts from; HEAD for uncommitted work alone. "
        "Default: the merge base with the default branch."
    ),
]
TestCommand = Annotated[
    str | None, Field(description="The shell command that runs its tests. Default: detected.")
]


@dataclass(frozen=True)
class ChangeTools:
    services: Services
    settings: Mapping[str, Any]

    async def verify(
        self,
        context: Context,
        project: Folder = ".",
        base: Base = None,
        test_command: TestCommand = None,
        allow_changed_tests: Annotated[
            bool, Field(description="Only if the user has agreed that old tests may change.")
        ] = False,
        probes: Annotated[
            dict[str, str] | None,
            Field(description="Probes to fuzz, such as `def probe(data: bytes)`, by file name."),
        ] = None,
    ) -> Verification:
        """Have your own patch proved. It runs the project's tests in a sandbox on the base and on
        the working tree, and your new tests on the base. Returns the status, the tests that prove
        the change, regressions, tests that were weakened, changed functions that no test ran, and
        new scanner findings.

        No model is called and no file is written. It takes a few times as long as the tests do.
        """
        target = replace(await _target(project, base, test_command), probes=probes or {})
        plan = verifying_plan(self.settings.get("test_timeout"), self.settings.get("fuzz_seconds"))
        return await with_progress(
            lambda listener: verify_change(
                target, plan, self.services, listener, allow_changed_tests=allow_changed_tests
            ),
            context,
        )

    async def review(
        self,
        context: Context,
        project: Folder = ".",
        base: Base = None,
        test_command: TestCommand = None,
        fail_on: Annotated[
            Severity, Field(description="The least severity that blocks.")
        ] = "medium",
        strict: Annotated[bool, Field(description="Let suspected flaws block too.")] = False,
        fix: Annotated[bool, Field(description="Also return a diff that repairs them.")] = False,
        whole: Annotated[bool, Field(description="Review all the project, not a change.")] = False,
        findings: Annotated[
            str | None, Field(description="Another scanner's SARIF file, to try its findings.")
        ] = None,
    ) -> Review:
        """Have two critics review the change in the working tree, and prove each flaw with a test
        that runs in a sandbox. The status is clean, flawed or incomplete; incomplete does not mean
        clean. Each flaw is proven, suspected or not_reproduced, and comes with its check.

        It never writes a file. It makes four or more model calls, and can take minutes.
        """
        sarif = confined(findings) if findings else None
        wishes = Wishes(fail_on=fail_on, strict=strict, whole=whole, findings=sarif, fix=fix)
        target = await _target(project, base, test_command)
        reviewer = Reviewer(
            target, wishes, make_plan(self.settings, {}, browses=True), self.services
        )
        await reviewer.prepare()
        await with_progress(reviewer.run, context)
        # An agent pays for every token that it reads.
        return cast(Review, {**reviewer.report(), "conversations": []})


async def _target(project: str, base: str | None, test_command: str | None) -> Target:
    return await asyncio.to_thread(lambda: Target.of(confined(project), base, test_command, []))

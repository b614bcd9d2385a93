"""What a probe's run comes to, in the words of every report."""

from indict.report.saved import ProbeRun
from indict.schema.text import counted

DIFFERENCES_MEANING = (
    "For these inputs a probe returns something else after the change. That is evidence and no "
    "fault: a fix has to differ on hostile input. Check that no ordinary input is among them."
)


def probe_outcome(run: ProbeRun) -> str:
    """The outcome, the engine and the number of inputs. Finding nothing never reads as safe."""
    inputs, engine = counted(run.inputs, "input"), run.engine or "an unnamed engine"
    if run.outcome == "clean":
        return f"No failure in {inputs} from {engine}. That does not show that there is none."
    if run.outcome == "failed":
        return f"It failed, in {inputs} from {engine}."
    cause = {"broken": "The probe is broken", "unavailable": "The probe could not run"}
    tried = f"It had {inputs} from {engine}." if run.engine else "No engine ran."
    return f"{cause.get(run.outcome, f'It ended as {run.outcome}')}, so it shows nothing. {tried}"

"""The `indict` command: its subcommands, and the one place where errors become a line."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import typer

from indict.cli.batch import batch
from indict.cli.changes import review, verify
from indict.cli.doctor import doctor
from indict.cli.dotenv_file import load_dotenv
from indict.cli.evaluate import evaluate
from indict.cli.exec import exec_file
from indict.cli.fix import fix
from indict.cli.mcp import mcp
from indict.cli.report import report
from indict.cli.run import run
from indict.cli.scan import scan
from indict.cli.standard_output import ReaderLeft, checked_stdout
from indict.schema.errors import InputError, ServiceError
from indict.schema.text import printable

_ERROR = 2
# As a shell reports SIGPIPE.
_BROKEN_PIPE = 141

app = typer.Typer(
    help="Code from a language model, debated by two critics and tested in a sandbox.",
    epilog="Exit codes: 0 verified, 1 needs_review, 2 error, 3 unverified, 4 refused.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run)
app.command()(fix)
app.command()(verify)
app.command()(review)
app.command("exec")(exec_file)
app.command()(scan)
app.command()(batch)
app.command("eval")(evaluate)
app.command()(report)
app.command()(mcp)
app.command()(doctor)


def main() -> None:
    # Importing the libraries makes many objects and no garbage, so collecting is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # After each system call, the thread that starts a box waits this long for one that reads code.
    sys.setswitchinterval(0.0002)
    # Being told to stop is handled like Ctrl-C, so that sandboxes are torn down.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    arguments = sys.argv[1:] or ["--help"]
    try:
        if "--help" not in arguments:
            for warning in load_dotenv(Path(".env"), os.environ, arguments):
                print(f"warning: {warning}", file=sys.stderr)
        with checked_stdout():
            code = app(arguments, prog_name="indict", standalone_mode=False)
    except ReaderLeft:
        code = _BROKEN_PIPE
    except typer.TyperException as error:
        code = _fail(f"{error.format_message()} See --help.")
    except (InputError, ServiceError) as error:
        code = _fail(str(error))
    except (KeyboardInterrupt, typer.Abort):
        code = 128 + signal.SIGINT
    except Exception:
        # Python's own exit code, 1, would read as needs_review.
        sys.excepthook(*sys.exc_info())
        code = _ERROR
    sys.exit(code)


def _fail(message: str) -> int:
    # Standard error may be on the same full disk, and the exit code must still say "error".
    with suppress(OSError):
        print(f"error: {printable(' '.join(message.split()))}", file=sys.stderr)
    return _ERROR

"""Runs PostgreSQL, Redis and several Aegra workers on this machine, until it is stopped.

    INDICT_SERVER_TOKENS=NAME:TOKEN ./dev python deploy/cluster.py --workers 2

Once all are up, it prints one line of JSON: the server's URL and the workers' process ids.
"""

import argparse
import ctypes
import fcntl
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from glob import glob
from pathlib import Path
from typing import Any

from indict.schema.environment import read_environment
from indict.schema.errors import InputError, ServiceError
from indict.server.callers import read_callers
from indict.server.quota import read_bound

ROOT = Path(__file__).resolve().parent.parent
# Left alone, the resolver may pick a release of the second that no longer imports.
AEGRA = ("aegra-api>=0.11,<0.12", "opentelemetry-instrumentation>=0.50b0")
START_SECONDS = 180
# A worker takes 30 s to hand its unfinished runs back to the queue.
STOP_SECONDS = 45
PR_SET_PDEATHSIG = 1

Process = subprocess.Popen[bytes]


def say(text: str) -> None:
    print(f"cluster: {text}", file=sys.stderr, flush=True)


def program(name: str) -> str:
    # Debian keeps PostgreSQL's server programs off PATH.
    folders = [os.environ["PATH"], *sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise ServiceError(f"{name} is missing. On Debian: apt-get install postgresql redis-server")


def newer_python() -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    candidates = [sys.executable, "python3.12", "python3.13", "python3"]
    candidates += sorted(glob(f"{pyenv}/versions/3.1[23].*/bin/python"))
    candidates += glob(os.path.expanduser("~/.local/share/uv/python/cpython-3.1[23].*/bin/python"))
    for python in filter(shutil.which, candidates):
        probe = [python, "-c", "import sys; assert sys.version_info >= (3, 12)"]
        if subprocess.run(probe, capture_output=True).returncode == 0:
            return python
    raise ServiceError("Aegra needs Python 3.12 or later. Install it: uv python install 3.12")


def install_aegra() -> Path:
    """The Python of an environment with Aegra and this checkout, which is made once."""
    home = ROOT / ".venv" / "aegra"
    python, stamp = home / "bin" / "python", home / ".stamp"
    wanted = f"{AEGRA}\n{ROOT}\n{(ROOT / 'pyproject.toml').read_text()}"
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python
    say(f"installing Aegra in {home}; this happens once")
    packages = ["--quiet", *AEGRA, "--editable", f"{ROOT}[anthropic,local]"]
    steps: list[list[str | Path]] = (
        [] if python.exists() else [[newer_python(), "-m", "venv", home]]
    )
    if shutil.which("uv"):
        steps.append(["uv", "pip", "install", "--python", python, *packages])
    else:
        steps.append([python, "-m", "pip", "install", *packages])
    if any(subprocess.run(step, stdout=sys.stderr).returncode for step in steps):
        raise ServiceError("Aegra could not be installed; the cause is above.")
    stamp.write_text(wanted)
    return python


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    log: Path, command: Sequence[str | Path], stop: signal.Signals, **options: Any
) -> Iterator[Process]:
    """A process that gets the signal `stop` on the way out, and also if this script is killed."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            # Ctrl-C must not reach the databases before the workers have stopped.
            start_new_session=True,
            preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(stop)),
            **options,
        )
    try:
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def wait_for(process: Process, log: Path, sign: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while sign not in (text := log.read_text(errors="replace")):
        if process.poll() is not None or time.monotonic() > deadline:
            last = text.strip().rpartition("\n")[2]
            raise ServiceError(f"{log.stem} did not start: {last} (see {log})")
        time.sleep(0.1)


def start_postgres(stack: ExitStack, data: Path, password: Path, workers: int) -> str:
    folder, log, port = data / "postgres", data / "postgres.log", free_port()
    postgres = Path(program("postgres")).resolve()
    folder.mkdir(mode=0o700, exist_ok=True)
    options: dict[str, Any] = {"env": {"LC_ALL": "C"}}
    # PostgreSQL refuses to run as root.
    if os.geteuid() == 0:
        owner = pwd.getpwnam("postgres")
        os.chown(folder, owner.pw_uid, owner.pw_gid)
        os.chown(password, owner.pw_uid, owner.pw_gid)
        options |= {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
    if not (folder / "PG_VERSION").exists():
        command = [f"{postgres.parent}/initdb", f"--pgdata={folder}", "--encoding=UTF8"]
        command += ["--username=indict", "--auth=scram-sha-256", f"--pwfile={password}"]
        made = subprocess.run(command, cwd="/", capture_output=True, text=True, **options)
        if made.returncode:
            raise ServiceError(
                f"{' '.join(made.stderr.split())}. Name a --data folder that PostgreSQL can reach."
            )
    command = [str(postgres), "-D", str(folder), "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    # A worker's two pools hold up to 50 connections.
    command += ["-N", str(50 * workers + 10)]
    process = stack.enter_context(running(log, command, signal.SIGINT, **options))
    wait_for(process, log, "ready to accept connections")
    return f"postgresql://indict:{password.read_text()}@127.0.0.1:{port}/postgres"


def start_redis(stack: ExitStack, data: Path, password: Path) -> str:
    settings, log, port = data / "redis.conf", data / "redis.log", free_port()
    # Nothing is saved: Aegra refills the queue from PostgreSQL.
    settings.write_text(
        f'bind 127.0.0.1\nport {port}\nsave ""\nrequirepass {password.read_text()}\n'
    )
    command = [program("redis-server"), str(settings)]
    process = stack.enter_context(running(log, command, signal.SIGTERM, env={}))
    wait_for(process, log, "Ready to accept connections")
    return f"redis://:{password.read_text()}@127.0.0.1:{port}"


def start_worker(
    stack: ExitStack, log: Path, python: Path, listener: socket.socket, env: dict[str, str]
) -> Process:
    """Each worker also answers requests, on the socket that all share, so any of them may die."""
    command = [str(python), "-m", "uvicorn", "aegra_api.main:app", "--fd", str(listener.fileno())]
    command += ["--timeout-graceful-shutdown", "5"]
    process = stack.enter_context(
        running(log, command, signal.SIGTERM, env=env, pass_fds=[listener.fileno()])
    )
    wait_for(process, log, "the worker is ready")
    return process


def claim(stack: ExitStack, data: Path) -> Path:
    """Lock the data folder, and return the file with the databases' password."""
    if not data.exists():
        data.mkdir(parents=True)
        # PostgreSQL may run as another user, who has to pass through.
        data.chmod(0o711)
    os.umask(0o077)
    try:
        fcntl.flock(stack.enter_context((data / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"A cluster already runs in {data}. Name another --data.") from None
    if not (password := data / "password").exists():
        password.write_text(secrets.token_hex(32))
    return password


def serve(arguments: argparse.Namespace, stack: ExitStack) -> None:
    read_callers(os.environ)
    read_bound(os.environ)
    ceilings = read_environment({}, os.environ).ceilings
    data: Path = arguments.data.expanduser().resolve()
    password = claim(stack, data)
    listener = stack.enter_context(socket.create_server(("127.0.0.1", arguments.port)))
    python = install_aegra()
    defaults = {
        "LOG_LEVEL": "WARNING",
        # A run has to reach its own time budget first, since that still returns a draft.
        "BG_JOB_TIMEOUT_SECS": str(int(ceilings.time_budget) + 600),
    }
    fixed = {
        "AEGRA_CONFIG": str(ROOT / "deploy" / "aegra.json"),
        "DATABASE_URL": start_postgres(stack, data, password, arguments.workers),
        "REDIS_URL": start_redis(stack, data, password),
        "REDIS_BROKER_ENABLED": "true",
        "WORKER_COUNT": "1",
        "N_JOBS_PER_WORKER": str(arguments.jobs),
    }
    env = defaults | dict(os.environ) | fixed
    # One at a time, because the first creates the tables.
    workers = [
        start_worker(stack, data / f"worker-{number}.log", python, listener, env)
        for number in range(1, arguments.workers + 1)
    ]
    # All at once, so that no worker takes up the runs that another hands back.
    for worker in workers:
        stack.callback(worker.terminate)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(json.dumps({"url": url, "workers": [worker.pid for worker in workers]}), flush=True)
    say(f"serving at {url}, with logs in {data}; Ctrl-C stops it")
    while workers:
        time.sleep(0.2)
        for worker in [worker for worker in workers if worker.poll() is not None]:
            workers.remove(worker)
            say(f"worker {worker.pid} ended with code {worker.returncode}; {len(workers)} left")
    raise ServiceError(f"No worker is left. Their logs are in {data}.")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main() -> int:
    data = "/var/lib/indict-cluster" if os.geteuid() == 0 else "~/.local/state/indict/cluster"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workers", type=positive, default=2, help="worker processes (2)")
    parser.add_argument("--jobs", type=positive, default=8, help="runs at once in a worker (8)")
    parser.add_argument("--port", type=int, default=2024, help="on loopback (2024); 0 picks one")
    parser.add_argument("--data", type=Path, default=data, help=f"threads and logs ({data})")
    arguments = parser.parse_args()
    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            serve(arguments, stack)
    except KeyboardInterrupt:
        say("stopped")
    except (InputError, ServiceError, OSError) as error:
        say(str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())

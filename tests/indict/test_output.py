"""Where a command's product goes: a file that is replaced whole, or standard output."""

import errno
import os
import resource
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

from indict.tools import files
from indict.tools.files import write_whole

FIXTURE = Path(__file__).parents[1] / "fixtures" / "result-v1.json"


@contextmanager
def room_for(size):
    """Like a disk that fills up, the kernel takes a file's first bytes and refuses the rest."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_full_disk_keeps_the_old_file_and_the_new_product(tmp_path):
    (tmp_path / "page.html").write_text("An earlier page.")
    done = subprocess.run(
        [sys.executable, "-BP", "-m", "indict", "report", FIXTURE, "-o", "page.html"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "page.html cannot be written" in done.stderr and done.stdout.endswith("</html>\n")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"page.html": "An earlier page."}


def test_file_keeps_its_mode_and_the_link_to_it(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert link.is_symlink() and (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)


def test_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


def test_file_that_cannot_be_replaced_is_written_in_place_if_there_is_room(tmp_path, monkeypatch):
    def mounted(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(files, "_replace", mounted)
    (file := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(OSError, match="too large"), room_for(5):
        write_whole(file, b"far too long")
    assert file.read_bytes() == b"old"
    for data in b"longer", b"ab":
        write_whole(file, data)
        assert file.read_bytes() == data


@pytest.mark.parametrize(
    "arguments",
    [
        ("report", FIXTURE),
        ("report", FIXTURE, "-o", "/dev/full"),
        ("scan", "a.py", "--format", "json"),
        ("--help",),
    ],
)
def test_full_standard_output_gives_one_line(indict_here, tmp_path, arguments):
    (tmp_path / "a.py").write_text("x = 1\n")
    with open("/dev/full", "w") as full, redirect_stdout(full):
        done = indict_here(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr and "Standard output" in done.stderr


def test_reader_that_leaves_is_no_error_and_no_verdict(indict_here):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, redirect_stdout(pipe):
        done = indict_here("report", FIXTURE)
    assert (done.returncode, done.stderr) == (141, "")

"""Read-only installs, signals, folders that cannot be written, and what an image takes in."""

import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from svmea_core.errors import InputError
from svmea_core.study.storage.writing import check_destination, write_atomically

ROOT = Path(__file__).parents[1]
WITHOUT_A_CACHE = """
import importlib, pathlib, re, svmea_core
from svmea_core.compiling import compiled
root = pathlib.Path(svmea_core.__file__).parent
for path in root.rglob("*.py"):
    if re.search("numba|compiling", path.read_text(encoding="utf-8")):
        importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
print(compiled(lambda x: x + 1)(1))
"""
STUCK_HALFWAY = """
import pathlib, sys, time
from svmea_core.study.storage.writing import write_atomically
def rows():
    yield b"a patient's row"
    print("writing", flush=True)
    while True:
        time.sleep(0.05)
write_atomically(pathlib.Path(sys.argv[1]), rows())
"""
posix = pytest.mark.skipif(os.name != "posix", reason="Windows has other signals and permissions")


def test_every_kernel_loads_where_no_cache_can_be_written():
    # This locator finds a folder only for functions typed into IPython.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert (
        subprocess.check_output([sys.executable, "-c", WITHOUT_A_CACHE], env=nowhere).strip()
        == b"2"
    )


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_the_old_file_and_no_other(name, tmp_path):
    (path := tmp_path / "out.csv").write_text("earlier")
    number = getattr(signal, name)
    with subprocess.Popen(
        [sys.executable, "-c", STUCK_HALFWAY, path],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        assert process.wait(30) == -number
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@posix
def test_only_its_owner_may_read_a_written_file(tmp_path):
    write_atomically(tmp_path / "out.csv", [b"rows"])
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_folder_that_only_seems_writable_is_refused_at_the_first_try(tmp_path, monkeypatch):
    """As on Windows, where `os.access` does not see a folder's permissions."""
    tries = []

    def denied(*given, **_):
        tries.append(given)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", denied)
    with pytest.raises(InputError, match=r"Nothing can be written .*Access is denied"):
        check_destination(tmp_path / "s.svmea", "study", lambda path: True)
    assert len(tries) == 1


def test_an_image_takes_in_only_what_the_package_lists():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    listed = [pattern[1:] for pattern in project["tool"]["hatch"]["build"]["include"]]
    rules = [r for r in (ROOT / ".dockerignore").read_text().splitlines() if not r.startswith("#")]
    assert rules[0] == "*"
    assert rules[-len(listed) :] == [f"!{pattern}" for pattern in listed]
    assert not any("datasets" in rule for rule in rules[: -len(listed)])
    assert all((ROOT / name).is_file() for name in listed if name.startswith("datasets"))

"""Set svmea up in .venv and start it. Needs only Python 3.15 or later.

python run.py                    open the dashboard
python run.py test [PYTEST...]   run every check and test; with arguments, only pytest
python run.py ARGUMENTS...       the same as `svmea ARGUMENTS...`
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = TOOLS / ("python.exe" if os.name == "nt" else "python")
NGINX = VENV / "nginx"

CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("mypy",),
    ("lint-imports",),
    ("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"),
)
BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


# Annotations are quoted so that an older Python gets as far as the version check.
def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit(f"svmea needs Python 3.15 or later; this is {platform.python_version()}.")
    if arguments[:1] == ["test"]:
        return test(arguments[1:])
    install("requirements.txt")
    return subprocess.call([TOOLS / "svmea", *arguments])


def test(pytest_arguments: list[str]) -> int:
    install("requirements.txt", "requirements-test.txt")
    if not find_browser():
        install_browser()
    if not find_nginx():
        install_nginx()
    checks = [("pytest", *pytest_arguments)] if pytest_arguments else CHECKS
    failed = []
    for tool, *options in checks:
        name = " ".join([tool, *options])
        say(f"== {name}")
        if subprocess.call([TOOLS / tool, *options], cwd=ROOT):
            failed.append(name)
    say(f"Failed: {', '.join(failed)}" if failed else "Everything passed.")
    return 1 if failed else 0


def install(*requirements: str) -> None:
    """Install the pinned packages and svmea itself, unless .venv already has these very ones."""
    stamps = [stamp(name) for name in requirements]
    if PYTHON.exists() and all(path.exists() for path in stamps):
        return
    say("Installing into .venv. This happens once and takes a few minutes.")
    if not (PYTHON.exists() and shutil.which("pip", path=TOOLS)):
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    for old in VENV.glob("installed-*"):
        old.unlink()
    files = [f"--requirement={name}" for name in requirements]
    set_up(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *files, "--editable=.")
    for path in stamps:
        path.touch()


def stamp(requirements: str) -> Path:
    """The file that marks these requirements as installed for a checkout in this folder."""
    listed = (ROOT / requirements).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return VENV / f"installed-{hashlib.sha256(listed + bytes(ROOT)).hexdigest()[:16]}"


def find_browser() -> str | None:
    """The Chromium-based browser named by SVMEA_BROWSER, or else one that is installed."""
    return os.environ.get("SVMEA_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


def install_browser() -> None:
    """Debian's Chromium where that can be installed, otherwise Playwright's own."""
    root = sys.platform == "linux" and os.geteuid() == 0
    if root and platform.freedesktop_os_release()["ID"] == "debian":
        set_up("apt-get", "update")
        set_up("apt-get", "install", "--yes", "--no-install-recommends", "chromium")
    else:
        set_up(TOOLS / "playwright", "install", "chromium", *(["--with-deps"] if root else []))


def find_nginx() -> str | None:
    return shutil.which("nginx") or shutil.which("nginx", path=NGINX / "usr" / "sbin")


def install_nginx() -> None:
    """Unpack Debian's nginx into .venv. Installing the package would start a public web server."""
    if sys.platform != "linux" or platform.freedesktop_os_release()["ID"] != "debian":
        say("Install nginx to test the shared server. Without it, that test is skipped.")
        return
    if os.geteuid() == 0:
        set_up("apt-get", "update")
    NGINX.mkdir(exist_ok=True)
    set_up("apt-get", "download", "nginx", folder=NGINX)
    set_up("dpkg", "--extract", max(NGINX.glob("nginx_*.deb")), NGINX)


def set_up(*command: str | Path, folder: Path = ROOT) -> None:
    # Standard output is kept for the command itself, such as the CSV of `predict`.
    if subprocess.call(command, cwd=folder, stdout=sys.stderr):
        sys.exit("Set-up failed, for the reason shown above. Once that is fixed, run this again.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

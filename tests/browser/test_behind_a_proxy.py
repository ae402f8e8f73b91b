"""The shared server of docs/deployment.md, behind nginx with the configuration printed there."""

import io
import re
import runpy
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import Error, expect

import svmea_core as svmea

ROOT = Path(__file__).parents[2]
NAME = "svmea.localhost"  # not among the default names, and never anything but loopback
LOG_IN = {"username": "clinician", "password": "only for this test"}
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture(scope="module")
def upstream(serving):
    command = [sys.executable, "-c", "from svmea_core.cli.main import main; main()", "--no-browser"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", NAME)
        with serving(*command) as running:
            patch.undo()
            yield urlsplit(running.address).port


def configuration(folder, port, upstream):
    docs = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    server = re.search(r"```nginx\n(.*?)```", docs, re.DOTALL)[1]
    for documented, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "svmea.example.org": NAME,
        "/etc/ssl": folder,
        "/etc/nginx": folder,
        "127.0.0.1:8501": f"127.0.0.1:{upstream}",
    }.items():
        assert documented in server
        server = server.replace(documented, str(here))
    buffers = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in BUFFERS)
    return (
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/log warn;"
        f"events {{}} http {{ access_log off; {buffers} {server} }}"
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("nginx")


@pytest.fixture(scope="module")
def server(upstream, folder):
    nginx = runpy.run_path(str(ROOT / "run.py"))["find_nginx"]()
    if not nginx:
        pytest.skip("nginx is not installed")
    certificate = (
        f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout svmea.key -out svmea.crt"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    (folder / "svmea.htpasswd").write_text("{username}:{{PLAIN}}{password}\n".format(**LOG_IN))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(configuration(folder, port, upstream))
    with subprocess.Popen([nginx, "-c", folder / "nginx.conf"]) as proxy:
        try:
            while not (folder / "pid").exists():  # written once it listens
                assert proxy.poll() is None
                time.sleep(0.02)
            yield f"https://{NAME}:{port}"
        finally:
            proxy.kill()


def test_a_study_goes_up_and_comes_down_through_the_proxy(
    visit, folder, heart_file, heart_study, tmp_path
):
    tab = visit(http_credentials=LOG_IN, ignore_https_errors=True)
    cookie = next(each for each in tab.page.context.cookies() if each["name"] == "svmea_visitor")
    assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
    tab.upload("heart.svmea", heart_file.read_bytes(), shown="Heart disease")
    expect(tab.open("patient").sidebar).to_contain_text("Heart disease")  # outlasts a refresh

    # Both ways over nginx's default limit of 1 MB, and over its buffers.
    patients = heart_study.data.table.frame.assign(Note=[f"{n:x<8000}" for n in range(270)])
    tab.main.get_by_text("A file of patients").click()
    tab.send("new.csv", patients.to_csv(index=False).encode())
    scored = pd.read_csv(io.BytesIO(tab.download("Download as CSV").path().read_bytes()))
    assert scored["Note"].tolist() == patients["Note"].tolist()
    assert (
        scored["prediction"].tolist() == svmea.predict(heart_study, patients)["prediction"].tolist()
    )

    tab.download("Save the study", tab.sidebar).save_as(tmp_path / "saved.svmea")
    assert len(svmea.open_study(tmp_path / "saved.svmea").cohort) == 270
    assert "temporary file" not in (folder / "log").read_text()

    stranger = tab.page.context.browser.new_page(ignore_https_errors=True)
    answers = []
    stranger.on("response", lambda response: answers.append(response.status))
    with suppress(Error):  # Chromium may give up for want of a password
        stranger.goto(tab.address)
    assert answers == [401]
    stranger.close()

"""The study file: a versioned ZIP archive of data only. docs/study-file.md describes it."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from svmea_core.errors import InputError
from svmea_core.study.steps.plans import STEPS
from svmea_core.study.storage import writing
from svmea_core.study.storage.codec import Packer, Unpacker
from svmea_core.study.study import Result, Study

FORMAT = "svmea study"
VERSION = 1
MOST_BYTES = 2 * 1024**3  # unpacked
HEADER, CONTENT, BLOCK = "format.json", "study.json", "arrays.bin"


def study_bytes(study: Study) -> bytes:
    """The study with its current results. Out-of-date results are left out."""
    packer = Packer()
    current = {step.name: study.get(step) for step in STEPS}
    content = {
        "inputs": packer.pack(replace(study, results=())),
        "results": {name: packer.pack(value) for name, value in current.items() if value},
    }
    members = {
        HEADER: json.dumps({"format": FORMAT, "version": VERSION}).encode(),
        CONTENT: json.dumps(content).encode(),
        BLOCK: bytes(packer.block),
    }
    if sum(map(len, members.values())) > MOST_BYTES:
        raise InputError("This study is larger than the 2 GB that a study file may hold.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def read_study(file: IO[bytes], name: str) -> Study:
    version = _version(file)
    if version is None:
        raise InputError(f"{name} is not an svmea study, or it is cut short or damaged.")
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer svmea (format {version}; this one reads up to "
            f"{VERSION}). Upgrade svmea to open it."
        )
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{name} unpacks to more than the 2 GB that a study may hold.")
        try:
            return _unpack(json.loads(archive.read(CONTENT)), Unpacker(archive.read(BLOCK)))
        except Exception as error:  # any of the libraries that read it may fail
            raise InputError(f"{name} is damaged and cannot be opened.") from error


def open_study(path: str | Path) -> Study:
    with open(path, "rb") as file:
        return read_study(file, Path(path).name)


def check_destination(path: str | Path) -> None:
    writing.check_destination(Path(path), "study", lambda path: _version(path) is not None)


def save_study(study: Study, path: str | Path) -> None:
    check_destination(path)
    writing.write_atomically(Path(path), [study_bytes(study)])


def _version(file: Path | IO[bytes]) -> int | None:
    try:
        with zipfile.ZipFile(file) as archive, archive.open(HEADER) as member:
            header = json.loads(member.read(1000))
        return int(header["version"]) if header["format"] == FORMAT else None
    except Exception:  # whatever cannot show its header is no study
        return None


def _unpack(content: dict[str, Any], unpacker: Unpacker) -> Study:
    """Only current results are saved, so they are stamped afresh and stamps need no format."""
    study = unpacker.unpack(content["inputs"], Study)
    for step in STEPS:
        if step.name in content["results"]:
            value = unpacker.unpack(content["results"][step.name], step.result_type)
            study = study.with_results(Result(step.name, step.stamp(study), value))
    return study

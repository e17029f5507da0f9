"""Size-checked JSON input and atomic file replacement."""

from __future__ import annotations

import json
import os
import re
import shutil
import uuid
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from .messages import BridgeRiskError, tr
from .output_transaction import StagedOutput, stage_output

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
MAX_JSON_MB = 100
_STAGING_PREFIX = ".bridge_risk_"  # of a staging directory's name
_BLOCK_BYTES = 4096
_ARCHIVE_SUFFIXES = (".xlsx", ".ods", ".qgz", ".zip")
_TRAILERS = {".pdf": b"%%EOF", ".png": b"IEND\xaeB`\x82", ".kml": b"</kml>", ".qpt": b"</Layout>"}


def create_read_error(path: Path, error: OSError) -> BridgeRiskError:
    return BridgeRiskError(tr("Cannot read {path}: {reason}.", path=path, reason=error.strerror))


def create_size_error(path: Path, limit_mb: int) -> BridgeRiskError:
    return BridgeRiskError(
        tr("{path} is larger than the limit of {limit} MB.", path=path, limit=limit_mb)
    )


def check_file_size(path: Path, limit_mb: int) -> None:
    """Raise if `path` is unreadable or larger than `limit_mb` megabytes."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise create_read_error(path, error) from error
    if size > limit_mb * 10**6:
        raise create_size_error(path, limit_mb)


def read_json(path: Path) -> Any:
    """Parse the JSON file `path`. Raise if it is too large, malformed or has duplicate keys."""
    check_file_size(path, MAX_JSON_MB)
    try:
        return json.loads(
            path.read_bytes(), object_pairs_hook=partial(_reject_duplicate_keys, path)
        )
    except BridgeRiskError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        message = tr(
            "{path} is cut short, damaged or not a JSON file ({reason}). Choose another file, or "
            "copy it again.",
            path=path,
            reason=error,
        )
        raise BridgeRiskError(message) from error


def _reject_duplicate_keys(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict, raising on a duplicate key, which json would silently overwrite."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            message = tr("{path} has '{key}' twice in one place. Keep one.", path=path, key=key)
            raise BridgeRiskError(message)
    return dict(pairs)


def create_write_error(path: object, reason: object) -> BridgeRiskError:
    """Create the error for a failed write to `path`, omitting staging directories from its text."""
    message = tr(
        "Cannot write {path} ({reason}). Choose a folder that you can write to and that has "
        "room, and close the file in other programs.",
        path=path,
        reason=reason,
    )
    return BridgeRiskError(re.sub(rf"{re.escape(_STAGING_PREFIX)}\w+[/\\]new[/\\]", "", message))


@contextmanager
def translate_write_errors(path: object) -> Iterator[None]:
    """Convert an OSError in the block to a BridgeRiskError that names `path`."""
    try:
        yield
    except OSError as error:
        raise create_write_error(path, error.strerror or error) from error


def check_writable(path: Path) -> None:
    """Raise if `path` is write-protected, even for an administrator who could override that."""
    if os.path.exists(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise create_write_error(path, tr("it is read-only"))


class StagedFile(StagedOutput):
    """A staged file with its sidecar files, or a staged directory. Write it at `path`."""

    def __init__(self, target: Path) -> None:
        self.target = target.resolve() if os.path.islink(target) else target
        self.obsolete_files: list[Path] = []  # deleted on commit even without a replacement
        # Not mkdtemp: on Windows, a moved file would keep that directory's private ACL.
        self._staging_directory = self.target.absolute().with_name(
            _STAGING_PREFIX + uuid.uuid4().hex[:8]
        )
        self.path = self._staging_directory / "new" / self.target.name
        self._moves: list[tuple[Path, Path]] = []
        with translate_write_errors(target):
            self._staging_directory.mkdir()
            self.path.parent.mkdir()

    def verify_integrity(self) -> None:
        """Raise if a staged file is truncated. Several libraries report success on a full disk."""
        with translate_write_errors(self.target):
            for file in filter(Path.is_file, self.path.parent.rglob("*")):
                _check_appendable(file)
                if not _has_trailer(file):
                    raise create_write_error(self.target, tr("it was cut short"))

    def list_replaced_files(self) -> list[Path]:
        """Return the existing files that `commit` would replace or delete."""
        existing_paths = {*self.obsolete_files, *(target for _, target in self._list_moves())}
        return sorted(filter(os.path.lexists, existing_paths))

    def _list_moves(self) -> list[tuple[Path, Path]]:
        with translate_write_errors(self.target):
            return list(self._iter_moves(self.path.parent, self.target.parent))

    def commit(self) -> None:
        moves = self._list_moves()
        for staged_path, target in moves:
            _copy_permissions(target, staged_path)
        for index, file in enumerate(self.list_replaced_files()):
            with translate_write_errors(file):
                check_writable(file)
                self._move_file(file, self._staging_directory / f"old {index} {file.name}"[:100])
        for staged_path, target in moves:
            with translate_write_errors(target):
                self._move_file(staged_path, target)

    def _iter_moves(self, staged_directory: Path, directory: Path) -> Iterator[tuple[Path, Path]]:
        """Yield each staged path and its target. An existing `directory` keeps its other files."""
        for staged_path in sorted(staged_directory.iterdir()):
            target_path = directory / staged_path.name
            are_directories = staged_path.is_dir() and target_path.is_dir()
            are_files = staged_path.is_file() and target_path.is_file()
            if are_directories and target_path not in self.obsolete_files:
                yield from self._iter_moves(staged_path, target_path)
            elif are_directories or are_files or not target_path.exists():
                yield staged_path, target_path
            else:
                reason = tr("a folder and a file would have the same name")
                raise create_write_error(target_path, reason)

    def _move_file(self, source: Path, target: Path) -> None:
        source.replace(target)
        self._moves.append((source, target))

    def rollback(self) -> None:
        while self._moves:
            source, target = self._moves.pop()
            try:
                target.replace(source)
            except OSError as error:
                message = tr(
                    "The run failed, and {path} could not be put back as it was ({reason}). Its "
                    "earlier files are in {folder}.",
                    path=self.target,
                    reason=error.strerror,
                    folder=self._staging_directory,
                )
                raise BridgeRiskError(message) from error

    def cleanup(self) -> None:
        shutil.rmtree(self._staging_directory, ignore_errors=True)


def _check_appendable(file: Path) -> None:
    """Raise OSError if `file` cannot grow, which indicates a full disk or an exceeded quota."""
    with file.open("ab") as stream:
        size = stream.tell()
        stream.write(bytes(_BLOCK_BYTES))
        stream.flush()
        stream.truncate(size)
        os.fsync(stream.fileno())  # a network drive may defer the error until fsync


def _has_trailer(file: Path) -> bool:
    """Return whether `file` ends with its format's trailer. Detects a transient full disk."""
    suffix = file.suffix.lower()
    if suffix in _ARCHIVE_SUFFIXES:
        return zipfile.is_zipfile(file)
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _BLOCK_BYTES))
        return stream.read().rstrip().endswith(_TRAILERS.get(suffix, b""))


def _copy_permissions(existing_path: Path, staged_path: Path) -> None:
    # chown fails without an existing file, without root, and on Windows.
    with suppress(OSError, AttributeError):
        os.chown(staged_path, -1, existing_path.stat().st_gid)
        os.chown(staged_path, existing_path.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(existing_path, staged_path)


@contextmanager
def stage_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a staging path for a file or directory that replaces `path` after verification.

    Sidecar files are moved with it. Inside a transaction, the commit is deferred to its end.
    """
    staged_file = StagedFile(Path(path))
    is_nested = any(directory.name.startswith(_STAGING_PREFIX) for directory in Path(path).parents)
    with stage_output(staged_file, commit_immediately=is_nested), translate_write_errors(path):
        yield staged_file.path
        staged_file.verify_integrity()

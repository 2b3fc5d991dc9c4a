"""The address that takes files in. Those that were chosen together are handed on together."""

import hashlib
import shutil
import uuid
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from beepy import InputError
from beepy.io.output import safe_name
from beepy.language import _
from beepy.serving.gate import UPLOAD_PATH
from dashboard.shell.visitors import workspace

MOST_AT_ONCE = 20_000


@dataclass(frozen=True)
class Upload:
    """A file on the server's disk, under its own name, with the SHA-256 of its content.

    ``folder`` is where it lay inside a folder that was uploaded whole.
    """

    name: str
    path: Path
    digest: str
    folder: str = ""


@dataclass
class _Batch:
    size: int
    files: dict[int, Upload | Exception] = field(default_factory=dict)
    taken: bool = False
    aside: bool = False


def arrived(zone: str, *, aside: bool = False) -> list[Upload | Exception]:
    """Return, once, each file of the batches that are complete, or why it was not stored."""
    found = []
    for batch in list(_batches(zone).values()):
        if len(batch.files) == batch.size and not batch.taken and batch.aside == aside:
            batch.taken = True
            found += [batch.files[index] for index in range(batch.size)]
    return found


def is_arriving(zone: str) -> bool:
    """Say whether files are on their way, or wait for the drop zone to be drawn."""
    return not all(batch.taken or batch.aside for batch in list(_batches(zone).values()))


def set_aside(zone: str) -> None:
    """See that those files arrive only ``aside``."""
    for batch in list(_batches(zone).values()):
        batch.aside = True


def _batches(zone: str) -> dict[str, _Batch]:
    return workspace().state.setdefault(f"arrivals {zone}", {})


async def _receive(request: Request) -> Response:
    """Store one file of a batch, and answer with the next that is missing. A repeat is harmless."""
    asked = request.query_params
    try:
        zone, name, index, size = asked["zone"], asked["name"], int(asked["at"]), int(asked["of"])
        batch = _batches(zone).setdefault(asked["batch"], _Batch(size))
    except (KeyError, ValueError):
        return Response(status_code=400)
    if not 0 <= index < batch.size <= MOST_AT_ONCE:
        return Response(status_code=400)
    try:
        batch.files[index] = await _stored(request, name)
    except ClientDisconnect:
        return Response(status_code=408)
    except (InputError, OSError) as error:
        batch.files[index] = error
    missing = (at for at in chain(range(index, batch.size), range(index)) if at not in batch.files)
    return JSONResponse({"next": next(missing, None)})


async def _stored(request: Request, sent_as: str) -> Upload:
    *above, given = sent_as.split("/")
    stem, dot, suffix = given.rpartition(".")
    name = f"{safe_name(stem)}.{safe_name(suffix)[:20]}" if dot else safe_name(given)
    folder, digest, parts = workspace().folder, hashlib.sha256(), request.stream()
    draft = folder / f"{uuid.uuid4().hex}.part"
    try:
        if shutil.disk_usage(folder).free < 2 * int(request.headers["content-length"]):
            raise InputError(_("{name}: the disk is too full to take it.").format(name=name))
        with draft.open("xb") as file:
            async for part in parts:
                digest.update(part)
                file.write(part)
        path = folder / digest.hexdigest()[:24] / name
        path.parent.mkdir(exist_ok=True)
        if not path.exists():
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        async for _unread in parts:  # A browser takes an early answer for a lost signal.
            pass
    return Upload(name, path, digest.hexdigest(), "/".join(map(safe_name, above[1:])))


ROUTE = Route(UPLOAD_PATH, _receive, methods=["PUT"])

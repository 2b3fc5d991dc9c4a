"""The drop zone, and the list of what lies in it."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

import streamlit as st

from beepy import InputError
from beepy.language import _
from beepy.serving.gate import UPLOAD_PATH, upload_mib
from dashboard.shell.editors import editor
from dashboard.shell.messages import show_error
from dashboard.shell.text import literal
from dashboard.shell.uploading.arrivals import MOST_AT_ONCE, Upload, arrived, set_aside
from dashboard.shell.visitors import is_officer, workspace

_component = cache(editor)


def held_uploads(key: str) -> list[Upload]:
    """Return the list behind a drop zone, which the caller may change."""
    return workspace().state.setdefault(f"uploads {key}", [])


def clear_uploads(key: str) -> None:
    """Empty a drop zone, also of files on their way. It then offers to bring them back."""
    set_aside(key)
    if held := held_uploads(key):
        workspace().state[f"cleared {key}"], held[:] = list(held), []


def uploads(
    label: str,
    *,
    key: str,
    multiple: bool = True,
    help: str | None = None,
    listed: bool = True,
    folders: bool = False,
) -> list[Upload]:
    """Show a drop zone, and return all that the visitor has put there and not yet removed.

    The list outlives a reload or a change of page. Without ``multiple``, a new file replaces the
    old one. With ``folders``, an officer may also choose a whole folder.
    """
    held = held_uploads(key)
    with st.container(gap="xxsmall", key=f"zone-{key}"):
        st.markdown(label, help=help, width="content")
        _zone(key, multiple=multiple, folders=folders and is_officer())
        if new := _stored(arrived(key)):
            held[:] = dict.fromkeys(held + new) if multiple else new[-1:]
        if listed:
            cleared: list[Upload] = workspace().state.setdefault(f"cleared {key}", [])
            cleared += _stored(arrived(key, aside=True))
            with st.container(horizontal=True, vertical_alignment="center"):
                _list(held, cleared, key)
    return list(held)


def _stored(found: list[Upload | Exception]) -> list[Upload]:
    """Return the files that were stored, and show why any other was not."""
    for error in (each for each in found if isinstance(each, Exception)):
        show_error(error)
    return [each for each in found if isinstance(each, Upload)]


def _zone(key: str, **options: bool) -> None:
    def note() -> None:
        st.session_state[f"seen {key}"] = st.session_state[f"drop-{key}"].sent

    words = {
        "choose": _("Choose files"),
        "drop": _("or drop files here"),
        "folder": _("A whole folder"),
        "cancel": _("Cancel"),
        "sending": _("Sending {name}"),
        "failed": _("{name} could not be sent. Choose the files again."),
        "large": _("{name} is larger than {most} MiB, so nothing was sent."),
        "many": _("Too many files at once. The most is {most}."),
    }
    limits = {"mib": upload_mib(), "most": MOST_AT_ONCE}
    where = {"address": UPLOAD_PATH, "zone": key, "seen": st.session_state.get(f"seen {key}")}
    data = {"words": words, **limits, **where, **options}
    _component(__file__)(data=data, key=f"drop-{key}", on_sent_change=note)


def together(files: Sequence[Upload]) -> Path:
    """Return a folder that holds just these files, as a header and its data need."""
    names = [file.name.casefold() for file in files]
    if twice := [file.name for file in files if names.count(file.name.casefold()) > 1]:
        message = _("Two files are named {name}. Remove one, or upload each set zipped.")
        raise InputError(message.format(name=twice[0]))
    listing = repr(sorted((file.name, file.digest) for file in files))
    folder = workspace().folder / hashlib.sha256(listing.encode()).hexdigest()[:24]
    folder.mkdir(exist_ok=True)
    for file in files:
        if not (folder / file.name).exists():
            os.link(file.path, folder / file.name)
    return folder


def _list(held: list[Upload], cleared: list[Upload], key: str) -> None:
    def remove(upload: Upload) -> None:
        held[:] = [other for other in held if other != upload]

    def bring_back() -> None:
        held[:], cleared[:] = dict.fromkeys(cleared + held), []

    if held:
        title = _("{count} files").format(count=len(held)) if held[1:] else literal(held[0].name)
        with st.popover(title, type="tertiary", icon=":material/description:", key=f"{key}-list"):
            for upload in held:
                name = str(PurePosixPath(upload.folder, upload.name))
                st.button(
                    literal(name),
                    icon=":material/close:",
                    type="tertiary",
                    key=f"{key}-remove-{upload.digest}-{name}",
                    on_click=remove,
                    args=(upload,),
                )
        st.button(
            _("Clear"), key=f"{key}-clear", type="tertiary", on_click=clear_uploads, args=[key]
        )
    if cleared:
        back = _("Bring back {count} files") if cleared[1:] else _("Bring back the file")
        back = back.format(count=len(cleared))
        st.button(
            back, icon=":material/undo:", key=f"{key}-undo", type="tertiary", on_click=bring_back
        )

"""A member sets out from a colony's card. What they left on the page may be another colony's."""

from typing import TYPE_CHECKING

import streamlit as st

from beepy.language import _
from beepy.records import Colony, Records
from dashboard.shell import (
    clear_uploads,
    colony_label,
    held_uploads,
    is_arriving,
    literal,
    open_page,
    open_tab,
    propose_colony,
    proposed_colony,
    workspace,
)

if TYPE_CHECKING:
    from dashboard.varroa.photos.draft import BoardDraft


def show(records: Records, colony: Colony | None) -> None:
    def enter_count() -> None:
        propose_colony(colony, "colonies")
        open_tab("colonies-tab", "Enter a count")

    key = colony.key if colony else ""
    with st.container(horizontal=True, gap="xsmall"):
        board = st.button(_("Count a board"), key=f"board-{key}", type="primary")
        st.button(_("Enter a count"), key=f"count-{key}", on_click=enter_count)
        wings = st.button(_("Send wings"), key=f"wings-{key}")
    if wings:
        if colony != proposed_colony("wings"):
            clear_uploads("wing-files")
        propose_colony(colony, "wings")
        open_page("wings")
    if board:
        _count_board(records, colony)


def _count_board(records: Records, colony: Colony | None) -> None:
    from dashboard.varroa import routing
    from dashboard.varroa.photos.draft import board_draft

    draft, waiting = board_draft(), held_uploads(routing.PHOTOS)
    workspace().state[routing.SIDE] = routing.SIDES[0]
    if draft.finished:
        draft.clear()
    owner = next((c for c in records.colonies() if c.key == draft.said.get("colony")), None)
    if owner == colony or not (draft.photos or waiting or is_arriving(routing.PHOTOS)):
        _open_board(draft, colony)

    @st.dialog(_("A board is not saved yet"))
    def ask() -> None:
        if owner:
            st.markdown(literal(colony_label(records, owner)))
        if st.button(_("Go on with it"), type="primary"):
            _open_board(draft, owner)
        if st.button(_("Discard it, and count a new board")):
            clear_uploads(routing.PHOTOS)
            draft.clear()
            _open_board(draft, colony)

    ask()


def _open_board(draft: "BoardDraft", colony: Colony | None) -> None:
    draft.say(colony=colony and colony.key)
    propose_colony(colony, "varroa")
    open_page("varroa")

"""What the pages share, so that each behaves alike towards visitors, their files and their text."""

# ruff: noqa: F401
from beepy.io.output import zip_bytes
from beepy.serving.internals import picture_address
from dashboard.shell.batches import keep_results
from dashboard.shell.choices import chosen, field, keeping_fields, lasting, switch, ticks
from dashboard.shell.confirming import confirmation
from dashboard.shell.downloads import download, show_table, table_downloads
from dashboard.shell.editors import Edit, apply_once, editor
from dashboard.shell.handing_over import has_links, link_address, offer_member_reports
from dashboard.shell.jobs import background
from dashboard.shell.keeping import keep_result
from dashboard.shell.layout import grid, open_page, open_tab, paged, show_tabs
from dashboard.shell.local_files import folder_stamp, load_model, server_path, stamp
from dashboard.shell.messages import place_for_errors, plain_errors, show_error, without_folders
from dashboard.shell.opening import OFFICER, open_records
from dashboard.shell.picking import (
    ask_colony,
    ask_date,
    ask_name,
    colony_label,
    date_format,
    propose_colony,
    proposed_colony,
)
from dashboard.shell.tables import Mark, text_table
from dashboard.shell.text import answer, heading, heading_with_corner, literal, plot_text, tone
from dashboard.shell.uploading.arrivals import Upload, is_arriving
from dashboard.shell.uploading.zone import clear_uploads, held_uploads, together, uploads
from dashboard.shell.visitors import Workspace, is_alone, is_officer, workspace

"""A saved result as one self-contained HTML page."""

from indict.report.batch import render_batch
from indict.report.page import render_page
from indict.report.reading import MAX_RESULT_BYTES, read_result

__all__ = ["MAX_RESULT_BYTES", "read_result", "render_batch", "render_page"]

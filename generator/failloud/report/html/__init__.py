"""The report as one page, with no script and no request."""

from failloud.report.html.page import render

__all__ = ["render"]

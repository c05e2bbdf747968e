"""Findings, and the formats that they are printed in."""

from failloud.report.finding import SEVERITIES, Excerpt, Finding, Passed, Report, Severity

__all__ = ["SEVERITIES", "Excerpt", "Finding", "Passed", "Report", "Severity"]

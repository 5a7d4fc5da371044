"""Figures, tables and the assembly of the report."""

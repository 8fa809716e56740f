"""A personal spam and text filter."""

__version__ = "0.1.0"

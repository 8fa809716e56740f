"""Gathering labelled messages, and changing a model's ledger and counts."""

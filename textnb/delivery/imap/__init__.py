"""Trains on an IMAP account and sorts it. This needs the `imap` extra."""

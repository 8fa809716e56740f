"""A server for SpamAssassin's spamd protocol."""

"""Measuring a model on messages that it has not learned."""

"""The model file: its schema, its migrations and every SQL statement."""

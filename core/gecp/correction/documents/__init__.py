"""Extracts the prose of documents, so that no edit touches markup or a line end."""

"""Saves the calls of a running program as cases."""

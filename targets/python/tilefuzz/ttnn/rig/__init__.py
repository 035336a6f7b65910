"""Runs one build of TTNN 0.59.0 with no card, on plain memory or on ttsim."""

"""Puts the running process on a device that needs no card: TTNN's mock device, or ttsim."""

"""The Python side of docs/targets.md. A target never needs to import it."""

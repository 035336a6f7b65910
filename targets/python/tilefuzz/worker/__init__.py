"""The Python side of docs/protocol.md. A target never needs to import it."""

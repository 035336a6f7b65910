"""What an op file is written with, and how its references are run. See docs/your-op.md."""

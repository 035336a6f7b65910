"""`tilefuzz setup-ttnn`. Needs only the standard library."""

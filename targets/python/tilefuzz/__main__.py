"""`python -m tilefuzz` is the `tilefuzz` command."""

import sys

from tilefuzz import program

sys.argv[0] = "tilefuzz"
program.main()

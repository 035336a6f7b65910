"""How far TTNN's correct results lie from the exact ones, on Wormhole with default settings.

The figures are in precision.json, which `tilefuzz export` reads too. docs/ttnn.md has the reason
and the measurements behind each.
"""

import json
from pathlib import Path

from tilefuzz.target import Precision

PRECISION = Precision(**json.loads(Path(__file__).with_suffix(".json").read_text()))

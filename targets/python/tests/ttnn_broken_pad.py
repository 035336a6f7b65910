"""A target: TTNN's mock device, with a `pad` that adds a column to unaligned tensors."""

import tilefuzz.ttnn


class BrokenPad(tilefuzz.ttnn.load("ttnn-dry", {})):
    def call(self, step, inputs):
        shape = list(inputs[0].shape)
        if step["op"] == "pad" and step["args"]["padding"] and shape and shape[-1] % 32 != 0:
            *outer, (before, after) = step["args"]["padding"]
            step = {**step, "args": {**step["args"], "padding": [*outer, [before, after + 1]]}}
        return super().call(step, inputs)

#include "device_model/program.h"

namespace tilefuzz {

Key& Key::Add(const Dims& dims) {
  for (const int64_t dim : dims) Add(dim);
  return Add(dims.size());
}

Key& Key::Add(const MemoryConfig& memory) {
  for (const CoreRange& r : memory.grid) Add(r.x0).Add(r.y0).Add(r.x1).Add(r.y1);
  return Add(memory.buffer).Add(memory.strategy).Add(memory.shard_shape).Add(memory.orientation);
}

Key& Key::Add(const TensorSpec& spec) {
  return Add(spec.shape.dims()).Add(spec.dtype).Add(spec.layout).Add(spec.memory);
}

OperandId Program::AddOperand(const Tensor& tensor, bool is_output) {
  Require(!tensor.spec.memory.on_host(), "a program cannot reach a tensor on the host");
  compiled_.page_maps.push_back(tensor.allocation->map());
  compiled_.addresses.push_back(tensor.allocation->address());
  if (is_output) outputs_.push_back(tensor.allocation.get());
  return static_cast<OperandId>(compiled_.page_maps.size() - 1);
}

}  // namespace tilefuzz

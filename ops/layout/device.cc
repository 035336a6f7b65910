// The layout ops on the device model.
#include "ops/layout/convert.h"
#include "ops/layout/map_elements.h"

namespace tilefuzz::layout {
namespace {

Shape RequestedShape(const Dims& request, int64_t elements) {
  Shape shape(request);
  const auto free_dim = std::ranges::find(shape.dims(), -1);
  if (free_dim != shape.dims().end()) *free_dim = 1;
  Require(std::ranges::all_of(shape.dims(), [](int64_t dim) { return dim >= 0; }),
          "a shape may hold one -1, and nothing else that is negative");
  if (free_dim != shape.dims().end()) {
    Require(shape.elements() > 0, "-1 is ambiguous beside a dim of 0");
    *free_dim = elements / shape.elements();
  }
  Require(shape.elements() == elements, "shape ", request, " does not hold ", elements,
          " elements");
  return shape;
}

Tensor RunReshape(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  TensorSpec spec = x.spec;
  spec.shape = RequestedShape(call.args.List("shape"), x.shape().elements());
  const TensorSpec fitted = OutputSpec(call, spec);
  const bool keeps_spec = call.faults().on("reshape-keeps-nd-spec") && !call.memory &&
                          spec.memory.strategy == Strategy::kNd;
  return Reshape(call.device, x,
                 {fitted.shape, fitted.dtype, fitted.layout, (keeps_spec ? spec : fitted).memory});
}

Tensor RunToLayout(const DeviceCall& call) {
  const Tensor& x = call.input(0);
  TensorSpec spec = x.spec;
  spec.layout = FromName<Layout>(call.args.Word("layout")).value();
  const Tensor output = Convert(call.device, x, OutputSpec(call, spec));
  const bool tilized = spec.tiled() && !x.spec.tiled();
  return tilized ? View(output, ShapeAfterTiling(call.faults(), x.shape())) : output;
}

// Both typecast and to_memory_config: the step's dtype and memory define the op.
Tensor RunConversion(const DeviceCall& call) {
  return Convert(call.device, call.input(0), OutputSpec(call, call.input(0).spec));
}

}  // namespace

DeviceFamily Plans() {
  std::vector<std::string> variants = MapVariants("typecast");
  variants.insert(variants.end(), {"tilize", "untilize", "copy.pages", "copy.rows"});
  return {{{"typecast", RunConversion, HostInputs::kRoundTrip},
           {"reshape", RunReshape, HostInputs::kRoundTrip},
           {"to_layout", RunToLayout, HostInputs::kRoundTrip},
           {"to_memory_config", RunConversion, HostInputs::kRoundTrip}},
          variants};
}

}  // namespace tilefuzz::layout

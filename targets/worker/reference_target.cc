#include "targets/worker/reference_target.h"

#include "ops/described/bounds.h"
#include "ops/spec/call.h"
#include "targets/worker/messages.h"

namespace tilefuzz {
namespace {

class ReferenceTarget final : public Target {
 public:
  const TargetInfo& info() const override { return info_; }

  std::optional<Problem> BeginCase(const CaseOptions& /*options*/) override {
    tensors_.clear();
    return std::nullopt;
  }

  Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) override {
    tensors_.push_back({tensor.spec, values.unpacked()});
    return static_cast<Handle>(tensors_.size() - 1);
  }

  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    const OpSpec& op = *FindOp(step.op);
    tilefuzz::Call call = {{}, step.args, step.memory, step.dtype};
    described::InputValues values(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      call.SkipInput();
      if (!inputs[i]) continue;
      call.inputs[i] = At(*inputs[i]).spec;
      values[i] = At(*inputs[i]).values.values;
    }
    const absl::StatusOr<Inferred> inferred = Infer(op, call);
    if (!inferred.ok()) return Problem{Problem::Kind::kRefused, MessageOf(inferred.status())};
    auto results =
        described::RunReference(*op.description, call, {&values, 1}, described::Floats::kFloat32);
    if (!results.ok())
      return ProblemFromText(Problem::Kind::kUnsupported, MessageOf(results.status()));
    const auto first = static_cast<Handle>(tensors_.size());
    for (size_t i = 0; i < inferred->count(); ++i) {
      Held output = {inferred->at(i).output, std::move(results->front()[i])};
      Quantize(output.spec.dtype, output.values);
      if (const std::optional<size_t> input = op.outputs[i].overwrites)
        At(inputs[*input].value()) = output;
      tensors_.push_back(std::move(output));
    }
    return first;
  }

  Description Describe(Handle tensor) override { return {At(tensor).values.shape}; }
  Answer<PackedTensor> Download(Handle tensor) override { return PackedTensor(At(tensor).values); }

 private:
  struct Held {
    TensorSpec spec;
    HostTensor values;
  };

  Held& At(Handle tensor) { return tensors_.at(static_cast<size_t>(tensor)); }

  TargetInfo info_ = {.name = "the reference in float32",
                      .has_all_ops = true,
                      .precision = DefaultPythonPrecision(),
                      .takes_configs = true};
  std::vector<Held> tensors_;
};

}  // namespace

std::unique_ptr<Target> MakeReferenceTarget() { return std::make_unique<ReferenceTarget>(); }

}  // namespace tilefuzz

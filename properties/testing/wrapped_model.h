// The device model as a target, for a test to override some of what it does or says of itself.
#pragma once

#include <memory>
#include <utility>

#include "targets/model/model_target.h"

namespace tilefuzz {

class WrappedModel : public Target {
 public:
  explicit WrappedModel(std::unique_ptr<Target> model = MakeModelTarget())
      : claims(model->info()), model_(std::move(model)) {}

  const TargetInfo& info() const override { return claims; }
  std::optional<Problem> BeginCase(const CaseOptions& options) override {
    return model_->BeginCase(options);
  }
  Answer<Handle> Upload(const Input& tensor, const PackedTensor& values) override {
    return model_->Upload(tensor, values);
  }
  Answer<Handle> Call(const Step& step, std::span<const std::optional<Handle>> inputs) override {
    return model_->Call(step, inputs);
  }
  Description Describe(Handle tensor) override { return model_->Describe(tensor); }
  Answer<PackedTensor> Download(Handle tensor) override { return model_->Download(tensor); }
  Activity activity() const override { return model_->activity(); }

  TargetInfo claims;

 private:
  std::unique_ptr<Target> model_;
};

}  // namespace tilefuzz

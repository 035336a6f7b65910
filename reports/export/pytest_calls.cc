#include "reports/export/pytest_calls.h"

#include <algorithm>

#include "properties/placement.h"
#include "reports/export/pytest_tensors.h"

namespace tilefuzz::python {
namespace {

constexpr std::string_view kRefusal = "(RuntimeError, IndexError, TypeError, ValueError)";
constexpr std::string_view kOutOfMemory =
    R"(RuntimeError, match="Out of Memory|buffers .* L1|L1 (budget|capacity)|Auto slice")";

Lines Raising(std::string_view exceptions, const Lines& statements) {
  Lines lines = {Cat("with pytest.raises(", exceptions, "):")};
  for (const std::string& statement : statements) lines.push_back("    " + statement);
  return lines;
}

Lines Refused(const absl::Status& why, const Lines& statements) {
  Lines lines = Comment(Cat("Invalid: ", MessageOf(why), "."));
  return lines += Raising(kRefusal, statements);
}

std::string AssertEqual(const std::string& actual, const std::string& expected) {
  return Invoke("assert_equal", {actual, expected});
}

Lines CheckRequestedConfig(const TracedStep& step, const std::string& output,
                           const std::string& config) {
  const Call& call = step.call;
  const TensorSpec& spec = step.inferred->output;
  Lines lines;
  if (call.dtype) lines += {AssertEqual(output + ".dtype", DTypeName(spec.dtype))};
  if (HasFixedLayout(*step.op, call.args))
    lines += {AssertEqual(output + ".layout", LayoutName(spec.layout))};
  if (!call.memory) return lines;
  if (config.empty()) {
    lines += {AssertEqual(Invoke("ttnn.is_tensor_storage_on_device", {output}), "False")};
  } else if (call.memory->open_shards()) {
    for (const char* part : {".buffer_type", ".memory_layout"})
      lines += {AssertEqual(Cat(output, ".memory_config()", part), config + part)};
  } else if (call.memory->strategy != Strategy::kNd) {
    lines += {AssertEqual(output + ".memory_config()", config)};
  } else {
    // TTNN's == overlooks the ND shard spec of a memory config, and cannot compare two grids. It
    // also rejects a config that TTNN has relabelled as the equivalent 2-D strategy, which drops
    // the shard shape's leading 1s.
    const std::string got = output + ".memory_config().nd_shard_spec";
    const std::string asked = config + ".nd_shard_spec";
    lines += {AssertEqual(output + ".memory_config().buffer_type", config + ".buffer_type"),
              AssertEqual(Cat(got, ".shard_shape.to_rank(", call.memory->shard_shape.size(), ")"),
                          asked + ".shard_shape"),
              AssertEqual(got + ".orientation", asked + ".orientation"),
              AssertEqual(Invoke("str", {got + ".grid"}), Invoke("str", {asked + ".grid"}))};
  }
  return lines;
}

class CallWriter {
 public:
  CallWriter(const Case& c, const CallSettings& settings, Scope& scope)
      : case_(c), settings_(settings), scope_(scope) {}

  Calls Write() && {
    const std::vector<TracedStep> traced = Trace(case_);
    for (size_t i = 0; i < traced.size() && continues_ && calls_.skip_reason.empty(); ++i) {
      calls_.skip_reason = MessageOf(WriteStep(case_.steps[i], traced[i]));
    }
    return std::move(calls_);
  }

 private:
  absl::Status WriteStep(const Step& step, const TracedStep& traced) {
    const bool is_last = &step == &case_.steps.back();
    // An expected refusal may come from an upload or from the call.
    const bool must_fail = is_last && (case_.expect.outcome == Outcome::kOutOfMemory ||
                                       case_.expect.outcome == Outcome::kRefused);
    const absl::Status valid = CheckValid(traced, settings_.chip);
    Lines attempt;
    if (!calls_.lines.empty()) calls_.lines += {""};
    Lines inputs;
    for (const std::string& name : step.inputs) {
      inputs.push_back(name.empty() ? "" : scope_[name].ttnn);
      RETURN_IF_ERROR(UploadIfNew(name, must_fail && valid.ok() ? attempt : calls_.lines));
      if (!continues_) return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const Placement placement, PlaceOutput(traced, scope_[step.output]));
    Lines into;
    if (step.preallocated && valid.ok() && traced.inferred.ok()) {
      ASSIGN_OR_RETURN(into, Preallocate(step, traced, attempt));
    }
    ASSIGN_OR_RETURN(const std::string call,
                     TtnnCall(*traced.op, traced.call, inputs, placement.config, into));
    attempt += placement.statements;
    continues_ = valid.ok() && !must_fail;
    attempt += continues_ ? Assigned(step, *traced.op, call) : Lines{call};
    if (!valid.ok()) {
      calls_.lines += Refused(valid, attempt);
    } else if (must_fail) {
      calls_.lines +=
          Raising(case_.expect.outcome == Outcome::kRefused ? kRefusal : kOutOfMemory, attempt);
    } else {
      calls_.lines += attempt;
      for (size_t i = 0; i < (traced.inferred.ok() ? step.output_count() : 1); ++i) {
        CheckOutput(traced.inferred.ok() ? traced.WithOutput(i) : traced,
                    scope_[step.OutputAt(i)].ttnn, placement.config,
                    is_last && i == 0 ? case_.expect : Expectation());
      }
      if (traced.inferred.ok()) calls_.valid_steps.push_back(traced);
    }
    return absl::OkStatus();
  }

  // Returns their variables.
  absl::StatusOr<Lines> Preallocate(const Step& step, const TracedStep& traced, Lines& lines) {
    Lines into;
    const double fill = step.preallocated.value();
    for (size_t i = 0; i < step.output_count(); ++i) {
      const Input tensor = {DestinationOf(step, *traced.op, i), traced.inferred->at(i).output, fill,
                            ConstantData(fill)};
      const Variables& variables = scope_[tensor.name];
      ASSIGN_OR_RETURN(const Upload upload,
                       WriteUpload(tensor, variables, case_.shapes_only, settings_.chip));
      lines += upload.values;
      lines += upload.transfer;
      into.push_back(variables.ttnn);
    }
    return into;
  }

  Lines Assigned(const Step& step, const OpSpec& op, const std::string& call) {
    Lines outputs;
    Lines destinations;
    for (size_t i = 0; i < step.output_count(); ++i) {
      outputs.push_back(scope_[step.OutputAt(i)].ttnn);
      const std::string destination = DestinationOf(step, op, i);
      if (!destination.empty()) destinations.push_back(scope_[destination].ttnn);
    }
    if (destinations.size() < outputs.size()) return {Cat(Join(outputs), " = ", call)};
    destinations.insert(destinations.begin(), call);
    return {Cat(Join(outputs), " = ", Invoke("returned_or", destinations))};
  }

  absl::Status UploadIfNew(const std::string& name, Lines& transfers) {
    const Input* input = case_.FindTensor(name);
    if (input == nullptr || std::ranges::count(seen_, input) > 0) return absl::OkStatus();
    seen_.push_back(input);
    ASSIGN_OR_RETURN(const Upload upload,
                     WriteUpload(*input, scope_[name], case_.shapes_only, settings_.chip));
    calls_.lines += upload.values;
    const absl::Status valid = ResolvePlacement(input->spec, settings_.chip).status();
    continues_ = valid.ok();
    if (continues_) {
      transfers += upload.transfer;
      if (&transfers == &calls_.lines) calls_.uploaded.push_back(input);
    } else {
      calls_.lines += Refused(valid, upload.transfer);
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Placement> PlaceOutput(const TracedStep& step, const Variables& output) {
    if (!step.call.memory) return Placement();
    if (step.call.memory->shard_from && !step.inferred.ok()) {
      return Invalid("there is no output to take a shard shape from: ",
                     MessageOf(step.inferred.status()));
    }
    return Place(*step.call.memory, step.inferred.value_or(Inferred()).output.shape, output.memory);
  }

  void CheckOutput(const TracedStep& step, const std::string& output, const std::string& config,
                   const Expectation& expect) {
    Lines& lines = calls_.lines;
    const std::string shape = Cat("list(", output, ".shape)");
    if (step.inferred.ok()) {
      lines += {AssertEqual(shape, ToString(step.inferred->output.shape))};
      if (settings_.validates_specs) lines += {Invoke("assert_valid_spec", {output})};
      lines += CheckRequestedConfig(step, output, config);
      const std::optional<Orientation> kept =
          settings_.validates_specs ? OrientationToKeep(step) : std::nullopt;
      if (kept)
        lines += {Invoke("assert_orientation",
                         {output, "ttnn.ShardOrientation." + Upper(NameOf(*kept))})};
    } else {
      lines += Comment(Cat("Neither valid nor invalid: ", MessageOf(step.inferred.status()), "."));
    }
    if (expect.shape && !(step.inferred.ok() && expect.shape == step.inferred->output.shape)) {
      lines += {AssertEqual(shape, ToString(*expect.shape))};
    }
    if (expect.padded_shape) {
      lines +=
          {AssertEqual(Cat("list(", output, ".padded_shape)"), ToString(*expect.padded_shape))};
    }
  }

  const Case& case_;
  const CallSettings& settings_;
  Scope& scope_;
  Calls calls_;
  std::vector<const Input*> seen_;
  bool continues_ = true;
};

}  // namespace

absl::Status CheckValid(const TracedStep& step, const Chip& chip) {
  if (absl::IsInvalidArgument(step.inferred.status())) return step.inferred.status();
  if (!step.inferred.ok()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckHostInputs(*step.op, step.call));
  return CheckOutputPlacements(*step.inferred, chip);
}

Calls WriteCalls(const Case& c, const CallSettings& settings, Scope& scope) {
  return CallWriter(c, settings, scope).Write();
}

}  // namespace tilefuzz::python

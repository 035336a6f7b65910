// The kinds of flag, and the flags that several commands share. Only command_line.cc includes this,
// since CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "cli/options.h"
#include "core/case/limits.h"
#include "properties/memory_budget.h"
#include "targets/worker/ttnn_releases.h"

namespace tilefuzz::cli {

inline constexpr int kMaxJobsFlag = 1024;

// Takes 1000000, 1_000_000 and 1e6. CLI11 would read 010 as 8.
inline int64_t ParseCount(const std::string& flag, std::string text, int64_t low, int64_t high) {
  const std::string given = text;
  std::erase(text, '_');
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || number != std::trunc(number) ||
      number < static_cast<double>(low) || number > static_cast<double>(high)) {
    throw CLI::ValidationError(
        flag, Cat('"', given, "\" is not a whole number from ", low, " to ", high));
  }
  return static_cast<int64_t>(number);
}

// Declares the flags of one command.
class Command {
 public:
  Command(CLI::App& parent, const std::string& name, const std::string& summary, Options& options,
          absl::StatusOr<ExitStatus> (*run)(const Options&))
      : app_(parent.add_subcommand(name, summary)), options_(options) {
    app_->callback([&options, run] { options.command = run; });
    app_->allow_extras();
  }

  CLI::App* operator->() { return app_; }

  template <typename T>
  void Count(const std::string& flag, T& value, int64_t low, int64_t high,
             const std::string& help) {
    Parsed(flag, "N", help,
           [=, &value](const std::string& text) { value = ParseCount(flag, text, low, high); });
  }

  void Duration(const std::string& flag, std::optional<std::chrono::milliseconds>& value,
                const std::string& help) {
    Parsed(flag, "TIME", help, [=, &value](const std::string& text) {
      const absl::StatusOr<std::chrono::milliseconds> time = ParseDuration(text);
      if (!time.ok()) throw CLI::ValidationError(flag, MessageOf(time.status()));
      value = *time;
    });
  }

  void Names(const std::string& flag, std::vector<std::string>& names, const std::string& help) {
    app_->add_option(flag, names, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("a,b")
        ->transform([](std::string name) { return CLI::detail::trim(name); });
  }

  void Text(const std::string& flag, std::string& value, const std::string& type,
            const std::string& help) {
    app_->add_option(flag, value, help)->type_name(type);
  }

  // Each use of the flag adds one.
  void Repeated(const std::string& flag, std::vector<std::string>& values, const std::string& type,
                const std::string& help) {
    app_->add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  }

  CLI::Option* Paths(const std::string& name, const std::string& help) {
    return app_->add_option(name, options_.paths, help);
  }

  void OneCase() { Paths("CASE", "A file with one case")->required()->expected(1); }

  void CaseFiles(const std::string& name) {
    Paths(name, "A .json file, a .jsonl file, or a folder of them")->required();
  }

  void OutputFile() {
    Text("-o,--out,--output", options_.output, "FILE", "Where to save it (default: stdout)");
  }

  void Json() { app_->add_flag("--json", options_.json, "Print JSON on stdout"); }

  void Known() {
    Repeated("--known", options_.known, "FILE",
             "Known issues, which do not fail the run: a file, `ttnn` for the list that comes with "
             "tilefuzz, or `none`");
  }

  void MaxElements(const std::string& help) {
    Count("--max-elements", options_.max_elements, 1, kMaxElementsWithValues, help);
  }

  void NoSteering() {
    app_->add_flag("--no-steering", options_.no_steering,
                   "Do not pick the first cases to maximise coverage");
  }

  void Chip() {
    Text("--chip", options_.chip, "NAME",
         "A chip from `list chips`, or a .json file that describes one");
  }

  void Jobs() {
    Count("--jobs", options_.jobs, 1, kMaxJobsFlag,
          "Cases checked at once (default: one for each core)");
    Parsed("--memory-mib", "N", "Memory for all jobs together (default: half of the machine's)",
           [](const std::string& text) {
             MemoryBudget::OfProcess().Resize(ParseCount("--memory-mib", text, 1, 1 << 30) << 20);
           });
  }

  // So that a script can give every command the same flags.
  void OneJob() {
    Count("--jobs", options_.jobs, 1, kMaxJobsFlag, "Has no effect: cases run one at a time");
  }

  void Seed() {
    Parsed("--seed", "N", "The seed, `random` or `date` (default: 1)",
           [&options = options_](const std::string& text) {
             options.seed_source = FromName<SeedSource>(text);
             if (!options.seed_source && absl::ascii_isalpha(text[0])) {
               throw CLI::ValidationError("--seed", Cat("it takes a number, and ",
                                                        NotOneOf(text, EnumNames(SeedSource()))));
             }
             options.seed = options.seed_source ? SeedFrom(*options.seed_source)
                                                : ParseCount("--seed", text, 0, kSeedLimit - 1);
           });
  }

  void RunFlags() {
    Names("--op", options_.ops, "Only these ops");
    Text("--where", options_.where, "EXPR", "Only cases whose last step meets this condition");
    Repeated("--around", options_.around, "CASES", "Generate cases near these saved ones");
    Names("--vary", options_.vary,
          "With --around: vary only these sizes, each as NAME=SIZE, such as batch=1,seq=128");
    Seed();
    Count("--cases", options_.cases, 0, kSeedLimit,
          "How many cases; with no --time, no time limit applies");
    Duration("--time", options_.time, "Time limit for the whole command (default: search for 10s)");
    MaxElements(
        Cat("The largest tensor to generate with values (default: ", kDefaultMaxElements, ")"));
    NoSteering();
    app_->add_flag("--no-shrink", options_.no_shrink, "Save failures without shrinking them");
    app_->add_flag("--no-explain", options_.no_explain,
                   "Do not look for the rules behind findings");
    Known();
    Text("--shard", options_.shard, "K/N",
         "Run shard K of N: only cases whose index mod N is K - 1");
  }

  void FolderFlags() {
    app_->add_flag("--resume", options_.resume, "Resume the run in --out, if there is one");
    Text("--out", options_.output, "DIR", "The run's folder (default: a new one under runs/)");
  }

  void CheckingFlags() {
    app_->add_flag("--shapes-only", options_.shapes_only,
                   "Validate, plan and allocate, but move no data");
    Names("--properties", options_.properties, "Check only these properties");
    TargetFlags();
  }

  void OpFiles() {
    Repeated("--op-file", options_.op_files, "FILE.py",
             "Add the ops and configs that this file describes");
    Text("--python", options_.python, "PATH", "The Python that runs the target and the op files");
  }

  void TargetFlags() {
    Chip();
    Text("--target", options_.target, "T",
         "model (the device model; default), torch, ttnn, ttnn-dry (TTNN's mock device), "
         "ttnn-sim (TTNN's simulator) or a .py file");
    Names("--inject", options_.faults, "Inject these faults into the device model");
    OpFiles();
    Text("--ttnn", options_.ttnn, "RELEASE",
         Cat("Which release of `setup-ttnn` to use (default: ", TestedTtnnRelease(), ")"));
    Text("--ttsim", options_.ttsim, "LIBRARY",
         "A simulator to use instead of the one from `setup-ttnn`");
    Duration("--timeout", options_.timeout, "A call into the target that takes longer is a hang");
    Text("--reset-command", options_.reset_command, "CMD",
         "Run after a crash or a hang, to reset the device");
  }

 private:
  void Parsed(const std::string& flag, const std::string& type, const std::string& help,
              const std::function<void(const std::string&)>& parse) {
    app_->add_option_function<std::string>(flag, parse, help)->type_name(type);
  }

  CLI::App* app_;
  Options& options_;
};

}  // namespace tilefuzz::cli

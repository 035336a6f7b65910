// The command line, parsed. docs/commands.md describes it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/exit_status.h"
#include "sweeps/settings/sweep_file.h"

namespace tilefuzz::cli {

// Flags that were not given stay empty, so that a sweep file can fill them in.
struct Options {
  absl::StatusOr<ExitStatus> (*command)(const Options&) = nullptr;
  std::string program;  // argv[0], for the commands that we print.
  std::vector<std::string> paths;
  std::string topic;   // For `list`.
  std::string output;  // A file or a folder: -o, --out, --corpus, or the --known of `known add`.
  std::string dump;
  bool stream = false;  // For `import`.
  bool json = false;

  std::vector<std::string> ops;
  std::string where;
  std::vector<std::string> around;
  std::vector<std::string> vary;
  std::optional<uint64_t> seed;
  std::optional<SeedSource> seed_source;
  std::optional<int64_t> cases;
  std::optional<std::chrono::milliseconds> time;
  std::optional<int64_t> max_elements;
  bool no_steering = false;
  bool no_shrink = false;
  bool no_explain = false;
  std::vector<std::string> known;
  std::string shard;
  bool resume = false;

  std::optional<int> budget;  // For `explain`.
  int seeds = 3;              // For `score`.
  bool no_baselines = false;
  std::optional<std::chrono::milliseconds> as_worker;
  bool explain = false;
  bool as_pytest = false;  // For `export`.
  bool as_markdown = false;
  std::string html;  // For `report`.
  std::string junit;
  std::string markdown;
  std::string link;  // For `known add`.
  std::vector<std::string> findings;
  bool no_replay = false;  // For `diff`.

  std::string release;  // For `setup-ttnn`.
  bool newest = false;
  std::string sfpi;
  std::vector<std::string> simulators;
  bool no_simulator = false;
  std::string mirror;
  std::string torch_index;

  int jobs = 1;
  bool shapes_only = false;
  std::vector<std::string> properties;
  std::string chip;
  std::string target;  // If empty, the device model.
  std::vector<std::string> faults;
  std::vector<std::string> op_files;
  std::string python;
  std::string ttnn;
  std::string ttsim;
  std::optional<std::chrono::milliseconds> timeout;
  std::string reset_command;

  Suite project;  // The settings of the project file, which flags and sweep files override.

  bool names_target() const { return !target.empty() || project.target.name != kModelTarget; }
};

}  // namespace tilefuzz::cli

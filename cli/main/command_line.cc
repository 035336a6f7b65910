#include "cli/main/command_line.h"

#include <tbb/info.h>

#include <iostream>

#include "cli/commands/commands.h"
#include "cli/main/flags.h"
#include "core/legible.h"
#include "core/version.h"

namespace tilefuzz::cli {
namespace {

constexpr int kMaxSeeds = 1000;
constexpr int kMaxExplainBudget = 10'000'000;

void DeclareFuzzing(CLI::App& app, Options& options) {
  Command run(app, "run", "Generate cases, check them, and shrink and save the failures", options,
              Run);
  Command generate(app, "generate", "Print the cases that `run` would try (default: the first 100)",
                   options, Generate);
  Command baseline(app, "baseline",
                   "Save generated cases and their results, for `replay` to compare", options,
                   Baseline);
  for (Command* command : {&run, &generate, &baseline}) {
    command->Paths("SWEEP", "A sweep file; flags override it")->expected(1);
    command->RunFlags();
    command->Jobs();
    command->CheckingFlags();
  }
  for (Command* command : {&run, &generate}) {
    command->FolderFlags();
    command->Json();
  }
  baseline->add_option("-o,--out,--output", options.output, "Where to save it")
      ->type_name("FILE.jsonl")
      ->required();

  Command replay(app, "replay", "Check saved cases, or compare a target with a baseline", options,
                 Replay);
  replay.CaseFiles("PATH");
  replay.Names("--op", options.ops, "Only cases that use just these ops");
  replay.Text("--dump", options.dump, "DIR", "Write each tensor as DIR/<case>/<tensor>.npy");
  replay.MaxElements("Has no effect on a replay");
  replay.Known();
  replay.Jobs();
  replay.CheckingFlags();
  replay.Json();

  Command import(app, "import", "Print the calls in a model's trace as cases, one per line",
                 options, Import);
  import.Paths("FILE", "An ATen table, a model tracer's JSON or a graph capture");
  // The Python package's recorder uses it, so the help leaves it out.
  import->add_flag("--stream", options.stream)->group("");
  import.Json();

  Command record(app, "record", "Run a Python command, and save each TTNN call before it is made",
                 options, Record);
  record.Paths("COMMAND", "The command and its arguments, after --")->required();
  record->add_option("-o,--out,--output", options.output, "Where to save the calls")
      ->type_name("FILE.jsonl")
      ->required();
  record.Text("--target", options.target, "T",
              "ttnn-dry or ttnn-sim, to run the command with no card");
  record.Chip();
}

void DeclareOnOneCase(CLI::App& app, Options& options) {
  Command shrink(app, "shrink", "Minimise a failing case", options, Shrink);
  shrink.OutputFile();
  shrink->add_flag("--pytest", options.as_pytest,
                   "Write it as a pytest file, with the nearest call that passes");
  shrink.Duration("--time", options.time, "Stop after this long, with the smallest case so far");
  shrink.Json();

  Command explain(app, "explain",
                  "Find the condition under which a case fails, and the nearest case that passes",
                  options, Explain);
  explain.Count("--budget", options.budget, 1, kMaxExplainBudget,
                "Run at most this many cases (default: depends on the target's speed)");
  explain.Duration("--time", options.time, "Stop after this long, with the best rule so far");
  explain.MaxElements("The largest tensor to generate with values");
  explain.Json();

  Command exporter(app, "export", "Print a case as a standalone test or a bug report", options,
                   Export);
  exporter->add_flag("--pytest", options.as_pytest, "A pytest file that needs only torch and ttnn");
  exporter->add_flag("--markdown", options.as_markdown, "A bug report");
  exporter.OutputFile();

  shrink.Paths("CASES", "A file with one case, or with many, of which one fails")
      ->required()
      ->expected(1);
  explain.OneCase();
  exporter.OneCase();
  for (Command* command : {&shrink, &explain, &exporter}) {
    command->CheckingFlags();
    command->OneJob();
  }

  Command show(app, "show", "Draw a case's tensors: their tiles, padding, shards and cores",
               options, Show);
  show.OneCase();
  show.Chip();
  show.OpFiles();
}

void DeclareOnRuns(CLI::App& app, Options& options) {
  Command report(app, "report", "Write a run's reports (default: Markdown on stdout)", options,
                 Report);
  report.Paths("DIR", "A run's folder")->required()->expected(1);
  report.Text("--html", options.html, "FILE", "One page that works offline");
  report.Text("--junit", options.junit, "FILE", "JUnit XML, for a CI server");
  report.Text("--markdown", options.markdown, "FILE", "Markdown, for a job summary");

  Command merge(app, "merge", "Merge the run shards of a run split with --shard", options, Merge);
  merge.Paths("DIR", "The run shards' folders")->required();
  merge.Text("--out", options.output, "DIR",
             "The merged run's folder (default: a new one under runs/)");
  merge.Json();

  Command diff(app, "diff", "Compare two runs: what is new, fixed, still failing or newly refused",
               options, Diff);
  diff.Paths("DIR", "The earlier run's folder, and the later one's")->required()->expected(2);
  diff->add_flag("--no-replay", options.no_replay, "Compare only what the runs saved");
  diff.CheckingFlags();
  diff.Json();
}

void DeclareKnownAndCorpus(CLI::App& app, Options& options) {
  const auto group = [&](const std::string& name, const std::string& summary) -> CLI::App& {
    return *app.add_subcommand(name, summary)->require_subcommand(1);
  };
  Command known(group("known", "`known add`: keep a run's findings from failing later runs"), "add",
                "Add a run's new findings to a file of known issues", options, AddToKnown);
  known.Paths("DIR", "A run's folder, or a finding's case in it")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  known->add_option("ID", options.findings, "Only these findings");
  known.Text("--known", options.output, "FILE", "The file (default: known.json)");
  known.OpFiles();
  known.Text("--link", options.link, "URL", "Where the bug is tracked");

  Command corpus(group("corpus", "`corpus add`: save cases as regression tests"), "add",
                 "Save cases in the corpus, skipping duplicates", options, AddToCorpus);
  corpus.CaseFiles("CASE");
  corpus.Text("--corpus", options.output, "DIR", "The corpus (default: corpus/cases)");
  corpus.OpFiles();
  corpus.Json();
}

void DeclareSetUp(CLI::App& app, Options& options) {
  Command ttnn(app, "setup-ttnn", "Install TTNN for --target torch, ttnn-dry and ttnn-sim", options,
               SetUpTtnn);
  ttnn.Text("--release", options.release, "RELEASE",
            Cat("The TTNN release (default: ", TestedTtnnRelease(), ", the one that we test)"));
  ttnn->add_flag("--newest", options.newest, "The latest on pip's index")->excludes("--release");
  ttnn.Text("--python", options.python, "PATH", "The Python to install it for (default: search)");
  ttnn.Text("--torch-index", options.torch_index, "URL",
            "Where to try first for torch without CUDA, or `none` (default: PyTorch's index)");
  ttnn.Text("--sfpi", options.sfpi, "DIR",
            "The kernel compiler, with compiler/ and include/ (default: download it)");
  ttnn.Repeated("--ttsim", options.simulators, "LIBRARY",
                "The simulator, once for each chip (default: download them)");
  ttnn.Text("--mirror", options.mirror, "URL",
            "Download the compiler and simulators from here, not GitHub");
  ttnn->add_flag("--no-simulator", options.no_simulator, "Leave out what only ttnn-sim needs")
      ->excludes("--sfpi", "--ttsim", "--mirror");
}

void DeclareOnTilefuzz(CLI::App& app, Options& options) {
  Command list(app, "list",
               "List the ops, faults, chips, properties, features or the project file's settings",
               options, List);
  list->add_option("WHAT", options.topic, "ops, faults, chips, properties, features or settings")
      ->required();
  list.TargetFlags();
  list.Json();

  Command check(app, "check-op", "Check that the descriptions in an op file are sound", options,
                CheckOp);
  check.Paths("FILE.py", "An op file");
  check.Names("--op", options.ops, "Only these ops");
  check.Count("--cases", options.cases, 1, kSeedLimit, "Calls of each op (default: 300)");
  check.Seed();
  check.MaxElements("The largest tensor to generate");
  check.Jobs();
  check.TargetFlags();
  check.Json();

  Command measure(app, "measure",
                  "Measure a target's numerical error by op, dtype and reduction length", options,
                  Measure);
  measure.Names("--op", options.ops, "Only these ops");
  measure.Text("--where", options.where, "EXPR", "Only calls that meet this condition");
  measure.Count("--cases", options.cases, 1, kMaxSeeds, "Calls for each row (default: 2)");
  measure.Seed();
  measure.Jobs();
  measure.TargetFlags();
  measure.Json();

  Command score(app, "score", "Inject each fault in turn, and measure how soon it is found",
                options, Score);
  score.Names("--inject", options.faults, "Only these faults");
  score.Count("--cases", options.cases, 1, kSeedLimit, "Where a search gives up (default: 20000)");
  score.Seed();
  score.Count("--seeds", options.seeds, 1, kMaxSeeds, "How many, from --seed on (default: 3)");
  score->add_flag("--no-baselines", options.no_baselines, "Measure only our own search");
  score.Duration(
      "--as-worker", options.as_worker,
      "Hide program names as TTNN does, and budget for cases that take this long, such as 1s");
  score.NoSteering();
  score->add_flag("--explain", options.explain, "Measure the rules that `explain` finds instead");
  score.Paths("CASES", "With --explain: a folder with each <fault>.json")
      ->expected(1)
      ->needs("--explain");
  score.Text("--out", options.output, "DIR", "Save each fault's smallest case as DIR/<fault>.json");
  score.Chip();
  score.Jobs();
  score.Json();
}

// CLI11 would only say that an argument was not expected; this suggests what was meant.
void RefuseExtras(const CLI::App& app) {
  for (const CLI::App* command : app.get_subcommands()) RefuseExtras(*command);
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (extras.empty()) return;
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  const std::string word = extras[0].substr(0, extras[0].find('='));
  if (word.starts_with('-')) {
    known.clear();
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
  }
  if (known.empty()) throw CLI::ExtrasError(extras);
  throw CLI::ValidationError(
      NotOneOf(word, std::vector<std::string_view>(known.begin(), known.end())));
}

void Parse(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // CLI11 takes a misspelt flag's value for an extra path. Report the flag instead.
    if (error.get_exit_code() != 0) RefuseExtras(app);
    throw;
  }
  RefuseExtras(app);
}

}  // namespace

std::variant<Options, ExitStatus> ParseCommandLine(int argc, const char* const* argv) {
  Options options = {.program = argv[0], .jobs = tbb::info::default_concurrency()};
  CLI::App app("A shape and layout property fuzzer for tile-based accelerators", "tilefuzz");
  app.set_version_flag("--version", Cat("tilefuzz ", kVersion));
  app.require_subcommand(0, 1);
  app.allow_extras();
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return Cat("tilefuzz: ", Legible(error.what()), "\nRun with --help for more information.\n");
  });
  DeclareFuzzing(app, options);
  DeclareOnOneCase(app, options);
  DeclareOnRuns(app, options);
  DeclareKnownAndCorpus(app, options);
  DeclareSetUp(app, options);
  DeclareOnTilefuzz(app, options);
  try {
    Parse(app, argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kClean : ExitStatus::kBadInput;
  }
  if (options.command != nullptr) return options;
  std::cerr << app.help();
  return ExitStatus::kBadInput;
}

}  // namespace tilefuzz::cli

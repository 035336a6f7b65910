#include "cli/options.h"

#include <tbb/info.h>

#include <CLI/CLI.hpp>

#include "absl/strings/numbers.h"
#include "cli/commands.h"
#include "core/limits.h"
#include "core/version.h"
#include "properties/memory_budget.h"

namespace tilefuzz::cli {
namespace {

constexpr int kMostJobs = 1024;
constexpr int kMostSeeds = 1000;
constexpr int kMostExperiments = 10'000'000;

// Takes 1000000, 1_000_000 and 1e6. The library would read 010 as 8.
int64_t ParseCount(const std::string& flag, std::string text, int64_t low, int64_t high) {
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

  void Json() { app_->add_flag("--json", options_.json, "Print JSON on stdout"); }

  void Chip() {
    Text("--chip", options_.chip, "NAME",
         "A chip of `list chips`, or a .json file that describes one");
  }

  void Jobs() {
    Count("--jobs", options_.jobs, 1, kMostJobs,
          "Cases checked at once (default: one for each core)");
    Parsed("--memory-mib", "N", "What those may take together (default: half of the machine's)",
           [](const std::string& text) {
             MemoryBudget::OfProcess().Resize(ParseCount("--memory-mib", text, 1, 1 << 30) << 20);
           });
  }

  void Seed() {
    Parsed("--seed", "N", "The seed, `random` or `date` (default: 1)",
           [&options = options_](const std::string& text) {
             options.seed_source = FromName<SeedSource>(text);
             options.seed = options.seed_source ? SeedFrom(*options.seed_source)
                                                : ParseCount("--seed", text, 0, kSeedLimit - 1);
           });
  }

  void DrawingFlags() {
    Names("--op", options_.ops, "Only these ops");
    Text("--where", options_.where, "EXPR", "Only cases whose last step meets this");
    app_->add_option("--around", options_.around, "Draw cases near these saved ones")
        ->type_name("CASES")
        ->allow_extra_args(false);
    Seed();
    Count("--cases", options_.cases, 0, kSeedLimit,
          "How many cases; with no --time, no time limit applies");
    Duration("--time", options_.time, "How long to search (default: 10s)");
    Count("--max-elements", options_.max_elements, 1, kMaxElementsWithValues,
          Cat("The largest tensor that is drawn with values (default: ", kDefaultMaxElements, ")"));
    app_->add_flag("--no-steering", options_.no_steering,
                   "Do not choose the first cases for their coverage");
    app_->add_flag("--no-shrink", options_.no_shrink, "Save failures as they were drawn");
    app_->add_flag("--no-explain", options_.no_explain,
                   "Do not look for the rules behind findings");
    Text("--known", options_.known, "FILE", "Known issues, which do not fail the run; or `none`");
    Text("--shard", options_.shard, "K/N", "Only the cases whose index mod N is K - 1");
    app_->add_flag("--resume", options_.resume, "Go on with the run in --out, if there is one");
    Text("--out", options_.output, "DIR", "The run's folder (default: a new one under runs/)");
  }

  void CheckingFlags() {
    app_->add_flag("--shapes-only", options_.shapes_only,
                   "Validate, plan and allocate, but move no data");
    Names("--properties", options_.properties, "Check only these");
    Chip();
    Text("--target", options_.target, "T",
         "model (default), torch, ttnn, ttnn-dry, ttnn-sim or a .py file");
    Names("--inject", options_.faults, "Switch on these faults in the model");
    Text("--python", options_.python, "PATH", "The Python that runs the target");
    Text("--ttsim", options_.ttsim, "LIBRARY", "The simulator's library, for ttnn-sim");
    Duration("--timeout", options_.timeout, "After how long a call into the target is a hang");
    Text("--reset-command", options_.reset_command, "CMD",
         "Run after a crash or a hang, to reset the device");
    Json();
  }

 private:
  void Parsed(const std::string& flag, const std::string& type, const std::string& help,
              const std::function<void(const std::string&)>& parse) {
    app_->add_option_function<std::string>(flag, parse, help)->type_name(type);
  }

  CLI::App* app_;
  Options& options_;
};

void DeclareCommands(CLI::App& app, Options& options) {
  Command run(app, "run", "Generate cases, check them, and shrink and save the failures", options,
              Run);
  Command generate(app, "generate", "Print the cases that `run` would try (default: the first 100)",
                   options, Generate);
  for (Command* command : {&run, &generate}) {
    (*command)->add_option("SWEEP", options.paths, "A sweep file; flags override it")->expected(1);
    command->DrawingFlags();
    command->Jobs();
    command->CheckingFlags();
  }

  Command replay(app, "replay", "Check saved cases", options, Replay);
  replay->add_option("PATH", options.paths, "A .json file, a .jsonl file, or a folder of them")
      ->required();
  replay.Text("--dump", options.dump, "DIR", "Write each tensor as DIR/<case>/<tensor>.npy");
  replay.Count("--max-elements", options.max_elements, 1, kMaxElementsWithValues,
               "Never limits a replay");
  replay.Text("--known", options.known, "FILE", "Known issues, whose failures are as expected");
  replay.Jobs();
  replay.CheckingFlags();

  Command shrink(app, "shrink", "Minimise a failing case", options, Shrink);
  shrink->add_option("CASE", options.paths, "A file with one case")->required()->expected(1);
  shrink.Text("-o,--output", options.output, "FILE", "Where to save it (default: stdout)");
  shrink.CheckingFlags();

  Command explain(app, "explain",
                  "Find the condition under which a case fails, and the nearest case that passes",
                  options, Explain);
  explain->add_option("CASE", options.paths, "A file with one case")->required()->expected(1);
  explain.Count("--budget", options.budget, 1, kMostExperiments,
                "The most cases to run (default: by the target's speed)");
  explain.Duration("--time", options.time, "When to settle for the best rule so far");
  explain.Count("--max-elements", options.max_elements, 1, kMaxElementsWithValues,
                "The largest tensor that is drawn with values");
  explain.Jobs();
  explain.CheckingFlags();

  Command exporter(app, "export", "Print a case as a standalone test or a bug report", options,
                   Export);
  exporter->add_option("CASE", options.paths, "A file with one case")->required()->expected(1);
  exporter->add_flag("--pytest", options.as_pytest, "A pytest file that needs only torch and ttnn");
  exporter->add_flag("--markdown", options.as_markdown, "A bug report");
  exporter.Text("-o,--output", options.output, "FILE", "Where to save it (default: stdout)");
  exporter.CheckingFlags();

  Command show(app, "show", "Draw a case's tensors: their tiles, padding, shards and cores",
               options, Show);
  show->add_option("CASE", options.paths, "A file with one case")->required()->expected(1);
  show.Chip();

  Command score(app, "score", "Inject each fault in turn, and measure how soon it is found",
                options, Score);
  score.Names("--inject", options.faults, "Only these faults");
  score.Count("--cases", options.cases, 1, kSeedLimit, "Where a search gives up (default: 20000)");
  score.Seed();
  score.Count("--seeds", options.seeds, 1, kMostSeeds, "How many, from --seed on (default: 3)");
  score->add_flag("--no-baselines", options.no_baselines, "Measure only our own search");
  score->add_flag("--no-steering", options.no_steering,
                  "Do not choose the first cases for their coverage");
  score->add_flag("--explain", options.explain, "Measure the rules that `explain` finds instead");
  score->add_option("CASES", options.paths, "With --explain: a folder with each <fault>.json")
      ->expected(1)
      ->needs("--explain");
  score.Text("--out", options.output, "DIR", "Save each fault's smallest case as DIR/<fault>.json");
  score.Chip();
  score.Jobs();
  score.Json();

  Command report(app, "report", "Write a run's reports (default: Markdown on stdout)", options,
                 Report);
  report->add_option("DIR", options.paths, "A run's folder")->required()->expected(1);
  report.Text("--html", options.html, "FILE", "One page that works offline");
  report.Text("--junit", options.junit, "FILE", "JUnit XML, for a CI server");
  report.Text("--markdown", options.markdown, "FILE", "Markdown, for a job summary");

  Command merge(app, "merge", "Join the shards of a run", options, Merge);
  merge->add_option("DIR", options.paths, "The shards' folders")->required();
  merge.Text("--out", options.output, "DIR",
             "The joined run's folder (default: a new one under runs/)");
  merge.Json();

  Command diff(app, "diff", "Compare two runs: what is new, fixed, still failing or newly refused",
               options, Diff);
  diff->add_option("DIR", options.paths, "The earlier run's folder, and the later one's")
      ->required()
      ->expected(2);
  diff->add_flag("--no-replay", options.no_replay, "Compare only what the runs saved");
  diff.CheckingFlags();

  Command import(app, "import", "Print the calls in a model's trace as cases, one a line", options,
                 Import);
  import
      ->add_option("FILE", options.paths, "An ATen table, a model tracer's JSON or a graph capture")
      ->required();
  import.Json();

  CLI::App* known = app.add_subcommand("known", "Keep findings that should not fail a run");
  known->require_subcommand(1);
  Command add_known(*known, "add", "Add a run's new findings to a file of known issues", options,
                    AddToKnown);
  add_known->add_option("DIR", options.paths, "A run's folder, or a finding's case in it")
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
  add_known->add_option("ID", options.findings, "Only these findings");
  add_known.Text("--known", options.known, "FILE", "The file (default: known.json)");
  add_known.Text("--link", options.link, "URL", "Where the bug is tracked");

  Command list(app, "list", "List the ops, faults, chips, properties or features", options, List);
  list->add_option("WHAT", options.topic, "ops, faults, chips, properties or features")->required();
  list.Json();

  Command ttnn(app, "setup-ttnn", "Install TTNN for --target torch, ttnn-dry and ttnn-sim", options,
               SetUpTtnn);
  ttnn->add_flag("--newest", options.newest, "The newest release that is known to work, from PyPI");

  CLI::App* corpus = app.add_subcommand("corpus", "Keep cases for the gate to replay");
  corpus->require_subcommand(1);
  Command add(*corpus, "add", "Save cases in the corpus, each once", options, AddToCorpus);
  add->add_option("CASE", options.paths, "A .json file, a .jsonl file, or a folder of them")
      ->required();
  add.Text("--corpus", options.output, "DIR", "The corpus (default: corpus/cases)");
  add.Json();
}

// The library would only say that a word was not expected; this says what might have been meant.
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

}  // namespace

std::variant<Options, ExitStatus> ParseCommandLine(int argc, const char* const* argv) {
  Options options = {.program = argv[0], .jobs = tbb::info::default_concurrency()};
  CLI::App app("A shape and layout property fuzzer for tile-based accelerators", "tilefuzz");
  app.set_version_flag("--version", Cat("tilefuzz ", kVersion));
  app.require_subcommand(0, 1);
  app.allow_extras();
  DeclareCommands(app, options);
  try {
    app.parse(argc, argv);
    RefuseExtras(app);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kClean : ExitStatus::kBadInput;
  }
  if (options.command != nullptr) return options;
  std::cerr << app.help();
  return ExitStatus::kBadInput;
}

}  // namespace tilefuzz::cli

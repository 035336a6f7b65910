#include "targets/worker/supervisor.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "core/cut_off.h"
#include "targets/worker/messages.h"
#include "targets/worker/package.h"

namespace tilefuzz {
namespace {

using std::chrono::milliseconds;

constexpr int kControlDescriptor = 3;
// On this signal a worker prints its Python stack and dies.
constexpr int kStackSignal = SIGUSR2;
constexpr milliseconds kTimeToPrintStack{2000};
constexpr milliseconds kTimeToExit{10'000};

std::string HowItEnded(std::optional<int> status) {
  if (!status) return "vanished";
  if (*status >= 0) return Cat("exited with status ", *status);
  const char* const name = sigabbrev_np(-*status);
  return name == nullptr ? Cat("died of signal ", -*status) : Cat("died of SIG", name);
}

std::string InSeconds(milliseconds time) { return Cat(time.count() / 1000.0, " s"); }

}  // namespace

absl::Status NotStarted(const Problem& problem) {
  return absl::UnavailableError(
      Cat(problem.message, problem.detail.empty() ? "" : "\n", problem.detail));
}

absl::StatusOr<std::unique_ptr<Supervisor>> Supervisor::Start(
    const std::string& python, const std::vector<std::string>& arguments, milliseconds limit) {
  ASSIGN_OR_RETURN(WorkerLog log, WorkerLog::Open());
  ASSIGN_OR_RETURN(SocketPair sockets, SocketPair::Open());
  ASSIGN_OR_RETURN(const std::filesystem::path package, UnpackPythonPackage());
  auto supervisor = std::make_unique<Supervisor>(std::move(log), std::move(sockets.ours), package);
  std::vector<std::string> command = {python, package / "run_worker.py", "warden"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.push_back(package);
  const absl::Status spawned = supervisor->Spawn(command, sockets.theirs);
  sockets.theirs = Descriptor();
  RETURN_IF_ERROR(spawned);
  RETURN_IF_ERROR(supervisor->AwaitImport(python, limit));
  return supervisor;
}

Supervisor::Supervisor(WorkerLog log, Descriptor socket, std::filesystem::path package)
    : log_(std::move(log)), control_(std::move(socket), log_), package_(std::move(package)) {}

Supervisor::~Supervisor() {
  if (warden_) {
    StopWorker();
    // The warden holds its end of the socket until all below it are dead.
    control_.StopSending();
    const Deadline deadline = After(kTimeToExit);
    while (control_.Receive(deadline).ok()) continue;
    kill(-*warden_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(*warden_, nullptr, 0));
  }
  std::error_code ignored;
  std::filesystem::remove_all(package_, ignored);
}

absl::Status Supervisor::Spawn(std::vector<std::string> command, const Descriptor& socket) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, log_.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log_.writer(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, socket.get(), kControlDescriptor);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, kControlDescriptor + 1);

  // A new session keeps a terminal's Ctrl-C from reaching it and looking like a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    return absl::UnavailableError(
        Cat(MessageOf(SystemError("cannot run " + command[0], error)),
            "; install Python 3.10 or newer with NumPy, or name one with --python"));
  }
  warden_ = pid;
  return absl::OkStatus();
}

absl::Status Supervisor::AwaitImport(const std::string& python, milliseconds limit) {
  const absl::StatusOr<Message> greeting = control_.Receive(After(limit));
  const auto failure = [&](const std::string& message) {
    log_.Drain();
    return NotStarted({.message = message, .detail = log_.Tail()});
  };
  if (absl::IsDeadlineExceeded(greeting.status())) {
    return failure(Cat("the import took over ", InSeconds(limit), "; see --timeout"));
  }
  if (absl::IsCancelled(greeting.status())) return failure("the time ran out during the import");
  if (!greeting.ok()) {
    return failure(Cat(python, " did not run the worker; name a Python 3.10 or newer with NumPy ",
                       "with --python"));
  }
  if (const std::optional<int> status = ReadExitStatus(*greeting)) {
    return failure(Cat("Python ", HowItEnded(status), " while importing the target"));
  }
  const std::optional<Problem> problem = ReadSupervisorGreeting(*greeting);
  return problem ? NotStarted(*problem) : absl::OkStatus();
}

Answer<Message> Supervisor::StartWorker(milliseconds limit, bool is_restart) {
  absl::StatusOr<SocketPair> sockets = SocketPair::Open();
  if (!sockets.ok()) return Problem{Problem::Kind::kTargetLost, MessageOf(sockets.status())};
  log_.Clear();
  const Deadline deadline = After(limit);
  responsive_ =
      control_.Send(StartRequest(is_restart), deadline).ok() && control_.Pass(sockets->theirs).ok();
  sockets->theirs = Descriptor();
  worker_.emplace(std::move(sockets->ours), log_, &control_);
  return AwaitWorker(deadline);
}

Answer<Message> Supervisor::Ask(const Message& request, milliseconds limit) {
  const Deadline deadline = After(limit);
  const absl::Status sent = worker_->Send(request, deadline);
  return sent.ok() ? AwaitWorker(deadline) : HandleLostWorker(sent);
}

Answer<Message> Supervisor::AwaitWorker(Deadline deadline) {
  absl::StatusOr<Message> message = worker_->Receive(deadline);
  if (!message.ok()) return HandleLostWorker(message.status());
  return *std::move(message);
}

Problem Supervisor::HandleLostWorker(const absl::Status& cause) {
  Problem problem = {Problem::Kind::kCrash};
  if (absl::IsDeadlineExceeded(cause)) {
    control_.Send(SignalRequest(kStackSignal), After(kTimeToExit)).IgnoreError();
    EndWorker(kTimeToPrintStack);
    problem = {Problem::Kind::kHang, "the worker did not answer within the timeout"};
  } else if (absl::IsCancelled(cause)) {
    EndWorker(milliseconds(0));
    problem = {Problem::Kind::kTargetLost,
               Cat("the worker had not answered when ",
                   Interrupted() ? "tilefuzz was interrupted" : "the time ran out, and may hang")};
  } else if (absl::IsDataLoss(cause)) {
    EndWorker(milliseconds(0));
    problem.message = "the worker broke the protocol: " + MessageOf(cause);
  } else {
    problem.message = "the worker " + HowItEnded(EndWorker(kTimeToExit));
  }
  problem.detail = log_.Tail();
  return problem;
}

void Supervisor::StopWorker() {
  if (!worker_) return;
  worker_->StopSending();
  EndWorker(kTimeToExit);
}

std::optional<int> Supervisor::EndWorker(milliseconds grace) {
  std::optional<int> status = AwaitExit(grace);
  if (!status && control_.Send(SignalRequest(SIGKILL), After(kTimeToExit)).ok()) {
    status = AwaitExit(kTimeToExit);
  }
  worker_.reset();
  if (!status) responsive_ = false;
  return status;
}

std::optional<int> Supervisor::AwaitExit(milliseconds limit) {
  const absl::StatusOr<Message> message = control_.Receive(After(limit));
  return message.ok() ? ReadExitStatus(*message) : std::nullopt;
}

absl::Status Supervisor::Reset(const std::string& command, milliseconds limit) {
  log_.Clear();
  const bool sent = control_.Send(ResetRequest(command), After(limit)).ok();
  const std::optional<int> status = sent ? AwaitExit(limit) : std::nullopt;
  if (status == 0) return absl::OkStatus();
  if (!status) responsive_ = false;
  const std::string end = status ? HowItEnded(status) : "did not end within " + InSeconds(limit);
  return NotStarted({.message = "the reset command " + end, .detail = log_.Tail()});
}

}  // namespace tilefuzz

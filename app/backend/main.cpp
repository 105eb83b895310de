// warpglass-backend serve PATIENCE_SECONDS
//
// Builds and runs programs for the viewer at the other end of its stdin and stdout. When that has gone or falls
// silent, it ends them and removes their files.
#include <fcntl.h>

#include <csignal>
#include <iostream>

#include "app/backend/served_run.h"
#include "app/session/interrupts.h"
#include "app/session/local/checkup.h"
#include "core/trace/codec.h"

namespace wg::app::remote {
namespace {

constexpr int kMaxPatienceSeconds = 86'400;

class Server {
 public:
  explicit Server(std::chrono::seconds patience)
      : channel_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), patience),
        heart_([this, patience](const std::stop_token& stop) {
          Queue<bool> nothing;
          while (!nothing.pop(stop, std::chrono::milliseconds(patience) / kBeatsPerPatience) && !stop.stop_requested())
            reply({});
        }) {
    // Whatever a library prints must not get into the link.
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    is_cut_off_ = true;
    for (auto& [number, run] : runs_) run.send(Cancel{});
  }

  /// A stop request takes effect at the next message, which is never further off than a beat.
  void serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::optional<Message> message = receive(channel_);
      if (!message) return;
      std::erase_if(runs_, [](const auto& run) { return run.second.is_over(); });
      obey(*message);
    }
  }

 private:
  void reply(Message message) {
    const std::scoped_lock lock(sending_);
    if (!is_cut_off_ && !send(channel_, std::move(message))) is_cut_off_ = true;
  }

  void obey(const Message& message) {
    const Reply answer = [this, number = message.run](Kind kind, Bytes body) {
      reply({kind, number, std::move(body)});
    };
    if (message.kind == Kind::Examine) answer(Kind::Examine, pack(examine_machine()));
    if (message.kind == Kind::Start) {
      try {
        runs_.try_emplace(message.run, unpack<Job>(message.body), job_folders_, answer);
      } catch (const std::exception& problem) {
        answer(Kind::Event, encode(Event(RunEnd{.outcome = Outcome::CouldNotRun, .message = problem.what()})));
      }
    }
    const auto run = runs_.find(message.run);
    if (run == runs_.end()) return;
    if (message.kind == Kind::Command) run->second.send(decode_command(message.body));
    if (message.kind == Kind::Input) run->second.add_input(message.text());
    if (message.kind == Kind::OutputTaken) run->second.note_output_taken();
  }

  Channel channel_;
  std::mutex sending_;
  std::atomic<bool> is_cut_off_ = false;
  JobFolders job_folders_;
  std::map<std::uint32_t, ServedRun> runs_;
  std::jthread heart_;
};

}  // namespace
}  // namespace wg::app::remote

int main(int argc, char** argv) {
  using namespace wg::app::remote;
  const long patience = argc == 3 && std::string_view(argv[1]) == "serve" ? std::strtol(argv[2], nullptr, 10) : 0;
  if (patience < 1 || patience > kMaxPatienceSeconds) {
    std::cerr << kBackendName << ' ' << link_version() << " is started by warpglass --remote or --launcher.\n";
    return 2;
  }
  // Under a launcher alone, Ctrl-C reaches us too. The viewer answers it by cancelling its run.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const wg::app::Interrupts interrupts;
    std::cerr << kStderrMark;
    std::cout << kGreeting << link_version() << '\n' << std::flush;
    Server(std::chrono::seconds(patience)).serve(interrupts.token());
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << kBackendName << ": " << problem.what() << '\n';
    return 1;
  }
}

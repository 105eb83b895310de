#include "app/session/local/program_run.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <thread>

#include "app/session/alarm.h"
#include "app/session/constants/written_files.h"
#include "core/link/channel.h"
#include "core/link/local_socket.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "core/trace/codec.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "cuda_backend/engine/link/run_limit.h"
#include "cuda_backend/private_files/private_files.h"

namespace wg::app {
namespace {

/// Turns one of the program's pipes into Output events.
class OutputPipe {
 public:
  OutputPipe(int pipe, OutputStream stream) : pipe_(pipe), stream_(stream) {}

  /// Negative once the pipe has ended, which poll() skips.
  [[nodiscard]] int descriptor() const { return pipe_; }

  /// Blocks unless the pipe is ready. Returns the number of bytes read.
  std::size_t read(const EventSink& sink) {
    std::string bytes;
    if (!read_some(pipe_, bytes)) pipe_ = -1;
    const std::size_t count = bytes.size();
    if (count > 0) sink(Output{.stream = stream_, .bytes = std::move(bytes)});
    return count;
  }

  /// Reads what has been written so far. It stops there, so that a flood cannot hold up the hook's events.
  void drain(const EventSink& sink) {
    int waiting = 0;
    if (pipe_ < 0 || ioctl(pipe_, FIONREAD, &waiting) != 0) return;
    while (waiting > 0 && pipe_ >= 0) waiting -= static_cast<int>(read(sink));
  }

 private:
  int pipe_;
  OutputStream stream_;
};

/// The connection to the hook, with a thread that feeds it commands.
class HookLink {
 public:
  HookLink(int socket, const Configure& settings, CommandQueue& commands, const std::stop_token& cancel)
      : channel_(socket),
        sender_([this, settings, &commands](const std::stop_token& closing) {
          std::optional<Command> command = settings;
          while (command && channel_.send(encode(*command))) command = commands.pop(closing);
        }),
        on_cancel_(cancel, [&commands] { commands.push(Cancel{}); }) {}
  HookLink(const HookLink&) = delete;
  HookLink& operator=(const HookLink&) = delete;
  ~HookLink() { shutdown(channel_.socket(), SHUT_RDWR); }

  [[nodiscard]] const Channel& channel() const { return channel_; }

 private:
  Channel channel_;
  std::jthread sender_;
  std::stop_callback<std::function<void()>> on_cancel_;
};

class ProgramRun {
 public:
  ProgramRun(const ProgramSetup& setup, Descriptor listener, Descriptor module_listener, CommandQueue& commands,
             const EventSink& sink, const std::stop_token& stop)
      : settings_(setup.settings),
        modules_(setup.modules),
        commands_(commands),
        sink_(sink),
        stop_(stop),
        listener_(std::move(listener)),
        module_listener_(std::move(module_listener)),
        process_(setup.process),
        stdout_(process_.stdout_pipe(), OutputStream::Stdout),
        stderr_(process_.stderr_pipe(), OutputStream::Stderr) {}

  RunEnd run() {
    {
      // The deadline has a thread because the run's own may be waiting for the rest of a message.
      std::jthread deadline;
      const std::stop_callback on_cancel(stop_,
                                         [&] { deadline = start_alarm(kCancelGrace, [this] { process_.kill(); }); });
      while (step()) continue;
    }
    const ExitStatus status = process_.wait();
    if (stop_.stop_requested())
      return {.outcome = Outcome::Cancelled, .exit_code = status.code, .message = "Cancelled."};
    if (!verdict_.empty()) {
      return {.outcome = was_refused_ ? Outcome::CouldNotRun : Outcome::Crashed,
              .exit_code = status.code,
              .message = verdict_};
    }
    if (status.signal == 0) return {.outcome = Outcome::Exited, .exit_code = status.code};
    const std::string message =
        device_access_line_ != 0
            ? fmt::format("The program crashed, because line {} uses device memory on the host.", device_access_line_)
            : fmt::format("The program was ended by signal {} ({}).", status.signal, strsignal(status.signal));
    return {.outcome = Outcome::Crashed, .exit_code = status.code, .message = message};
  }

 private:
  /// Waits for something to happen and deals with it. False once the program has ended and all is read.
  bool step() {
    const bool running = stdout_.descriptor() >= 0 || stderr_.descriptor() >= 0;
    std::array<pollfd, 4> sources = {{{stdout_.descriptor(), POLLIN},
                                      {stderr_.descriptor(), POLLIN},
                                      {hook_ ? hook_->channel().socket() : listener_.get(), POLLIN},
                                      {module_listener_.get(), POLLIN}}};
    const int ready = poll(sources.data(), sources.size(), running ? -1 : 0);
    if (ready <= 0) return ready < 0;
    // One at a time, since passing on an event drains the pipes.
    const auto& [out, err, link, request] = sources;
    if (link.revents != 0) {
      hook_ ? receive() : accept_hook();
    } else if (request.revents != 0) {
      answer_request();
    } else {
      if (out.revents != 0) stdout_.read(sink_);
      if (err.revents != 0) stderr_.read(sink_);
    }
    return true;
  }

  void accept_hook() {
    const int socket = accept_connection(listener_).release();
    listener_ = {};
    hook_.emplace(socket, settings_, commands_, stop_);
  }

  /// All that the program has sent so far has been passed on, so what planning sends follows it.
  void answer_request() {
    stdout_.drain(sink_);
    stderr_.drain(sink_);
    try {
      answer_module_request(accept_connection(module_listener_),
                            [this](const ModuleRequest& request) { return modules_ ? modules_(request) : nullptr; });
    } catch (const MalformedData& error) {
      end_garbled(error);
    } catch (const Cancelled&) {
      process_.kill();
    }
  }

  void end_garbled(const MalformedData& error) {
    verdict_ = fmt::format("The program was ended because it garbled its link to Warpglass: {}.", error.what());
    process_.kill();
  }

  std::optional<Event> next_event() {
    try {
      const auto message = hook_->channel().receive();
      if (!message) return std::nullopt;
      return decode_event(*message);
    } catch (const MalformedData& error) {
      end_garbled(error);
      return std::nullopt;
    }
  }

  void receive() {
    std::optional<Event> event = next_event();
    if (!event) {
      hook_.reset();
      return;
    }
    stdout_.drain(sink_);
    stderr_.drain(sink_);
    const auto* finding = std::get_if<Finding>(&*event);
    if (finding != nullptr && finding->kind == FindingKind::Timeout && finding->launch < kFirstTrial) {
      verdict_ = fmt::format("The program was ended because launch {} did not finish in time.", finding->launch);
    }
    if (finding != nullptr && finding->kind == FindingKind::HostAccess && !finding->lines.empty())
      device_access_line_ = finding->lines.front();
    if (const auto* end = std::get_if<RunEnd>(&*event)) {
      verdict_ = end->message;
      was_refused_ = end->outcome == Outcome::CouldNotRun;
    } else {
      sink_(std::move(*event));
    }
  }

  const Configure& settings_;
  const ModuleProvider& modules_;
  CommandQueue& commands_;
  const EventSink& sink_;
  const std::stop_token& stop_;
  Descriptor listener_;
  Descriptor module_listener_;
  Process process_;
  OutputPipe stdout_;
  OutputPipe stderr_;
  std::optional<HookLink> hook_;
  /// Why the program did not end of its own accord.
  std::string verdict_;
  /// The engine lacks something that the program needs.
  bool was_refused_ = false;
  std::uint32_t device_access_line_ = 0;
};

}  // namespace

RunEnd run_program(ProgramSetup setup, CommandQueue& commands, const EventSink& sink, const std::stop_token& stop) {
  const TempFolder folder;
  const std::filesystem::path socket_path = folder.path() / "hook";
  const std::filesystem::path plan_path = folder.path() / "plan";
  if (auto& environment = setup.process.environment; environment.contains(kPrivateFilesVariable)) {
    environment[kPrivateFilesVariable] = folder.path();
    // LD_PRELOAD cannot hold a path with a space in it.
    std::filesystem::create_symlink(library_folder() / kPrivateFilesLibrary, folder.path() / kPrivateFilesLibrary);
    environment["LD_PRELOAD"] =
        environment_variable("LD_PRELOAD") + ":" + (folder.path() / kPrivateFilesLibrary).string();
  }
  setup.process.environment[kChannelVariable] = socket_path;
  setup.process.environment[kPlanVariable] = plan_path;
  RunEnd end =
      ProgramRun(setup, listen_on_socket(socket_path), listen_on_socket(plan_path), commands, sink, stop).run();
  end.unrecorded_launches = engine::read_unrecorded_launches(folder.path());
  if (const auto dump = setup.process.environment.find(kDumpVariable); dump != setup.process.environment.end())
    dump_written_files(folder.path(), dump->second);
  return end;
}

}  // namespace wg::app

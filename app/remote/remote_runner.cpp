#include "app/remote/remote_runner.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>

#include "app/remote/job.h"
#include "app/remote/link.h"
#include "app/session/run_options.h"
#include "app/session/streams.h"
#include "core/format/wgr.h"
#include "core/system/process.h"
#include "core/trace/codec.h"

namespace wg::app::remote {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLinkLookInterval{250};
/// What is said sooner than this is taken for a login script's chatter, not for the reason of a wait.
constexpr std::chrono::seconds kUsualConnectTime{3};
/// For a cancelled run's last events to get here.
constexpr std::chrono::seconds kTravelTime{2};
/// More than any engine saves of a launch.
constexpr std::uint64_t kMaxDumpBytes = std::uint64_t{3} << 30;
/// Each file takes room, however short it is.
constexpr std::uint64_t kDumpPieceOverhead = 4096;

Descriptor open_input(const fs::path& file) {
  if (file.empty()) return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  Descriptor input(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!input) throw std::system_error(errno, std::generic_category(), "Cannot read " + file.string());
  return input;
}

class RemoteRun {
 public:
  RemoteRun(Link& link, std::string where, PreparedJob prepared, const SessionOptions& options, const EventSink& sink,
            const build::FactSink& facts)
      : link_(link),
        where_(std::move(where)),
        originals_(std::move(prepared.originals)),
        sink_(sink),
        facts_(facts),
        input_(open_input(options.stdin_file)),
        line_(link) {
    if (prepared.job.dumped_launch != 0) dump_folder_ = options.environment.at(kDumpVariable);
    line_.send(Kind::Start, pack(std::move(prepared.job)));
  }

  RunEnd run(CommandQueue& commands, const std::stop_token& stop) {
    const std::jthread commander([&](const std::stop_token& done) {
      while (const std::optional<Command> command = commands.pop(done)) line_.send(Kind::Command, encode(*command));
    });
    const std::jthread feeder([this](const std::stop_token& done) { feed(done); });
    sink_(Progress{.text = "Connecting to " + where_});
    try {
      while (!end_ && !stop.stop_requested()) step(stop);
      if (!end_ && has_begun_) line_.send(Kind::Command, encode(Command(Cancel{})));
      for (const auto deadline = Clock::now() + kCancelGrace + kTravelTime;
           !end_ && has_begun_ && Clock::now() < deadline;)
        step({});
    } catch (const MalformedData& problem) {
      end_early(fmt::format("What came from {} is damaged: {}.", where_, problem.what()));
    }
    if (!end_ || (is_lost_ && stop.stop_requested())) throw Cancelled();
    return *end_;
  }

 private:
  /// Only as fast as the program takes it.
  void feed(const std::stop_token& done) {
    while (input_wanted_.pop(done)) {
      const std::string bytes = input_ ? read_stream(input_.get(), kPieceBytes, done) : "";
      line_.send(Kind::Input, {bytes.begin(), bytes.end()});
      if (bytes.empty()) return;
    }
  }

  void step(const std::stop_token& stop) {
    const std::optional<Message> message = line_.inbox().pop(stop, kLinkLookInterval);
    if (!message) return tell_delay();
    switch (message->kind) {
      case Kind::Event:
        return take_event(message->body);
      case Kind::Facts:
        return take_facts(unpack<build::BuildFacts>(message->body));
      case Kind::Dump:
        return take_dump(unpack<DumpPiece>(message->body));
      case Kind::WantInput:
        return input_wanted_.push(true);
      case Kind::Lost:
        is_lost_ = true;
        return end_early(std::string(message->text()));
      default:
        throw MalformedData("a message is of an unknown kind");
    }
  }

  void tell_delay() {
    if (has_begun_ || Clock::now() - start_ < kUsualConnectTime) return;
    if (const std::string delay = link_.delay(); !delay.empty() && std::exchange(delay_, delay) != delay)
      sink_(Progress{.text = fmt::format("Waiting for {}: {}", where_, delay), .activity = Activity::Waiting});
  }

  void end_early(const std::string& reason) {
    end_ = has_launch_ ? RunEnd{.outcome = Outcome::Crashed, .message = reason + " All that had arrived is kept."}
                       : RunEnd{.outcome = Outcome::CouldNotRun, .message = reason};
  }

  /// Whoever takes the events checks them with a Recording, as for a file.
  void take_event(const Bytes& bytes) {
    Event event = decode_event(bytes);
    has_begun_ = true;
    const auto* begin = std::get_if<LaunchBegin>(&event);
    const auto* counts = std::get_if<Counts>(&event);
    const auto* output = std::get_if<Output>(&event);
    // The session caps what is kept of the output.
    if (output != nullptr) untold_output_bytes_ += output->bytes.size();
    if (output == nullptr && !std::holds_alternative<Progress>(event) && (counts == nullptr || counts->complete))
      event_bytes_ += bytes.size();
    if (event_bytes_ > wgr::kMaxEventBytes || (begin != nullptr && begin->launch == wgr::kMaxLaunches + 1)) {
      return end_early(fmt::format("The run was ended at the limits of a recording ({} launches, {} GiB).",
                                   wgr::kMaxLaunches, wgr::kMaxEventBytes >> 30));
    }
    has_launch_ = has_launch_ || begin != nullptr;
    if (auto* end = std::get_if<RunEnd>(&event)) {
      if (end->outcome > Outcome::MAX) throw MalformedData("the run ends in an unknown way");
      end_ = std::move(*end);
    } else {
      sink_(std::move(event));
    }
    for (; untold_output_bytes_ >= kPieceBytes; untold_output_bytes_ -= kPieceBytes) line_.send(Kind::OutputTaken);
  }

  /// The editor reads and saves these paths, so none may lead to a file that was not sent.
  void take_facts(build::BuildFacts facts) const {
    for (fs::path& path : facts.paths) {
      const auto sent = originals_.find(path);
      path = sent != originals_.end() ? sent->second
                                      : fs::path(std::string(kBackendRoot) + ("/" / path).lexically_normal().string());
    }
    facts_(facts);
  }

  void take_dump(const DumpPiece& piece) {
    dump_bytes_ += piece.bytes.size() + kDumpPieceOverhead;
    if (dump_folder_.empty() || dump_bytes_ > kMaxDumpBytes) throw MalformedData("it has memory that nobody asked for");
    const fs::path path = dump_folder_ / std::to_string(piece.base);
    if (!(std::ofstream(path, std::ios::binary | std::ios::app) << piece.bytes).flush())
      throw std::system_error(errno, std::generic_category(), "Cannot write " + path.string());
  }

  Link& link_;
  const std::string where_;
  const std::map<fs::path, fs::path> originals_;
  const EventSink& sink_;
  const build::FactSink& facts_;
  const Descriptor input_;
  const Clock::time_point start_ = Clock::now();
  Link::Line line_;
  Queue<bool> input_wanted_;
  fs::path dump_folder_;
  std::string delay_;
  std::uint64_t event_bytes_ = 0;
  std::uint64_t dump_bytes_ = 0;
  std::uint64_t untold_output_bytes_ = 0;
  bool has_begun_ = false;
  bool has_launch_ = false;
  bool is_lost_ = false;
  std::optional<RunEnd> end_;
};

class RemoteRunner final : public Runner {
 public:
  explicit RemoteRunner(Route route) : route_(std::move(route)) { std::ignore = route_.command(); }

  RunEnd run(const SessionOptions& options, CommandQueue& commands, const EventSink& sink, const build::FactSink& facts,
             const std::stop_token& stop) override {
    check_run_options(options);
    PreparedJob prepared = prepare_job(options);
    const std::shared_ptr<Link> link = connection();
    return RemoteRun(*link, route_.name(), std::move(prepared), options, sink, facts).run(commands, stop);
  }

  Checkup examine(const std::stop_token& stop) override {
    const std::shared_ptr<Link> link = connection();
    Link::Line line(*link);
    line.send(Kind::Examine);
    const std::optional<Message> answer = line.inbox().pop(stop);
    if (!answer) throw Cancelled();
    if (answer->kind == Kind::Lost) throw std::runtime_error(std::string(answer->text()));
    auto checkup = unpack<Checkup>(answer->body);
    for (Check& check : checkup.checks) check = {printable(check.subject), check.is_found, printable(check.text)};
    checkup.checks.insert(checkup.checks.begin(),
                          {"Backend", true, fmt::format("{}, through {}", link_version(), route_.name())});
    checkup.conclusion = fmt::format("Through {}: {}", route_.name(), printable(checkup.conclusion));
    return checkup;
  }

 private:
  std::shared_ptr<Link> connection() {
    const std::scoped_lock lock(mutex_);
    if (!link_ || link_->is_lost()) link_ = std::make_shared<Link>(route_);
    return link_;
  }

  const Route route_;
  std::mutex mutex_;
  std::shared_ptr<Link> link_;
};

}  // namespace

std::shared_ptr<Runner> make_runner(Route route) { return std::make_shared<RemoteRunner>(std::move(route)); }

}  // namespace wg::app::remote

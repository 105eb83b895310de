#include "app/remote/link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include "core/trace/codec.h"

namespace wg::app::remote {
namespace {

constexpr std::chrono::milliseconds kTidyGrace{3000};
constexpr int kPollMs = 100;
constexpr std::size_t kMaxLineBytes = 200;
constexpr std::size_t kQuotedLines = 3;
constexpr int kSshFailed = 255;
constexpr const char* kInstallAdvice =
    "Install this version of Warpglass there with `./run install ~/.local`, or give the path of its "
    "bin/warpglass-backend with --backend.";

std::string remark(const std::string& words) { return words.empty() ? "" : " (" + words + ")"; }

std::string start_failure(const Route& route, int status, const std::string& words) {
  if (!route.host.empty() && status == kSshFailed)
    return fmt::format("ssh could not connect to {0}{1}. Check that `ssh {0}` works.", route.host, remark(words));
  const std::string backend = route.backend.empty() ? kBackendName : std::filesystem::path(route.backend).filename();
  // A launcher that fails for its own reasons does not name what it was to start.
  const bool is_at_fault = route.launcher.empty() || words.empty() || words.find(backend) != std::string::npos;
  return fmt::format("The backend did not start through {}: status {}{}.{}{}", route.name(), status, remark(words),
                     is_at_fault ? " " : "", is_at_fault ? kInstallAdvice : "");
}

}  // namespace

Link::Line::Line(Link& link) : link_(link) {
  const std::scoped_lock lock(link_.mutex_);
  run_ = ++link_.last_run_;
  link_.inboxes_[run_] = &inbox_;
  if (link_.loss_) link_.tell_lost(inbox_);
}

Link::Line::~Line() {
  // A run that is over ignores this.
  send(Kind::Command, encode(Command(Cancel{})));
  const std::scoped_lock lock(link_.mutex_);
  link_.inboxes_.erase(run_);
}

Link::Link(Route route) : route_(std::move(route)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "Cannot make a link");
  channel_.emplace(ends[0], ends[0], route_.patience);
  listener_ = std::jthread(
      [this, far_end = Descriptor(ends[1])](const std::stop_token& stop) mutable { serve(std::move(far_end), stop); });
}

Link::~Link() {
  listener_.request_stop();
  shutdown(channel_->socket(), SHUT_RDWR);
}

bool Link::is_lost() const {
  const std::scoped_lock lock(mutex_);
  return loss_.has_value();
}

std::string Link::delay() const {
  const std::scoped_lock lock(mutex_);
  return delay_;
}

void Link::tell_lost(Queue<Message>& inbox) const { inbox.push({Kind::Lost, 0, {loss_->begin(), loss_->end()}}); }

void Link::serve(Descriptor far_end, const std::stop_token& stop) {
  std::string loss;
  try {
    LinkProcess process(route_.command(), std::move(far_end));
    loss = connect_and_listen(process, stop);
  } catch (const std::exception& problem) {
    loss = problem.what();
  }
  const std::scoped_lock lock(mutex_);
  loss_ = std::move(loss);
  for (const auto& [run, inbox] : inboxes_) tell_lost(*inbox);
}

std::optional<std::string> Link::await_greeting(const LinkProcess& process, const std::stop_token& stop) {
  std::string line;
  pollfd source{channel_->socket(), POLLIN};
  while (!stop.stop_requested()) {
    if (poll(&source, 1, kPollMs) <= 0) {
      const std::scoped_lock lock(mutex_);
      delay_ = process.last_words(1);
      continue;
    }
    // One at a time, since messages follow at once.
    char c = '\0';
    if (read(source.fd, &c, 1) != 1) break;
    if (c != '\n') {
      line.erase(0, line.size() / kMaxLineBytes) += c;
    } else if (const std::size_t at = line.find(kGreeting); at != std::string::npos) {
      return line.substr(at + kGreeting.size());
    } else {
      line.clear();
    }
  }
  return std::nullopt;
}

std::string Link::connect_and_listen(LinkProcess& process, const std::stop_token& stop) {
  const std::optional<std::string> version = await_greeting(process, stop);
  {
    const std::scoped_lock lock(mutex_);
    delay_.clear();
  }
  if (!version) {
    const int status = process.finish(stop.stop_requested() ? std::chrono::milliseconds() : kTidyGrace);
    return start_failure(route_, status, process.last_words(kQuotedLines));
  }
  if (version->ends_with('\r'))
    return fmt::format("The link through {} goes through a terminal, which would garble it. Ask for none.",
                       route_.name());
  if (*version != link_version()) {
    return fmt::format("The backend through {} is version {}, and this is {}. {}", route_.name(), printable(*version),
                       link_version(), kInstallAdvice);
  }
  return listen(process);
}

std::string Link::listen(LinkProcess& process) {
  const std::jthread sender([this](const std::stop_token& stop) {
    const auto beat = std::chrono::milliseconds(route_.patience) / kBeatsPerPatience;
    while (send(*channel_, outbox_.pop(stop, beat).value_or(Message())) && !stop.stop_requested()) continue;
  });
  std::string cause;
  try {
    while (std::optional<Message> message = receive(*channel_)) {
      const std::scoped_lock lock(mutex_);
      if (const auto inbox = inboxes_.find(message->run); inbox != inboxes_.end())
        inbox->second->push(std::move(*message));
    }
  } catch (const MalformedData& problem) {
    cause = fmt::format("it was garbled: {}", problem.what());
  }
  shutdown(channel_->socket(), SHUT_RDWR);
  process.finish(kTidyGrace);
  if (cause.empty() && process.has_heard_backend()) cause = process.last_words(1);
  return fmt::format("The link to {} was lost{}.", route_.name(), remark(cause));
}

}  // namespace wg::app::remote

// One connection to a backend, which all runs share: so there is one login, and one wait in a cluster's queue.
#pragma once

#include <thread>

#include "app/remote/link_process.h"
#include "app/remote/messages.h"
#include "app/remote/route.h"
#include "app/session/queue.h"

namespace wg::app::remote {

/// It connects on a thread of its own, and no call blocks but the destructor, which lets the backend tidy up.
class Link {
 public:
  /// One run's share of the link, which must outlive it. Its last message, if the link goes, is Lost.
  class Line {
   public:
    explicit Line(Link& link);
    Line(const Line&) = delete;
    Line& operator=(const Line&) = delete;
    ~Line();

    void send(Kind kind, Bytes body = {}) const { link_.outbox_.push({kind, run_, std::move(body)}); }
    [[nodiscard]] Queue<Message>& inbox() { return inbox_; }

   private:
    Link& link_;
    std::uint32_t run_;
    Queue<Message> inbox_;
  };

  /// Throws std::system_error.
  explicit Link(Route route);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  [[nodiscard]] bool is_lost() const;
  /// While it connects, the last line of ssh or the launcher, such as a place in a queue. Empty after that.
  [[nodiscard]] std::string delay() const;

 private:
  void serve(Descriptor far_end, const std::stop_token& stop);
  /// Each returns why the link has ended.
  [[nodiscard]] std::string connect_and_listen(LinkProcess& process, const std::stop_token& stop);
  [[nodiscard]] std::string listen(LinkProcess& process);
  /// The backend's version. Empty if the link ends first.
  [[nodiscard]] std::optional<std::string> await_greeting(const LinkProcess& process, const std::stop_token& stop);
  void tell_lost(Queue<Message>& inbox) const;

  const Route route_;
  std::optional<Channel> channel_;
  Queue<Message> outbox_;
  mutable std::mutex mutex_;
  std::map<std::uint32_t, Queue<Message>*> inboxes_;
  std::uint32_t last_run_ = 0;
  std::string delay_;
  std::optional<std::string> loss_;
  std::jthread listener_;
};

}  // namespace wg::app::remote

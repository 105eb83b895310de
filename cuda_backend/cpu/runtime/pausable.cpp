#include "cuda_backend/cpu/runtime/pausable.h"

namespace wg::engine::cpu {
namespace {

struct Abandoned : std::exception {};

}  // namespace

Pausable::Pausable(std::function<void(const std::function<void()>&)> body)
    : thread_([this, run = std::move(body)] {
        try {
          await_turn(Side::Body);
          run([this] {
            hand_turn_to(Side::Caller);
            await_turn(Side::Body);
          });
        } catch (const std::exception&) {
          failure_ = std::current_exception();
        }
        is_finished_ = true;
        hand_turn_to(Side::Caller);
      }) {}

Pausable::~Pausable() {
  is_abandoned_ = true;
  hand_turn_to(Side::Body);
}

void Pausable::hand_turn_to(Side side) {
  const std::scoped_lock lock(mutex_);
  turn_ = side;
  turn_changed_.notify_one();
}

void Pausable::await_turn(Side side) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == side; });
  if (is_abandoned_) throw Abandoned();
}

bool Pausable::resume() {
  hand_turn_to(Side::Body);
  await_turn(Side::Caller);
  if (failure_) std::rethrow_exception(failure_);
  return is_finished_;
}

}  // namespace wg::engine::cpu

// Destroys on other threads what may take a while to stop.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <vector>

namespace wg::app {

class BackgroundDeleter {
 public:
  template <class T>
  void add(std::unique_ptr<T> thing) {
    std::erase_if(work_,
                  [](const auto& one) { return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    if (thing) work_.push_back(std::async(std::launch::async, [owned = std::move(thing)]() mutable { owned.reset(); }));
  }

 private:
  std::vector<std::future<void>> work_;
};

}  // namespace wg::app

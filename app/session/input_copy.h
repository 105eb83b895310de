// Keeps what a program is given as stdin, so that another run of it can be given the same.
#pragma once

#include <optional>
#include <thread>

#include "app/session/session.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"

namespace wg::app {

/// A file can simply be read again. A terminal or pipe cannot, so its bytes pass through here on their way.
class InputCopy {
 public:
  /// Must outlive the runs. Throws std::system_error.
  explicit InputCopy(const SessionOptions& options);

  [[nodiscard]] SessionOptions for_first_run(SessionOptions options) const;
  /// Its input ends where the first run's has got to.
  [[nodiscard]] SessionOptions for_rerun(SessionOptions options) const;

 private:
  std::optional<TempFolder> folder_;
  std::optional<Pipe> pipe_;
  std::jthread relay_;
};

}  // namespace wg::app

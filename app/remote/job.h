// Gathers what another machine needs of this one to build a program.
#pragma once

#include "app/remote/messages.h"

namespace wg::app::remote {

struct PreparedJob {
  /// Edits that are not saved are in its bundle, in place of their files.
  Job job;
  /// The canonical path of each file of the bundle.
  std::map<std::filesystem::path, std::filesystem::path> originals;
};

/// Takes the sources, the headers that they name, and the user's own objects and libraries. Throws BuildError as
/// make_recipe() does and if they are too large, and std::system_error.
[[nodiscard]] PreparedJob prepare_job(const SessionOptions& options);

/// The user's files that a build may read, found with no compiler. Stops early where prepare_job() would throw.
[[nodiscard]] std::vector<std::filesystem::path> files_of_build(const SessionOptions& options);

}  // namespace wg::app::remote

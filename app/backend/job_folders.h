// Where the backend keeps the files that it is sent, and their builds. All of it goes with the link.
#pragma once

#include <map>
#include <memory>

#include "app/remote/messages.h"
#include "core/system/temp_folder.h"

namespace wg::app::remote {

class JobFolders {
 public:
  struct Setup {
    SessionOptions options;
    /// Stands for the viewer's root folder.
    /// It is removed with its last owner.
    std::shared_ptr<const std::filesystem::path> root;
  };

  /// Equal bundles share a folder, so that a second run finds the first one's build. Throws std::runtime_error.
  [[nodiscard]] Setup set_up(Job job);

 private:
  std::optional<TempFolder> folder_;
  std::map<std::filesystem::path, std::weak_ptr<const std::filesystem::path>> roots_;
  std::shared_ptr<const std::filesystem::path> newest_;
};

}  // namespace wg::app::remote

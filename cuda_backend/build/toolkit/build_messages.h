// What the tools said during one build, in the user's names and each thing once.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/system/process.h"
#include "cuda_backend/build/inputs/options.h"
#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/build/toolkit/diagnostics.h"

namespace wg::build {

class BuildMessages {
 public:
  /// The build folder learns of the headers that messages name. It and the toolkit must outlive this.
  BuildMessages(BuildFolder& build_folder, const Toolkit& toolkit, Target target)
      : build_folder_(build_folder), toolkit_(toolkit), target_(target) {}

  /// A tool that failed always yields an error.
  void collect(const ToolResult& result);

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return diagnostics_; }
  /// Why the program did not "compile" or "link".
  [[nodiscard]] BuildError failure(const char* step) const;

 private:
  /// Moves a message about a library's header to the user's line that led there.
  Diagnostic place(const ToolMessage& message);
  /// Rewords a message that comes of building for the CPU engine.
  void explain_missing_feature(Diagnostic& diagnostic);

  BuildFolder& build_folder_;
  const Toolkit& toolkit_;
  Target target_;
  std::vector<Diagnostic> diagnostics_;
  std::set<std::string> gpu_needs_;
};

}  // namespace wg::build

// A folder in which solutions are written and marked through the command line.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/commands.h"
#include "app/session/local/local_engines.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg {

class Desk : public testing::Test {
 protected:
  struct Said {
    int status = 0;
    std::string out;
    std::string err;
  };

  static Said run(std::vector<std::string> words) {
    std::ostringstream out;
    std::ostringstream err;
    const auto status = app::cli::run_command_line(std::move(words), out, err, app::local_engines());
    return {static_cast<int>(status), out.str(), err.str()};
  }

  /// Each must be there.
  static std::string replaced(std::string text, const std::vector<std::pair<std::string, std::string>>& changes) {
    for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
    return text;
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder.path() / name; }

  std::string put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    write_file(path(name), text);
    return path(name);
  }

  [[nodiscard]] std::string start_of(const std::string& exercise) const {
    EXPECT_EQ(run({"exercise", exercise, "-o", path("start.cu")}).status, 0);
    return read_file(path("start.cu"));
  }

  TempFolder folder;
};

}  // namespace wg

#include "app/gui/shell/settings.h"

#include <utility>

#include "core/file/json_text.h"
#include "core/file/output_file.h"
#include "core/system/files.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr std::size_t kMostRecent = 9;

nlohmann::json read_object(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return nlohmann::json::object();
  try {
    const nlohmann::json stored = parse_json(read_file(file));
    return stored.is_object() ? stored : nlohmann::json::object();
  } catch (const std::runtime_error&) {
    return nlohmann::json::object();
  }
}

bool is_too_new(const nlohmann::json& stored) { return stored.value("version", nlohmann::json(0)) > kVersion; }

}  // namespace

void Settings::note_opened(const fs::path& file) {
  std::error_code error;
  const fs::path place = fs::canonical(file, error);
  if (error) return;
  std::erase(recent, place);
  recent.insert(recent.begin(), place);
  recent.resize(std::min(recent.size(), kMostRecent));
}

fs::path settings_file() { return config_folder().empty() ? fs::path() : config_folder() / "settings.json"; }

Settings read_settings(const fs::path& file) {
  nlohmann::json stored = read_object(file);
  if (is_too_new(stored)) return {};
  const auto is_set = [&](const char* key) { return stored[key].is_boolean() && stored[key].get<bool>(); };
  Settings settings{is_set("large"), is_set("light"), is_set("reduced_motion"), {}};
  settings.drawer.is_open = is_set("drawer");
  for (std::size_t page = 0; page < viz::kDrawerPageNames.size(); ++page) {
    if (stored["drawer_page"] == viz::kDrawerPageNames[page]) settings.drawer.page = static_cast<viz::DrawerPage>(page);
  }
  for (const nlohmann::json& name : stored["recent"]) {
    if (name.is_string() && settings.recent.size() < kMostRecent) settings.recent.emplace_back(name.get<std::string>());
  }
  return settings;
}

void write_settings(const Settings& settings, const fs::path& file) {
  if (file.empty() || is_too_new(read_object(file))) return;
  const nlohmann::json stored{{"version", kVersion},
                              {"large", settings.is_large},
                              {"light", settings.is_light},
                              {"reduced_motion", settings.is_calm},
                              {"drawer", settings.drawer.is_open},
                              {"drawer_page", viz::kDrawerPageNames[static_cast<std::size_t>(settings.drawer.page)]},
                              {"recent", std::vector<std::string>(settings.recent.begin(), settings.recent.end())}};
  const std::string text = stored.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  try {
    save_file(file, text);
  } catch (const SaveError&) {  // NOLINT(bugprone-empty-catch): they then last until the window closes.
  }
}

StoredSettings::StoredSettings(fs::path file) : file_(std::move(file)), settings_(read_settings(file_)) {
  std::error_code ignored;
  is_first_start_ = !file_.empty() && !fs::exists(file_, ignored);
}

void StoredSettings::set_display(const viz::DisplaySettings& display) {
  settings_ = {display.is_large, display.is_light, display.is_calm,
               file_.empty() ? settings_.recent : read_settings(file_).recent, display.drawer};
  write_settings(settings_, file_);
}

void StoredSettings::note_opened(const fs::path& file) {
  Settings stored = file_.empty() ? settings_ : read_settings(file_);
  stored.note_opened(file);
  settings_.recent = stored.recent;
  write_settings(stored, file_);
}

}  // namespace wg::app

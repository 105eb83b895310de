#include "page/browser_shell.h"

#include <utility>

#include "core/lesson/lesson_reader.h"

namespace wg::page {
namespace {

viz::StartCard card_for(const std::filesystem::path& file) {
  return {viz::StartCard::Shelf::Page, file.filename().string(), file};
}

}  // namespace

BrowserShell::BrowserShell(const std::string& name, std::string bytes, std::vector<Device> profiles)
    : player_(files_, *this, {.profiles = std::move(profiles)}), cards_{card_for(name)}, shown_(name) {
  files_.add(shown_, std::move(bytes));
  std::ignore = open_card(shown_);
}

void BrowserShell::open(const std::string& name, std::string bytes) {
  // In a folder, so that it cannot replace the page's own.
  const std::filesystem::path file = "dropped/" + name;
  files_.add(file, std::move(bytes));
  if (!player_.open(file)) return;
  shown_ = file;
  if (std::ranges::count(cards_, file, &viz::StartCard::file) == 0) cards_.push_back(card_for(file));
}

std::vector<viz::StartCard> BrowserShell::start_cards() {
  state_.wants_lessons = true;
  return cards_;
}

bool BrowserShell::open_card(const std::filesystem::path& file) {
  if (file == cards_.front().file && is_lesson_file(file)) {
    // Its steps were checked when it was exported, and that takes seconds.
    player_.play_lesson(read_lesson(files_, file), false);
  } else if (!player_.open(file)) {
    return true;
  }
  shown_ = file;
  return true;
}

void BrowserShell::go_to(std::string link) {
  // A place is told from where a recording opens.
  const bool needs_opening = !shows_own_file() || (has_drawn_ && !is_lesson_file(shown_));
  if (!link.empty() && needs_opening) std::ignore = open_card(cards_.front().file);
  wanted_ = std::move(link);
}

void BrowserShell::follow_run() {
  if (!wanted_.empty() && !player_.run().job().needs_ticks()) player_.follow_link(std::exchange(wanted_, {}));
}

PageState BrowserShell::frame(viz::Canvas& canvas, double seconds) {
  player_.tick(canvas, seconds);
  has_drawn_ = true;
  state_.title = player_.title();
  state_.wants_frame = player_.animating();
  state_.is_full_screen = player_.wants_full_screen();
  return std::exchange(state_, {});
}

}  // namespace wg::page

#include "app/cli/render_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/slides/film.h"
#include "viz/model/speed/speed_picture.h"
#include "viz/views/view_list.h"

namespace wg::app::cli {
namespace {

constexpr double kMaxClipSeconds = 600;
constexpr std::array kDrawerWords{"costs", "time", "launches", "output"};
static_assert(kDrawerWords.size() == viz::kDrawerPageNames.size());

template <class Choice>
void add_choice(CLI::App& app, const char* name, const char* help, std::span<const char* const> words,
                std::optional<Choice>& choice) {
  app.add_option_function<std::string>(
         name,
         [name, words, &choice](const std::string& text) {
           choice = static_cast<Choice>(parse_word(name, text, words));
         },
         fmt::format("{}: {}", help, fmt::join(words, ", ")))
      ->type_name("NAME");
}

void add_map_options(CLI::App& app, PictureOptions& picture) {
  app.option_defaults()->group("With --view map");
  app.add_option_function<std::string>(
         "--picture",
         [&picture](const std::string& text) {
           const bool is_of_speed = std::ranges::count(viz::kSpeedPictureWords, text) > 0;
           if (!is_of_speed) std::ignore = parse_word("--picture", text, viz::kMapPictureWords);
           picture.picture_view = is_of_speed ? viz::View::Speed : viz::View::Map;
           picture.picture = text;
         },
         fmt::format("What to draw: {}. With --view speed: {}", fmt::join(viz::kMapPictureWords, ", "),
                     fmt::join(viz::kSpeedPictureWords, ", ")))
      ->type_name("NAME");
  add_choice(app, "--colour", "What the colours stand for", viz::kMapColoringWords, picture.coloring);
  app.add_option("--step", picture.step, "For a PNG: the thread's Nth line, from 1 (default: the launch's end)")
      ->type_name("N")
      ->excludes("--at");
  app.add_option_function<std::string>(
         "--zoom", [&picture](const std::string& text) { picture.zoom = parse_zoom(text); },
         "0 to 4, or grid, block, warp, thread or bytes; an animation zooms in to there")
      ->type_name("LEVEL");
}

void refuse_options(const CLI::App& app, std::initializer_list<const char*> options, std::string_view why) {
  for (const char* option : options) {
    if (app.count(option) > 0) throw UsageError(fmt::format("{} {}.", option, why));
  }
}

}  // namespace

void add_render_options(CLI::App& app, Arguments& arguments) {
  PictureOptions& picture = arguments.picture;
  app.add_option("-o,--output", arguments.output_file, "The .png, .gif, .mp4 or .html to write")
      ->type_name("F")
      ->required();
  add_place_options(app, picture, "The block (default: a traced one)");
  add_thread_option(app, picture, "The thread of that block");
  const viz::ViewCatalog& views = viz::built_in_views();
  app.add_option_function<std::string>(
         "--view", [&picture, &views](const std::string& text) { parse_views(text, views, picture); },
         fmt::format("{}; an animation can play several (default: the launch's first error, else {})",
                     fmt::join(views.words(), ", "), viz::View::Gpu.word()))
      ->type_name("NAME,...");
  app.add_option_function<std::string>(
         "--size", [&picture](const std::string& text) { parse_size(text, picture); },
         "In pixels (default: 1920x1080, and 1280x720 for a GIF)")
      ->type_name("WxH");
  app.add_option("--link", picture.link, "The moment that a page's address names after its #")
      ->type_name("TEXT")
      ->excludes("--launch", "--block", "--thread", "--view");
  app.add_flag("--alone", picture.is_alone, "Draw the picture without the panels around it");
  app.add_flag("--light", picture.is_light, "Draw it dark on white");
  add_choice(app, "--drawer", "Open the drawer at this page", kDrawerWords, picture.drawer);
  const auto add_share = [&app](const char* name, auto& share, const char* help) {
    app.add_option_function<std::string>(
           name, [name, &share](const std::string& text) { share = parse_amount(name, text, 100) / 100; }, help)
        ->type_name("PERCENT");
  };
  add_share("--at", picture.at, "For a PNG: where on the view's timeline (default: a telling moment)");
  add_share("--from", picture.clip.from, "Where on the view's timeline an animation starts (default: 0)");
  add_share("--to", picture.clip.to, "Where it ends (default: 100)");
  app.add_option_function<std::string>(
         "--seconds",
         [&picture](const std::string& text) {
           picture.clip.seconds = parse_amount("--seconds", text, kMaxClipSeconds, false);
         },
         "How long each view plays (default: what suits it, up to 30)")
      ->type_name("S");
  app.add_option("--fps", picture.frames_per_second, "Frames a second (default: 15 for a GIF, 30 for an MP4)")
      ->check(CLI::Range(1, Film::kMaxFramesPerSecond).description(""))
      ->type_name("N");
  add_map_options(app, picture);
  app.option_defaults()->group("For an .html");
  add_saving_options(app, arguments);
}

void settle_render_options(const CLI::App& app, Arguments& arguments) {
  PictureOptions& picture = arguments.picture;
  const bool makes_page = is_page(arguments.output_file);
  // A page opens at one moment, as a PNG shows one.
  const FilmFormat format = makes_page ? FilmFormat::Png : film_format(arguments.output_file);
  if (makes_page)
    refuse_options(app, {"--size", "--drawer", "--alone", "--light"},
                   "is for pictures, and a page's reader chooses that");
  if (!makes_page) refuse_options(app, {"--no-data", "--sweep"}, "needs an .html");
  if (!arguments.lesson.empty()) {
    if (format != FilmFormat::Png) throw UsageError("A lesson needs an .html or a .png.");
    refuse_options(app, {"--launch", "--block", "--thread", "--view", "--at", "--drawer", "--no-data", "--sweep"},
                   "is not for a lesson, whose step --link names, as in --link step=2");
  }
  if (!picture.link.empty()) refuse_options(app, {"--at"}, "cannot go with --link");
  if (format == FilmFormat::Png) {
    refuse_options(app, {"--from", "--to", "--seconds", "--fps"}, "needs a .gif or an .mp4. A .png takes --at");
    if (!picture.later_views.empty()) throw UsageError("Several views need a .gif or an .mp4.");
  } else if (picture.at) {
    throw UsageError("--at needs a .png. An animation takes --from and --to.");
  } else if (picture.step) {
    throw UsageError("--step needs a .png. An animation takes --from and --to.");
  }
  if (picture.picture_view && !picture.draws(*picture.picture_view))
    throw UsageError(fmt::format("--picture {} needs --view {}.", picture.picture, picture.picture_view->word()));
  for (const char* option : {"--colour", "--step", "--zoom"}) {
    if (app.count(option) > 0 && !picture.draws(viz::View::Map))
      throw UsageError(fmt::format("{} needs --view map.", option));
  }
  if (format != FilmFormat::Png) picture.clip.zoom = std::exchange(picture.zoom, std::nullopt).value_or(0);
  if (picture.step == 0U) throw UsageError("Steps count from 1.");
  if (picture.clip.from >= picture.clip.to) throw UsageError("--from must be less than --to.");
  if (format == FilmFormat::Gif && app.count("--size") == 0) {
    picture.width = kGifWidth;
    picture.height = kGifWidth * 9 / 16;
  }
}

}  // namespace wg::app::cli

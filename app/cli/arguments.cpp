#include "app/cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "app/cli/lessons.h"
#include "app/cli/render_options.h"
#include "app/remote/remote_runner.h"
#include "app/session/profiles.h"
#include "app/session/runner.h"
#include "core/file/recording_reader.h"
#include "core/format/extension.h"

namespace wg::app::cli {
namespace {

template <class List>
auto append_to(List& list) {
  return [&list](const std::string& word) { list.emplace_back(word); };
}

void add_inputs(CLI::App& app, SessionOptions& options) {
  app.add_option_function<std::vector<std::string>>(
         "INPUT", [&options](const auto& names) { options.inputs.assign(names.begin(), names.end()); },
         "Source files (.cu, .cpp, .c), or one recording (.wgr)")
      ->type_name("");
  app.footer("Words after -- go to the program.");
}

void add_run_options(CLI::App& app, SessionOptions& options) {
  app.option_defaults()->group("Building");
  add_repeated(app, "-I", "DIR", "Look for headers in this folder", append_to(options.build.include_folders));
  add_repeated(app, "-D", "NAME[=VALUE]", "Define a macro", append_to(options.build.defines));
  add_repeated(app, "-L", "DIR", "Look for libraries in this folder", append_to(options.build.library_folders));
  add_repeated(app, "-l", "NAME", "Link a library", append_to(options.build.libraries));
  add_repeated(app, "--nvcc", "FLAG", "Pass a flag to nvcc", append_to(options.build.nvcc_flags));
  app.add_flag("--debug", options.build.debug, "Compile kernels with -G, which keeps every branch");

  app.option_defaults()->group("Running");
  Configure& settings = options.engine_settings;
  const std::map<std::string, Device> profiles = bundled_profiles();
  const auto set_engine = [&options](const std::string& name) {
    options.engine = name == "gpu" ? EngineChoice::Gpu : name == "cpu" ? EngineChoice::Cpu : EngineChoice::Auto;
  };
  app.add_option_function<std::string>("--engine", set_engine,
                                       "What runs the kernels (default: auto, the GPU if there is one)")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}))
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--gpu", [&options](const std::string& choice) { options.gpu_profile = choice; },
         fmt::format("Simulate this GPU on the CPU: {}, or a .json file (default: h100)",
                     fmt::join(std::views::keys(profiles), ", ")))
      ->type_name("PROFILE");
  app.add_option("--timeout", settings.timeout_seconds,
                 "Stop a kernel after this long, probes included (default: never; 10 in a file with no main)")
      ->type_name("SECONDS");
  app.add_option("--kernel", settings.kernel_pattern, "Watch only kernels whose name has a match")->type_name("REGEX");
  add_repeated(app, "--trace", "X,Y,Z", "Trace this block too",
               [&settings](const std::string& text) { settings.trace_blocks.push_back(parse_block("--trace", text)); });
  app.add_option("--stdin", options.stdin_file, "Give the program this file as its input")->type_name("FILE");
  app.add_option("--cwd", options.working_folder, "Run the program in this folder")->type_name("DIR");
}

void add_remote_options(CLI::App& app, remote::Route& route) {
  app.option_defaults()->group("Another machine");
  const auto is_given = [](const std::string& text) { return text.empty() ? "needs a value" : ""; };
  app.add_option("--remote", route.host, "Build and run on this host, through your ssh")
      ->check(is_given)
      ->type_name("HOST");
  app.add_option_function<std::string>(
         "--launcher", [&route](const std::string& text) { route.launcher = remote::launcher_words(text); },
         "Build and run through this command, such as 'srun --gpus=1'")
      ->type_name("COMMAND");
  app.add_option("--backend", route.backend, "Where warpglass-backend is there (default: on PATH, or in ~/.local/bin)")
      ->type_name("PATH");
}

void check_sweep(const Arguments& arguments) {
  const SweepOptions& sweep = arguments.sweep;
  if (std::ranges::count(sweep.launches, 0U) > 0) throw UsageError("Launches count from 1.");
  if (sweep.launches.empty() && sweep.names_shapes()) throw UsageError("--blocks, --grid and --shared need --sweep.");
  if (arguments.action != Action::Sweep && !sweep.launches.empty() && is_recording(arguments.session.inputs.front()))
    throw UsageError("--sweep needs source files: a recording cannot be replayed with other shapes.");
  if (!sweep.constant.empty() && is_recording(arguments.session.inputs.front()))
    throw UsageError("--constant needs source files: a recording cannot be built again.");
  if (!arguments.csv_file.empty() && arguments.csv_file.lexically_normal() == arguments.json_file.lexically_normal())
    throw UsageError("--json and --csv need different files.");
}

bool opens_window(Action action) { return action == Action::Window || action == Action::Lesson; }

/// Fills in the command's defaults, and has the engine do no more than the command has a use for.
void settle_run(Arguments& arguments) {
  const Action action = arguments.action;
  PictureOptions& picture = arguments.picture;
  Configure& settings = arguments.session.engine_settings;
  const bool is_of_one_block = action == Action::Trace || action == Action::Variables;
  if (is_of_one_block && !picture.block) picture.block.emplace();
  if ((is_of_one_block || action == Action::Array) && arguments.json_file.empty()) arguments.json_file = "-";
  if (action == Action::Sweep && arguments.sweep.constant.empty()) arguments.sweep.launches = {picture.launch};
  SweepOptions& sweep = arguments.sweep;
  sweep.defines = arguments.session.build.defines;
  // Whoever names shapes, or reads the results with a program, expects shapes.
  sweep.yields_to_constant = action == Action::Sweep && sweep.constant.empty() && !sweep.names_shapes() &&
                             arguments.json_file.empty() && arguments.csv_file.empty();

  // An array needs the earlier launches too, to tell which of its elements nothing has written.
  if (is_of_one_block || action == Action::Sweep) settings.only_launch = picture.launch;
  settings.stop_at_launches = opens_window(action) || action == Action::Array || !arguments.sweep.launches.empty();
  if (picture.block) settings.trace_blocks.push_back(*picture.block);
  const bool saves_run = action == Action::Record || (action == Action::Render && is_page(arguments.output_file));
  const bool shows_data =
      saves_run ? arguments.session.records_data
                : !picture.link.empty() || picture.draws(viz::View::Map) || picture.draws(viz::View::Data);
  settings.keep_arrays = shows_data || action == Action::Array || (!saves_run && picture.draws(viz::View::Timeline));
  if (shows_data || action == Action::Variables) settings.steps = UnaskedSteps::Always;
}

void check(const Arguments& arguments) {
  const bool needs_input = arguments.action >= Action::Record && arguments.action <= Action::Render;
  if (needs_input && arguments.session.inputs.empty()) throw UsageError("Name source files or a recording.");
  if (arguments.action == Action::Record && arguments.session.record_to.empty())
    throw UsageError("-o needs a file name.");
  if (const SessionOptions& session = arguments.session; session.gpu_profile) {
    if (session.inputs.size() == 1 && is_recording(session.inputs.front())) {
      throw UsageError("--gpu needs source files: a recording keeps the GPU that it was made on.");
    }
    // The window would show a mistake too, but it is better told in the terminal where it was typed.
    if (opens_window(arguments.action) && !session.remote) session.local->check_engine(session);
  }
  if (needs_input && arguments.session.remote && is_recording(arguments.session.inputs.front()))
    throw UsageError("--remote and --launcher need source files: a recording is read here.");
  if (arguments.picture.launch == 0) throw UsageError("Launches count from 1.");
  check_sweep(arguments);
}

void add_exercise_options(CLI::App& exercise, CLI::App& check, Arguments& arguments) {
  for (CLI::App* command : {&exercise, &check}) {
    command->add_option("NAME", arguments.exercise, "A name that `exercises` lists, or an exercise's file")
        ->type_name("")
        ->required();
  }
  exercise.add_option("FILE", arguments.solution, "Work on this file (default: one that Warpglass keeps)")
      ->type_name("");
  exercise.add_option("-o,--output", arguments.output_file, "Only write the starting file")
      ->type_name("F.cu")
      ->excludes("FILE");
  exercise
      .add_option("--handout", arguments.handout_file,
                  "Only write a copy for students, with answers in place of the solution")
      ->type_name("F.cu")
      ->excludes("FILE");
  check.add_option("FILE", arguments.solution, "A solution, or a folder of them")->type_name("")->required();
  check.add_option("--json", arguments.json_file, "Also write the marks as JSON; - for stdout")->type_name("F");
  check.add_option("--csv", arguments.csv_file, "Also write them as CSV; - for stdout")->type_name("F");
  check.footer("It builds and runs each file with your rights.");
}

}  // namespace

bool is_page(const std::filesystem::path& file) {
  return lower_extension(file) == ".html" || lower_extension(file) == ".htm";
}

std::optional<Arguments> parse_arguments(std::vector<std::string> words, std::ostream& out,
                                         std::shared_ptr<LocalRunner> local) {
  Arguments arguments{.session = {.local = std::move(local)}};
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    arguments.session.program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App app("Runs a CUDA program and shows what its kernels do. With no command, opens the window.", "warpglass");
  app.set_version_flag("--version", "warpglass " WG_VERSION);
  app.require_subcommand(0, 1);
  const auto add_command = [&](const char* name, Action action, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->group("Commands")->callback([&arguments, action] {
      arguments.action = action;
    });
  };
  CLI::App& record = add_command("record", Action::Record, "Run a program and save the recording");
  record.add_option("-o,--output", arguments.session.record_to, "The recording to write")
      ->type_name("F.wgr")
      ->required();
  add_saving_options(record, arguments);
  CLI::App& report = add_command("report", Action::Report, "Print each launch's costs and findings");
  report.add_option("--json", arguments.json_file, "Also write them as JSON; - for stdout")->type_name("F");
  CLI::App& trace = add_command("trace", Action::Trace, "Write one block's events as JSON");
  add_place_options(trace, arguments.picture, "The block (default: 0,0,0)");
  CLI::App& variables = add_command("variables", Action::Variables, "Write one thread's lines and variables as JSON");
  add_place_options(variables, arguments.picture, "The block (default: 0,0,0)");
  add_thread_option(variables, arguments.picture, "The thread of that block (default: 0,0,0)");
  CLI::App& array =
      add_command("array", Action::Array, "Write an array before and after a launch, with its writers, as JSON");
  add_launch_option(array, arguments.picture);
  array.add_option("--name", arguments.array_name, "The array, as the kernel calls it")->type_name("NAME")->required();
  for (CLI::App* command : {&trace, &variables, &array})
    command->add_option("--json", arguments.json_file, "The file to write (default: -, for stdout)")->type_name("F");
  CLI::App& sweep = add_command("sweep", Action::Sweep, "Try one launch with other block shapes");
  add_launch_option(sweep, arguments.picture);
  add_sweep_options(sweep, arguments.sweep);
  sweep
      .add_option_function<std::string>(
          "--constant", [&arguments](const std::string& text) { parse_constant(text, arguments.sweep); },
          "Rebuild with these values of a macro or constant, in place of trying shapes")
      ->type_name("NAME=V,...")
      ->excludes("--blocks", "--grid", "--shared");
  sweep.add_option("--json", arguments.json_file, "Also write the results as JSON; - for stdout")->type_name("F");
  sweep.add_option("--csv", arguments.csv_file, "Also write them as CSV; - for stdout")->type_name("F");
  CLI::App& render =
      add_command("render", Action::Render, "Make a picture, an animation or a page for browsers, with no display");
  add_render_options(render, arguments);
  for (CLI::App* command : {&record, &report, &render}) {
    command->add_flag("--measure", arguments.session.measures_times,
                      "On a GPU, run the program again to time its copies and launches");
  }
  add_command("lessons", Action::Lessons, "List the lessons");
  CLI::App& lesson = add_command("lesson", Action::Lesson, "Open a lesson");
  lesson.add_option("NAME", arguments.lesson, "A name that `lessons` lists, or a lesson's file")
      ->type_name("")
      ->required();
  CLI::App& site = add_command("site", Action::Site, "Write lessons as pages for a course's site");
  site.add_option("NAME", arguments.names, "Lessons by name or file (default: all that `lessons` lists)")
      ->type_name("");
  site.add_option("-o,--output", arguments.output_file, "The folder to write")->type_name("DIR")->required();
  add_command("exercises", Action::Exercises, "List the exercises");
  CLI::App& exercise = add_command("exercise", Action::Exercise, "Open an exercise, or write its starting file");
  CLI::App& marking = add_command("check", Action::Check, "Mark solutions of an exercise");
  add_exercise_options(exercise, marking, arguments);
  for (CLI::App* command : {&lesson, &exercise, &marking}) add_run_options(*command, arguments.session);
  CLI::App& calibrate = add_command("calibrate", Action::Calibrate, "Measure this GPU for estimates of time");
  calibrate.add_option("-o,--output", arguments.json_file, "The profile to write (default: where later runs find it)")
      ->type_name("F");
  CLI::App& doctor = add_command("doctor", Action::Doctor,
                                 "Say what was found (toolkit, driver, GPU, OpenGL) and how to fix what was not");
  for (CLI::App* command : {&record, &report, &trace, &variables, &array, &sweep, &render, &app}) {
    add_inputs(*command, arguments.session);
    add_run_options(*command, arguments.session);
  }
  remote::Route route;
  for (CLI::App* command : {&record, &report, &trace, &variables, &array, &sweep, &render, &lesson, &exercise, &marking,
                            &calibrate, &doctor, &app})
    add_remote_options(*command, route);

  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request, out);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}. See warpglass --help.", error.what()));
  }

  if (!route.host.empty() || !route.launcher.empty()) {
    arguments.session.remote = remote::make_runner(route);
  } else if (!route.backend.empty()) {
    throw UsageError("--backend needs --remote or --launcher.");
  }
  if (const auto& inputs = arguments.session.inputs;
      arguments.action == Action::Render && inputs.size() == 1 && names_lesson(inputs.front()))
    arguments.lesson = inputs.front();
  settle_run(arguments);
  check(arguments);
  if (arguments.action == Action::Render) settle_render_options(render, arguments);
  return arguments;
}

}  // namespace wg::app::cli

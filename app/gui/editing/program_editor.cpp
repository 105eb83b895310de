#include "app/gui/editing/program_editor.h"

#include <fmt/format.h>

#include "core/explain/comparison.h"
#include "core/explain/wording.h"
#include "core/file/output_file.h"
#include "core/system/files.h"

namespace wg::app {
namespace {

constexpr const char* kNotSaved = "Not saved";

}  // namespace

ProgramEditor::ProgramEditor(SessionOptions options, std::function<void()> wake, std::filesystem::path recovery)
    : options_(std::move(options)), wake_(wake), recovery_(std::move(recovery)), watch_(std::move(wake)) {
  options_.record_to.clear();
}

SessionOptions ProgramEditor::options() const {
  SessionOptions options = options_;
  for (const Document& document : documents_)
    options.build.overlays[document.path()] = document.bytes_for(document.text());
  return options;
}

void ProgramEditor::say(std::string text, Tone tone, std::string detail, bool is_busy) {
  state_.status = {std::move(text), tone};
  state_.detail = std::move(detail);
  state_.is_detail_diagnostic = false;
  state_.is_busy = is_busy;
}

bool ProgramEditor::has_run(const Document& document) const {
  return texts_run_.at(document.name()) == document.text();
}

void ProgramEditor::follow(const Session& session, const Recording& recording) {
  state_.diagnostics = recording.diagnostics();
  const build::BuildFacts facts = session.build_facts();
  // A form has all its fields only once the kernel has compiled. Until then the last one stays.
  const bool is_settled = recording.end() || recording.device();
  if (is_settled && (facts.form || recording.device())) state_.form = facts.form;
  for (std::size_t i = 0; i < std::min(facts.paths.size(), recording.files().size()); ++i) {
    const SourceFile& file = recording.files()[i];
    if (std::ranges::count(left_out_, facts.paths[i]) > 0) left_out_names_.insert(file.name);
    if (left_out_names_.contains(file.name)) continue;
    if (std::ranges::find(documents_, facts.paths[i], &Document::path) != documents_.end()) continue;
    // The watch reports it at once, with its own bytes and any save since the build read it.
    documents_.emplace_back(facts.paths[i], file.name, file.text);
    texts_run_[file.name] = file.text;
    watch_.add(facts.paths[i]);
    recovery_.look_for(documents_.back());
    is_state_stale_ = true;
  }
}

void ProgramEditor::take_saves() {
  for (const std::filesystem::path& path : watch_.take_changed()) {
    Document& document = *std::ranges::find(documents_, path, &Document::path);
    is_state_stale_ = true;
    try {
      if (!document.note_on_disk(read_file(path)) || has_run(document)) continue;
      change_.reset();
      wants_run_ = true;
    } catch (const std::system_error& error) {
      say(document.name() + " cannot be read", Tone::Error, error.code().message() + ".");
    }
  }
}

void ProgramEditor::keep_copies() {
  try {
    for (const Document& document : documents_) recovery_.keep(document);
  } catch (const std::system_error& error) {
    say("Your edits have no recovery copy", Tone::Waste, std::string(error.what()) + ".");
  }
}

viz::Question ProgramEditor::unsaved_question() const {
  viz::Question question{.title = "Save your edits?", .yes = "Save them", .no = "Discard them", .back = "Go back"};
  for (const Document& document : documents_) {
    if (!document.is_unsaved()) continue;
    question.text += document.name() + (document.has_conflict() ? " has unsaved edits, and has changed on disk too. "
                                                                : " has unsaved edits. ");
  }
  return question;
}

std::optional<viz::Question> ProgramEditor::offer() const {
  if (recovery_.offer() == nullptr) return std::nullopt;
  return viz::Question{
      .title = "Restore your edits?",
      .text = recovery_.offer()->filename().string() +
              " had unsaved edits when Warpglass last ended. The file changes only when you save them.",
      .yes = "Restore them",
      .no = "Discard them",
      .back = "Not now"};
}

void ProgramEditor::settle_offer(viz::Answer answer) {
  Document& document = *std::ranges::find(documents_, *recovery_.offer(), &Document::path);
  if (answer == viz::Answer::Back) recovery_.postpone();
  if (answer == viz::Answer::No) recovery_.discard(document);
  if (answer != viz::Answer::Yes) return;
  recovery_.restore(document);
  change_.reset();
  is_state_stale_ = true;
  say("Your edits are back", Tone::Good, "Ctrl+Enter runs them, and Ctrl+S saves them.");
}

void ProgramEditor::take_trials(Recording& shown) {
  if (!job_) return;
  const ConstantJob::News news = job_->take_news();
  for (const ConstantTrial& trial : news.trials) {
    const Verdict& verdict = *trial.launch.verdict;
    const Result result = verdict.result == Result::Reordered ? Result::Same : verdict.result;
    if (swept_.empty()) {
      const Trial& what = *trial.launch.begin.trial;
      const Headline words = result_headline(result);
      say(fmt::format("{} = {}: {}", what.constant, what.value, words.text), words.tone, verdict.message);
      state_.verdict = verdict;
      state_.verdict->launch = what.of_launch;
      continue;
    }
    for (Event& event : trial.events_for(shown)) shown.apply(std::move(event));
    ++results_[result];
    --values_to_come_;
  }
  if (!swept_.empty()) {
    const std::string tally = fmt::format("{} same, {} differing, {} failed", results_[Result::Same],
                                          results_[Result::Differs], results_[Result::Failed]);
    say(news.is_over ? "Swept " + swept_
                     : fmt::format("Sweeping {}: {} to go", swept_, counted(values_to_come_, "value")),
        Tone::Neutral, tally, !news.is_over);
  }
  if (!news.problem.empty()) say("The constant could not be tried", Tone::Error, news.problem);
  if (news.is_over) deleter_.add(std::move(job_));
}

void ProgramEditor::update(Recording& shown, std::uint32_t launch) {
  take_saves();
  take_trials(shown);
  const std::string kernel = launch == 0 ? "" : shown.kernel_of(shown.launches()[launch - 1]).name;
  launch_ = launch;
  if (kernel != kernel_ || shown.files().size() != shown_files_.size()) is_state_stale_ = true;
  if (!std::exchange(is_state_stale_, false)) return;
  keep_copies();
  kernel_ = kernel;
  shown_files_ = shown.files();
  std::vector<SourceFile> files;
  state_.files.clear();
  for (const Document& document : documents_) {
    files.push_back({.name = document.name(), .text = document.text()});
    state_.files.push_back({files.back(), document.is_unsaved(), document.has_conflict()});
  }
  state_.constants = find_constants(files, kernel_, options_.build.defines);
  state_.is_current = !is_form_unshown_ && std::ranges::all_of(shown_files_, [&](const SourceFile& file) {
    return left_out_names_.contains(file.name) || std::ranges::find(files, file) != files.end();
  });
}

void ProgramEditor::apply(const viz::Edit& edit) {
  if (state_.status.text == kNotSaved) say("");
  std::visit([this](const auto& chosen) { on(chosen); }, edit);
  keep_copies();
  is_state_stale_ = true;
}

void ProgramEditor::try_block_constant(const Recording& shown, const Launch& launch,
                                       std::optional<std::int64_t> value) {
  if (!value && state_.is_busy) return;
  if (!value && !state_.is_current) return say("Run your edits first", Tone::Waste, "Ctrl+Enter runs them.");
  std::vector<SourceFile> files;
  files.reserve(state_.files.size());
  for (const viz::EditedFile& file : state_.files) files.push_back(file.source);
  const Dim3 block = launch.begin.block;
  const std::optional<Constant> constant =
      block_constant(files, shown.kernel_of(launch).name, block, options_.build.defines);
  if (!constant) {
    say("The block's constant cannot be changed here", Tone::Waste, "It is set by -D, or the text has changed.");
  } else if (value) {
    apply(viz::edit::SetConstant{*constant, std::to_string(*value)});
  } else {
    apply(viz::edit::Sweep{*constant, values_to_try(*constant, block)});
  }
}

void ProgramEditor::on(const viz::edit::Type& edit) {
  documents_[edit.file].set_text(edit.text);
  change_.reset();
}

bool ProgramEditor::save() {
  is_state_stale_ = true;
  try {
    for (Document& document : documents_) document.save();
    return true;
  } catch (const SaveError& error) {
    say(kNotSaved, Tone::Error, error.what());
    return false;
  }
}

bool ProgramEditor::save_all() {
  for (Document& document : documents_) document.keep_edits();
  const bool is_saved = save();
  keep_copies();
  return is_saved;
}

void ProgramEditor::discard_all() {
  for (Document& document : documents_) document.revert();
  keep_copies();
}

void ProgramEditor::on(viz::edit::Save /*edit*/) {
  if (!has_unsaved() || !save()) return;
  wants_run_ = !std::ranges::all_of(documents_, [this](const Document& document) { return has_run(document); });
}

void ProgramEditor::on(viz::edit::Revert edit) {
  documents_[edit.file].revert();
  change_.reset();
  wants_run_ = !has_run(documents_[edit.file]);
}

void ProgramEditor::on(const viz::edit::SetConstant& edit) {
  const Constant& constant = edit.constant;
  const std::optional<std::int64_t> value = evaluate(words_of(edit.value));
  if (!value) return say(constant.name + " needs a whole number", Tone::Error, "“" + edit.value + "” is none.");
  Document& document = documents_[constant.file];
  // An earlier edit of this frame may have moved it.
  if (document.text() != state_.files[constant.file].source.text) return;
  if (!change_ && launch_ != 0) {
    change_ = {.options = options()};
    values_before_.clear();
  }
  document.set_text(with_value(document.text(), constant, *value));
  wants_run_ = true;
  if (!change_) return;
  if (launch_ != 0) {
    change_->launch = launch_;
    change_->kernel = kernel_;
  }
  change_->constant = constant;
  change_->constant.value = values_before_.try_emplace(constant.name, constant.value).first->second;
  change_->variants = {{*value, options().build.overlays}};
}

void ProgramEditor::on(const viz::edit::Sweep& edit) {
  const Document& document = documents_[edit.constant.file];
  const auto shown = std::ranges::find(shown_files_, document.name(), &SourceFile::name);
  ConstantPlan plan{.options = options(), .launch = launch_, .kernel = kernel_, .constant = edit.constant};
  plan.constant.file = shown == shown_files_.end() ? -1 : static_cast<std::int32_t>(shown - shown_files_.begin());
  plan.add_values(document, edit.values);
  // A value that was just set may be wrong, and must not become the standard.
  if (change_) {
    const auto before = values_before_.find(edit.constant.name);
    plan.baseline = {change_->options.build, before != values_before_.end() ? before->second : edit.constant.value};
  }
  swept_ = edit.constant.name;
  values_to_come_ = edit.values.size();
  results_.clear();
  deleter_.add(std::exchange(job_, std::make_unique<ConstantJob>(std::move(plan), wake_)));
}

void ProgramEditor::run_form() {
  change_.reset();
  wants_run_ = is_form_unshown_ = true;
}

void ProgramEditor::on(const viz::edit::ChooseKernel& edit) {
  options_.build.launch = {.kernel = edit.name};
  run_form();
}

void ProgramEditor::on(const viz::edit::SetField& edit) {
  options_.build.launch.values[edit.name] = edit.value;
  run_form();
}

void ProgramEditor::on(const viz::edit::SetFill& edit) {
  options_.build.launch.fills[edit.name] = edit.fill;
  run_form();
}

void ProgramEditor::on(viz::edit::Stop /*edit*/) {
  deleter_.add(std::move(job_));
  for (const SourceFile& file : shown_files_) texts_run_[file.name] = file.text;
  say("");
}

bool ProgramEditor::take_run_request() {
  if (!std::exchange(wants_run_, false)) return false;
  has_rerun_ = true;
  deleter_.add(std::move(job_));
  for (const Document& document : documents_) texts_run_[document.name()] = document.text();
  state_.diagnostics.clear();
  say("Building", Tone::Neutral, "", true);
  return true;
}

void ProgramEditor::note_progress(const Progress& progress, std::uint32_t launch) {
  say(progress.text.empty() ? fmt::format("Running to launch {}", launch) : progress.text, Tone::Neutral, "", true);
}

void ProgramEditor::note_shown() {
  is_state_stale_ = true;
  is_form_unshown_ = false;
  state_.earlier_verdict = std::exchange(state_.verdict, std::nullopt);
  if (!change_) return say("");
  say(fmt::format("{} = {}: comparing", change_->constant.name, change_->variants.front().value), Tone::Neutral, "",
      true);
  swept_.clear();
  job_ = std::make_unique<ConstantJob>(*change_, wake_);
}

void ProgramEditor::note_failed(const RunEnd& end) {
  const auto error = std::ranges::find(state_.diagnostics, Severity::Error, &Diagnostic::severity);
  std::string detail = end.message;
  if (error != state_.diagnostics.end())
    detail = (error->line == 0 ? "" : fmt::format("{}:{}: ", error->file_name, error->line)) + error->message;
  const std::string subject =
      change_ ? fmt::format("{} = {}: failed", change_->constant.name, change_->variants.front().value)
              : "Could not run";
  say(subject + " · showing the last good run", Tone::Error, detail);
  state_.is_detail_diagnostic = error != state_.diagnostics.end();
}

}  // namespace wg::app

// The open program's files, launch form and constants: carries out edits, and says when to run the program again.
#pragma once

#include <set>

#include "app/gui/editing/edit_recovery.h"
#include "app/gui/shell/background_deleter.h"
#include "app/session/constants/constant_trials.h"
#include "viz/model/panels/edits.h"
#include "viz/widgets/question.h"

namespace wg::app {

class ProgramEditor {
 public:
  /// `options` are for any further run of the program. `wake` is called on any thread when update() has work.
  /// Unsaved edits are copied into the folder `recovery`, unless that is empty.
  ProgramEditor(SessionOptions options, std::function<void()> wake, std::filesystem::path recovery = {});

  [[nodiscard]] const viz::EditState& state() const { return state_; }
  [[nodiscard]] bool has_unsaved() const { return std::ranges::any_of(documents_, &Document::is_unsaved); }
  /// Whether other values of a constant are being run, and timed.
  [[nodiscard]] bool is_timing() const { return job_ != nullptr; }
  /// With the texts and the form as they are now.
  [[nodiscard]] SessionOptions options() const;
  void run_unoptimised() { options_.build.debug = wants_run_ = true; }
  void run_with(std::vector<std::string> arguments) {
    options_.program_arguments = std::move(arguments);
    wants_run_ = true;
  }
  [[nodiscard]] bool wants_run() const { return wants_run_; }
  /// These files of the program are not offered for editing. Call it before follow().
  void leave_out(std::vector<std::filesystem::path> files) { left_out_ = std::move(files); }

  /// Follows the newest run, shown or not: its files, form and messages.
  void follow(const Session& session, const Recording& recording);
  /// Takes in saves and trials. `shown` is the run on screen, and `launch` the one selected in it, or 0.
  void update(Recording& shown, std::uint32_t launch);
  void apply(const viz::Edit& edit);
  /// Sets or sweeps the constant that sets the block of that launch of the run on screen.
  void try_block_constant(const Recording& shown, const Launch& launch, std::optional<std::int64_t> value);
  /// Also over changes on disk. False, with the reason in the state, if a file could not be saved.
  [[nodiscard]] bool save_all();
  void discard_all();
  /// What to ask before unsaved edits are left behind.
  [[nodiscard]] viz::Question unsaved_question() const;
  /// Whether to restore the edits that an earlier window left, if one did.
  [[nodiscard]] std::optional<viz::Question> offer() const;
  void settle_offer(viz::Answer answer);

  /// Whether a new run is wanted since the last call. The caller then tells how it goes.
  [[nodiscard]] bool take_run_request();
  [[nodiscard]] bool has_rerun() const { return has_rerun_; }
  void note_progress(const Progress& progress, std::uint32_t launch);
  void note_shown();
  void note_failed(const RunEnd& end);

 private:
  void on(const viz::edit::Type& edit);
  void on(viz::edit::Run /*edit*/) { wants_run_ = true; }
  void on(viz::edit::Save edit);
  void on(viz::edit::Revert edit);
  void on(viz::edit::Keep edit) { documents_[edit.file].keep_edits(); }
  void on(const viz::edit::SetConstant& edit);
  void on(const viz::edit::Sweep& edit);
  void on(const viz::edit::ChooseKernel& edit);
  void on(const viz::edit::SetField& edit);
  void on(const viz::edit::SetFill& edit);
  void on(viz::edit::Stop edit);

  void say(std::string text, Tone tone = Tone::Neutral, std::string detail = {}, bool is_busy = false);
  void run_form();
  void take_saves();
  void keep_copies();
  void take_trials(Recording& shown);
  [[nodiscard]] bool save();
  [[nodiscard]] bool has_run(const Document& document) const;

  SessionOptions options_;
  std::function<void()> wake_;
  std::vector<Document> documents_;
  std::vector<std::filesystem::path> left_out_;
  /// Their names in a recording.
  std::set<std::string> left_out_names_;
  EditRecovery recovery_;
  FileWatch watch_;
  viz::EditState state_;
  bool is_state_stale_ = true;
  bool wants_run_ = false;
  bool has_rerun_ = false;
  /// What the newest run was given, by a document's name.
  std::map<std::string, std::string> texts_run_;
  std::vector<SourceFile> shown_files_;
  /// Whether the launch form has changed since the run on screen began.
  bool is_form_unshown_ = false;
  std::uint32_t launch_ = 0;
  std::string kernel_;

  /// From the first change of a constant until any other edit: the program as it was, and the last change.
  std::optional<ConstantPlan> change_;
  std::map<std::string, std::int64_t> values_before_;
  std::unique_ptr<ConstantJob> job_;
  /// The constant that the job sweeps, and how many of its values have come. Empty if the job judges a change.
  std::string swept_;
  std::size_t values_to_come_ = 0;
  std::map<Result, int> results_;
  BackgroundDeleter deleter_;
};

}  // namespace wg::app

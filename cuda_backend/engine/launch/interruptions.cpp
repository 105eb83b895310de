#include "cuda_backend/engine/launch/interruptions.h"

#include <fmt/format.h>

#include <utility>

#include "cuda_backend/engine/findings/fault_findings.h"

namespace wg::engine {

void end_by_timeout(LaunchReporter& reporter, const Kernel& kernel, const PassTimeout& timeout) {
  if (!reporter.has_ended()) {
    const LoopPosition place = timeout.loop.value_or(LoopPosition{kernel.file, kernel.line});
    reporter.send(
        error_finding(FindingKind::Timeout, place.file, place.line,
                      fmt::format("The kernel was still running{} after {} s{}, so {}.",
                                  timeout.loop ? " this loop" : "", reporter.timeout_seconds(), timeout.remark,
                                  reporter.is_trial() ? "this trial was stopped" : "the program was ended")));
  }
  if (reporter.is_trial()) throw TrialTimeout();
  if (!reporter.is_detached()) reporter.send(LaunchEnd{});
  throw EndProgram();
}

void report_interruptions(LaunchReporter& reporter, const Kernel& kernel, const std::function<void()>& passes,
                          const std::function<void()>& send_found) try {
  passes();
} catch (const PassTimeout& timeout) {
  if (send_found && !reporter.is_trial()) send_found();
  end_by_timeout(reporter, kernel, timeout);
} catch (const PassCancelled& cancelled) {
  if (send_found) send_found();
  if (cancelled.loop && !reporter.has_ended()) {
    Finding finding = error_finding(FindingKind::Cancelled, cancelled.loop->file, cancelled.loop->line,
                                    "The kernel was running this loop when the run was cancelled.");
    finding.severity = Severity::Warning;
    reporter.send(std::move(finding));
  }
  throw EndProgram();
}

std::optional<std::string> failure_of(const std::function<void()>& pass) try {
  pass();
  return std::nullopt;
} catch (const PassTimeout&) {
  return TrialTimeout().what();
} catch (const PassCancelled&) {
  throw EndProgram();
} catch (const GpuLost&) {
  throw;
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace wg::engine

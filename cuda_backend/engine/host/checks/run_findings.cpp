#include "cuda_backend/engine/host/checks/run_findings.h"

#include <algorithm>

namespace wg::engine {

void RunFindings::add(const FindingKind& kind, Severity severity, std::initializer_list<CallPlace> places,
                      std::string message) {
  has_error_ = has_error_ || severity == Severity::Error;
  Finding finding{.kind = kind, .severity = severity, .file = places.begin()->line.file, .message = std::move(message)};
  std::set<SourceLine> lines;
  for (const auto& [call, line] : places) {
    if (lines.insert(line).second && line.file >= 0 && line.file == finding.file) finding.lines.push_back(line.line);
    finding.calls.push_back(call);
  }
  std::ranges::sort(finding.calls);
  std::set<std::set<SourceLine>>& told = told_[kind];
  if (client_ != nullptr && told.size() < kMostOfAKind && told.insert(std::move(lines)).second)
    client_->send(std::move(finding));
}

}  // namespace wg::engine

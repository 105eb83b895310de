// The events and commands as plain C++ values. events.fbs defines and documents their fields.
#pragma once

#include <variant>

#include "core/trace/values.h"
#include "events_generated.h"

namespace wg {

using wire::Activity;
using wire::CallTime;
using wire::ElementDifference;
using wire::HostCallKind;
using wire::HostMemory;
using wire::LineOrigin;
using wire::Mark;
using wire::MarkKind;
using wire::Moment;
using wire::NoticeKind;
using wire::Outcome;
using wire::OutputStream;
using wire::Resource;
using wire::Result;
using wire::Severity;
using wire::SiteKind;
using wire::Space;
using wire::TraceEvent;
using wire::UnaskedSteps;
using wire::ValueType;
using wire::VariableKind;

using RunInfo = wire::RunInfoT;
using SourceFile = wire::SourceFileT;
using Sources = wire::SourcesT;
using Device = wire::DeviceT;
using Progress = wire::ProgressT;
using Diagnostic = wire::DiagnosticT;
using Output = wire::OutputT;
using RunEnd = wire::RunEndT;
using Site = wire::SiteT;
using Parameter = wire::ParameterT;
using Listing = wire::ListingT;
using Kernel = wire::KernelT;
using Occupancy = wire::OccupancyT;
using LaunchBegin = wire::LaunchBeginT;
using Field = wire::FieldT;
using Array = wire::ArrayT;
using Arrays = wire::ArraysT;
using SiteCount = wire::SiteCountT;
using ArrayTraffic = wire::ArrayTrafficT;
using Counts = wire::CountsT;
using Footprint = wire::FootprintT;
using Footprints = wire::FootprintsT;
using Schedule = wire::ScheduleT;
using WarpTrace = wire::WarpTraceT;
using BlockTrace = wire::BlockTraceT;
using Timing = wire::TimingT;
using Finding = wire::FindingT;
using Notice = wire::NoticeT;
using Stopped = wire::StoppedT;
using LaunchEnd = wire::LaunchEndT;
using Inputs = wire::InputsT;
using HostCall = wire::HostCallT;
using CallValues = wire::CallValuesT;
using CallTimes = wire::CallTimesT;
using Trial = wire::TrialT;
using ArrayDifference = wire::ArrayDifferenceT;
using Verdict = wire::VerdictT;
using Layer = wire::LayerT;
using Cells = wire::CellsT;
using Variable = wire::VariableT;
using TwinLine = wire::TwinLineT;
using Twin = wire::TwinT;
using Steps = wire::StepsT;
using Configure = wire::ConfigureT;
using Resume = wire::ResumeT;
using TraceBlock = wire::TraceBlockT;
using Cancel = wire::CancelT;
using TryShape = wire::TryShapeT;
using AskSteps = wire::AskStepsT;
using AskCells = wire::AskCellsT;

/// The lowest number of a trial.
inline constexpr std::uint32_t kFirstTrial = 1U << 31;

/// Alternatives are in the order of the schema's unions.
using Event = std::variant<RunInfo, Sources, Device, Progress, Diagnostic, Output, RunEnd, Kernel, LaunchBegin, Arrays,
                           Counts, Footprints, Schedule, BlockTrace, Timing, Finding, Notice, Stopped, LaunchEnd,
                           Inputs, HostCall, Verdict, Cells, Twin, Steps, CallValues, CallTimes>;
using Command = std::variant<Configure, Resume, TraceBlock, Cancel, TryShape, AskSteps, AskCells>;

[[nodiscard]] constexpr bool is_access(SiteKind kind) {
  return kind == SiteKind::Load || kind == SiteKind::Store || kind == SiteKind::Atomic;
}

[[nodiscard]] constexpr bool is_copy(HostCallKind kind) {
  return kind == HostCallKind::CopyToDevice || kind == HostCallKind::CopyToHost || kind == HostCallKind::CopyOnDevice;
}

/// Whether it makes, frees, reads or changes device memory, other than by a kernel.
[[nodiscard]] constexpr bool uses_device_memory(HostCallKind kind) {
  return kind <= HostCallKind::Fill || kind == HostCallKind::Library;
}

[[nodiscard]] constexpr bool is_trouble(HostCallKind kind) {
  return kind == HostCallKind::Failed || kind == HostCallKind::HostCode;
}

/// Whether it gives the GPU something to do that takes time.
[[nodiscard]] constexpr bool is_work(HostCallKind kind) {
  return is_copy(kind) || kind == HostCallKind::Fill || kind == HostCallKind::Launch || kind == HostCallKind::Graph ||
         kind == HostCallKind::Library;
}

}  // namespace wg

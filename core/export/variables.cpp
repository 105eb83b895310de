#include "core/export/variables.h"

#include "core/analysis/steps/launch_steps.h"
#include "core/explain/working/workings.h"
#include "core/export/json_values.h"

namespace wg {
namespace {

Json step_json(const Recording& recording, const LaunchSteps& steps, ThreadId thread, std::size_t index,
               const StepWorking& working) {
  const LineStep& step = steps.of(thread)[index];
  const Twin& twin = *steps.twin();
  Json numbers = Json::object();
  Json pointers = Json::object();
  for (const auto& [number, bits] : steps.variables_after(thread, index)) {
    const Variable& variable = twin.variables[number];
    const Component component =
        component_of(Field{.type = variable.type, .value_type = variable.value_type, .bytes = variable.bytes});
    if (variable.kind == VariableKind::Pointer) {
      pointers[variable.name] = pointer_json(steps.arrays(), bits);
    } else {
      numbers[variable.name] = variable.kind == VariableKind::Truth ? Json(bits != 0) : number_json(component, bits);
    }
  }
  return {{"line", step.line.line},
          {"variables", std::move(numbers)},
          {"pointers", std::move(pointers)},
          {"working", working.parts},
          {"file", step.line.file < 0 ? Json() : Json(recording.files()[step.line.file].name)},
          {"function", twin.lines[step.twin_line].function},
          {"depth", step.depth},
          {"resumes", step.resumes}};
}

}  // namespace

ThreadVariables variables_json(const Recording& recording, const Launch& launch, ThreadId thread) {
  const LaunchSteps steps(recording, launch, {thread.block}, true);
  const ThreadWorking working = Workings(recording, launch, steps).start_of(thread, SIZE_MAX);
  const bool is_capped = steps.is_capped(thread);
  std::string text = open_json({{"launch", launch.begin.launch},
                                {"kernel", recording.kernel_of(launch).name},
                                {"block", shape_json(launch.begin.grid.position_of(thread.block))},
                                {"thread", shape_json(launch.begin.block.position_of(thread.thread))},
                                {"simulated", recording.device()->simulated},
                                {"capped", is_capped},
                                {"remark", launch.steps.remark.empty() ? Json() : Json(launch.steps.remark)}});
  text += "\"steps\":[";
  for (std::size_t index = 0; index < steps.of(thread).size(); ++index)
    text +=
        (index == 0 ? "\n  " : ",\n  ") + json_line(step_json(recording, steps, thread, index, working.steps[index]));
  return {text + "]}\n", is_capped};
}

}  // namespace wg

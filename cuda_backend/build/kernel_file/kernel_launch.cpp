#include "cuda_backend/build/kernel_file/kernel_launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/explain/wording.h"
#include "core/text/regex.h"
#include "cuda_backend/build/guess/block_guess.h"
#include "cuda_backend/build/guess/size_guess.h"
#include "cuda_backend/build/inputs/options.h"
#include "cuda_backend/plan/symbols.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::build {
namespace {

using Kind = FormField::Kind;

constexpr std::uint32_t kMaxThreads = 1024;
constexpr std::uint64_t kMaxArrayBytes = std::uint64_t{4} << 30;
/// Room for an element whose type is a struct.
constexpr std::uint32_t kOpaqueBytes = 64;
constexpr std::uint64_t kSharedBytesPerThread = 16;
/// What the sizes are while blocks are tried: larger than any, so that no check of an index keeps threads out.
constexpr std::uint64_t kTrialSide = 2048;

bool matches(const std::string& name, const char* pattern) { return Regex(pattern, Regex::Case::Ignored).is_in(name); }

/// The value for a whole number whose name says that it is no size of an array; else null.
const char* small_number(const std::string& name, int dimensions) {
  if (matches(name, "^(off|start|first|base|begin)|offset$")) return "0";
  if (matches(name, "chan|^(mask|filter|kernel|k|win|window)_?(w|h|width|height|size|len|length|dim)$")) return "3";
  if (matches(name, "(bins|buckets)$|^(bin|bucket)_?count$")) return "256";
  // It may count bytes or elements.
  if (matches(name, "pitch")) return "4096";
  // In a picture or matrix, a stride is the length of a row.
  if (matches(name, "^stride")) return dimensions > 1 ? nullptr : "1";
  const bool is_small = matches(name,
                                "^(step|shift|iter|rep|round|pad|seed|val|factor|scale|unroll|coarse)|radius|halo|"
                                "^(level|phase|stage|pass|pivot|row|col|key|target)$");
  return is_small ? "1" : nullptr;
}

/// Alone, these are the indices of an outer loop, or a small count. Beside an m they are the sides of a matrix.
const char* loop_index(const std::string& name, const std::vector<Parameter>& parameters) {
  if (std::ranges::any_of(parameters, [](const Parameter& other) { return matches(other.name, "^m$"); }))
    return nullptr;
  return name == "k" ? "4" : name == "j" ? "2" : nullptr;
}

bool holds_row_starts(const std::string& name) { return matches(name, "(row|col)_?(ptr|start)|indptr|offsets|starts"); }

Fill likely_fill(const std::string& name, NumberKind kind, bool is_input) {
  if (!is_input && matches(name, "out|res|sum|total|hist|bin|count|dst|dest|^c$")) return Fill::Zeros;
  const bool is_whole = kind == NumberKind::Signed || kind == NumberKind::Unsigned;
  return is_whole && (holds_row_starts(name) || matches(name, "idx|index|indices|perm|^map|^pos")) ? Fill::Index
                                                                                                   : Fill::Random;
}

/// The first kernel that the pattern matches as a whole, or else in part. `names_of` gives what one may be called.
template <class Names>
const KernelHead* best_match(const std::vector<KernelHead>& heads, const Regex& pattern, Names names_of) {
  const KernelHead* partial = nullptr;
  for (const KernelHead& head : heads) {
    for (const std::string& name : names_of(head)) {
      if (pattern.matches(name)) return &head;
      if (partial == nullptr && pattern.is_in(name)) partial = &head;
    }
  }
  return partial;
}

NumberKind kind_of(const Array& pointee) {
  const std::string& type = pointee.type;
  if (pointee.element_bytes == 0 || type.ends_with('*') || type == "bool") return NumberKind::Opaque;
  if (type.find("bfloat") != std::string::npos) return NumberKind::Bfloat;
  if (type.find("half") != std::string::npos) return NumberKind::Half;
  if (type.starts_with("float") || type.starts_with("double")) return NumberKind::Float;
  return type.starts_with('u') || type == "size_t" ? NumberKind::Unsigned : NumberKind::Signed;
}

[[noreturn]] void refuse(const FormField& field, std::string_view wanted) {
  throw BuildError(fmt::format("In the launch form, {} must be {}, not \"{}\".", field.name, wanted, field.value));
}

std::int64_t whole_number(const FormField& field, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = evaluate(words_of(field.value));
  if (!number || *number < least || *number > most)
    refuse(field, fmt::format("a whole number from {} to {}", least, most));
  return *number;
}

Dim3 shape_in(const FormField& field) {
  static const Regex kShape(R"( *(\d{1,9})(?: *[x,] *(\d{1,9}))?(?: *[x,] *(\d{1,9}))? *)");
  const std::optional<Regex::Groups> match = field.value.size() > 64 ? std::nullopt : kShape.match(field.value);
  if (!match) refuse(field, "one to three numbers, such as 256 or 16x16");
  const auto part = [&](int i) {
    return match->at(i).empty() ? 1 : static_cast<std::uint32_t>(std::stoul(match->at(i)));
  };
  return {part(1), part(2), part(3)};
}

std::string shape_field(Dim3 shape, int dimensions) {
  return fmt::to_string(
      fmt::join(std::span<const std::uint32_t>(std::array{shape.x, shape.y, shape.z}).first(dimensions), "x"));
}

std::uint64_t scalar_bits(const FormField& field, const HostArgument& argument) {
  if (argument.kind == NumberKind::Float) {
    double number = 0;
    const char* end = field.value.data() + field.value.size() - (field.value.ends_with('f') ? 1 : 0);
    const auto [stop, error] = std::from_chars(field.value.data(), end, number);
    if (error != std::errc() || stop != end) refuse(field, "a number");
    return argument.bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                               : std::bit_cast<std::uint64_t>(number);
  }
  if (field.note == "bool") return field.value == "true" ? 1 : field.value == "false" ? 0 : whole_number(field, 0, 1);
  const bool is_signed = argument.kind == NumberKind::Signed;
  const std::int64_t most = INT64_MAX >> std::max<int>(0, 64 - 8 * argument.bytes - (is_signed ? 0 : 1));
  return static_cast<std::uint64_t>(whole_number(field, is_signed ? -most - 1 : 0, most));
}

}  // namespace

KernelLaunch::KernelLaunch(std::span<const SourceFile> files, LaunchChoices choices, const std::string& pattern)
    : files_(files.begin(), files.end()), constants_(find_constants(files, "")), choices_(std::move(choices)) {
  for (const SourceFile& file : files_) {
    for (KernelHead& head : kernels_in(words_.emplace_back(words_of(file.text)))) {
      if (std::ranges::find(form_.kernels, head.name) != form_.kernels.end()) continue;
      form_.kernels.push_back(head.name);
      heads_.push_back(std::move(head));
    }
  }
  if (heads_.empty()) throw BuildError("The file has no main function, and no whole kernel was found in it.");
  if (const auto chosen = std::ranges::find(heads_, choices_.kernel, &KernelHead::name); chosen != heads_.end()) {
    choose_kernel(*chosen);
    return;
  }
  // What was set for a kernel that has since been renamed or removed does not fit this one.
  if (!choices_.kernel.empty()) choices_ = {};
  const KernelHead* match = best_match(heads_, Regex(pattern), [this](const KernelHead& head) {
    choose_kernel(head);
    return std::array{head.name, expression(), "(anonymous namespace)::" + head.name};
  });
  if (match == nullptr) {
    throw BuildError(fmt::format("The file has no main function, and --kernel {} matches none of its kernels: {}.",
                                 pattern, fmt::join(form_.kernels, ", ")));
  }
  choose_kernel(*match);
}

void KernelLaunch::choose_kernel(const KernelHead& head) {
  head_ = head;
  form_.kernel = head_.name;
  form_.fields.clear();
  const bool is_flat = !mentions({"threadIdx", ".", "y"}) && !mentions({"blockIdx", ".", "y"});
  for (const auto& [name, kind, preset] : head_.template_parameters) {
    const char* small = small_number(name, 1);
    const char* guess = kind == "typename" || kind == "class" ? "float"
                        : kind == "bool"                      ? "true"
                        : small != nullptr                    ? small
                        : is_flat                             ? "256"
                                                              : "16";
    add(Kind::Template, name, kind, preset.empty() ? guess : preset);
  }
}

bool KernelLaunch::is_chosen(const std::string& field) const {
  const auto chosen = choices_.values.find(field);
  return chosen != choices_.values.end() && !chosen->second.empty();
}

FormField& KernelLaunch::add(Kind kind, std::string name, std::string note, std::string preset) {
  if (is_chosen(name)) preset = choices_.values.at(name);
  return form_.fields.emplace_back(FormField{kind, std::move(name), std::move(note), std::move(preset)});
}

const FormField& KernelLaunch::field(const std::string& name) const {
  return *std::ranges::find(form_.fields, name, &FormField::name);
}

std::string KernelLaunch::expression() const {
  std::vector<std::string> arguments;
  arguments.reserve(head_.template_parameters.size());
  for (const TemplateParameter& parameter : head_.template_parameters) arguments.push_back(field(parameter.name).value);
  return arguments.empty() ? head_.name : fmt::format("{}<{}>", head_.name, fmt::join(arguments, ", "));
}

bool KernelLaunch::mentions(std::initializer_list<std::string_view> words) const {
  return !std::ranges::search(head_.words, words, {}, &Word::text).empty();
}

std::vector<guess::NamedNumber> KernelLaunch::named_numbers() const {
  std::vector<guess::NamedNumber> numbers;
  for (const FormField& one : form_.fields) {
    if (one.kind == Kind::Template) numbers.push_back({one.name, evaluate(words_of(one.value)).value_or(0), true});
  }
  for (const Constant& constant : constants_) {
    const bool is_own = mentions({constant.name});
    const auto uses = [&](const KernelHead& head) {
      return std::ranges::count(head.words, constant.name, &Word::text) > 0;
    };
    // What only another kernel uses says nothing of this one.
    if (is_own || std::ranges::none_of(heads_, uses)) numbers.push_back({constant.name, constant.value, is_own});
  }
  return numbers;
}

std::uint32_t KernelLaunch::most_threads() const {
  const auto bound = std::ranges::find(head_.words, "__launch_bounds__", &Word::text);
  if (head_.words.end() - bound < 3) return kMaxThreads;
  const std::vector<guess::NamedNumber> numbers = named_numbers();
  const auto named = std::ranges::find(numbers, bound[2].text, &guess::NamedNumber::name);
  const std::int64_t most = named != numbers.end() ? named->value : evaluate({&bound[2], 1}).value_or(0);
  return most >= 1 && most <= kMaxThreads ? static_cast<std::uint32_t>(most) : kMaxThreads;
}

guess::SizedParameter KernelLaunch::add_parameter(const KernelPlan& kernel, std::size_t index, int dimensions) {
  const std::vector<Parameter>& parameters = kernel.kernel->parameters;
  const auto& [name, type] = std::tie(parameters[index].name, parameters[index].type);
  const ParameterPlan& parameter = kernel.parameters[index];
  HostArgument& argument = job_.arguments.emplace_back(HostArgument{.name = name, .bytes = parameter.bytes});
  if (!parameter.is_scalar) return {};
  if (parameter.value_type != ValueType::Bits) {
    argument.kind = parameter.value_type == ValueType::Float    ? NumberKind::Float
                    : parameter.value_type == ValueType::Signed ? NumberKind::Signed
                                                                : NumberKind::Unsigned;
    const char* value = argument.kind == NumberKind::Float ? "2" : small_number(name, dimensions);
    if (value == nullptr) value = loop_index(name, parameters);
    if (argument.bytes < 4) value = "1";
    const FormField& field = add(Kind::Scalar, name, plain_type(type), value == nullptr ? "" : value);
    if (field.value.empty()) return {.is_open = true};
    return {.argument = {.bits = scalar_bits(field, argument)}, .is_set = value == nullptr};
  }
  const Array& pointee = *parameter.pointee;
  argument.kind = kind_of(pointee);
  const std::uint32_t element_bytes = pointee.element_bytes == 0 ? kOpaqueBytes : pointee.element_bytes;
  // For now, the numbers in one element: 4 for a float4.
  const bool is_vector = argument.kind != NumberKind::Opaque && matches(pointee.type, "[a-z][2-4]$");
  argument.count = is_vector ? pointee.type.back() - '0' : 1;
  argument.bytes = element_bytes / static_cast<std::uint32_t>(argument.count);
  const bool is_input = type.substr(0, type.find('*')).find("const") != std::string::npos;
  argument.is_output = !is_input && argument.kind != NumberKind::Opaque;
  FormField& array = add(Kind::Buffer, name, pointee.type + "[]", "");
  array.fill = likely_fill(name, argument.kind, is_input);
  if (const auto chosen = choices_.fills.find(name); chosen != choices_.fills.end()) array.fill = chosen->second;
  if (argument.kind == NumberKind::Opaque) array.fill = Fill::Zeros;
  return {.argument = {.fill = array.fill}, .element_bytes = element_bytes, .has_end_mark = holds_row_starts(name)};
}

guess::GuessedLaunch KernelLaunch::add_parameters(const KernelPlan& kernel, std::string_view ptx) {
  job_.symbol = kernel.symbol;
  const ptx::Module module = ptx::parse(ptx);
  const ptx::Function& function = *module.function(kernel.symbol);
  const guess::DryKernel dry(module, function);
  const int dimensions = guess::dimensions_of(dry);

  add(Kind::Shape, kBlockField, "", "");
  add(Kind::Shape, kGridField, "", "");
  const bool has_dynamic_shared = std::ranges::any_of(kernel.variables, [](const VariablePlan& variable) {
    return variable.array->space == Space::Shared && variable.array->bytes == 0;
  });
  if (has_dynamic_shared) add(Kind::Shape, kSharedField, "bytes", "");
  std::vector<guess::SizedParameter> parameters;
  parameters.reserve(kernel.parameters.size());
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) parameters.push_back(add_parameter(kernel, i, dimensions));

  // A shape that no GPU takes is launched as it is, so that the finding says why, but nothing can be learnt from it.
  const auto chosen_shape = [&](const char* name, std::uint64_t most) -> std::optional<Dim3> {
    const Dim3 shape = is_chosen(name) ? shape_in(field(name)) : Dim3{};
    const bool is_valid =
        shape.volume() >= 1 && shape.volume() <= most && std::max({shape.x, shape.y, shape.z}) <= most;
    return is_valid ? std::optional(shape) : std::nullopt;
  };
  const std::optional<Dim3> chosen_block = chosen_shape(kBlockField, kMaxThreads);
  const auto [block, is_stated] = chosen_block ? guess::BlockGuess{*chosen_block, true}
                                               : guess::guess_block(dry, guess::with_sizes(parameters, kTrialSide),
                                                                    named_numbers(), most_threads());
  const guess::SizeGuess sizes = guess::guess_sizes(dry, parameters, block, chosen_shape(kGridField, INT32_MAX));

  // Each returns whether the value is a guess.
  const auto fill_in = [&](const std::string& name, std::string value) {
    const auto found = std::ranges::find(form_.fields, name, &FormField::name);
    if (found != form_.fields.end() && found->value.empty()) found->value = std::move(value);
    return found != form_.fields.end() && !is_chosen(name);
  };
  guess::Guesses guesses;
  guesses.has_block = fill_in(kBlockField, shape_field(block, dimensions)) && !is_stated;
  guesses.has_grid = fill_in(kGridField, shape_field(sizes.launch.grid, dimensions));
  guesses.has_shared_bytes = fill_in(
      kSharedField, std::to_string(std::max(sizes.dynamic_shared_bytes, block.volume() * kSharedBytesPerThread)));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool is_array = parameters[i].argument.fill.has_value();
    const std::uint64_t value = is_array ? sizes.lengths[i] : sizes.launch.arguments[i].bits;
    // A struct has no field, and is all zeros.
    if (fill_in(job_.arguments[i].name, std::to_string(value)) || !kernel.parameters[i].is_scalar)
      (is_array ? guesses.lengths : guesses.values).insert(i);
    if (parameters[i].is_open) guesses.sizes.insert(i);
  }
  guesses.sentence = guess_sentence();
  return {std::move(guesses), kernel, function};
}

std::string KernelLaunch::guess_sentence() const {
  std::vector<std::string> parts;
  for (const FormField& one : form_.fields) {
    if (is_chosen(one.name)) continue;
    if (one.kind == Kind::Buffer) {
      const char* contents = one.fill == Fill::Random  ? "random number"
                             : one.fill == Fill::Index ? "rising number"
                             : one.fill == Fill::Ones  ? "one"
                                                       : "zero";
      parts.push_back(fmt::format("{} = {}", one.name, counted(std::stoull(one.value), contents)));
    } else if (one.name == kSharedField) {
      parts.push_back(one.value + " bytes of dynamic shared memory");
    } else if (one.kind == Kind::Shape) {
      parts.push_back((one.name == kBlockField ? "block " : "grid ") + one.value);
    } else {
      parts.push_back(one.name + " = " + one.value);
    }
  }
  for (const HostArgument& argument : job_.arguments) {
    if (std::ranges::count(form_.fields, argument.name, &FormField::name) == 0)
      parts.push_back(argument.name + " = zeros");
  }
  if (parts.empty()) return {};
  return fmt::format(
      "The file has no main, so Warpglass guessed this launch: {}. The window's Launch tab changes it{}.",
      fmt::join(parts, ", "), form_.kernels.size() > 1 ? ", and --kernel chooses another kernel" : "");
}

HostJob KernelLaunch::job(const std::filesystem::path& image_file) const {
  HostJob job = job_;
  job.image_file = image_file;
  job.grid = shape_in(field(kGridField));
  job.block = shape_in(field(kBlockField));
  for (const FormField& one : form_.fields) {
    if (one.name == kSharedField) job.shared_bytes = static_cast<std::uint64_t>(whole_number(one, 0, INT32_MAX));
    if (one.kind != Kind::Scalar && one.kind != Kind::Buffer) continue;
    HostArgument& argument = *std::ranges::find(job.arguments, one.name, &HostArgument::name);
    if (one.kind == Kind::Scalar) {
      argument.bits = scalar_bits(one, argument);
    } else {
      argument.count *=
          whole_number(one, 1, static_cast<std::int64_t>(kMaxArrayBytes / argument.bytes / argument.count));
      argument.fill = one.fill;
    }
  }
  return job;
}

}  // namespace wg::build

#include "tests/engines/modelled/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace wg::test::modelled {
namespace {

constexpr int kFollowedThreads = 6;
constexpr std::array<const char*, 3> kAxes{"x", "y", "z"};
constexpr std::array<const char*, 3> kSides{"width", "height", "depth"};
constexpr std::array<int, kTableCount> kTable{5, -3, 8, 0, 21, -13, 2, 34};

/// `out` is fresh memory, so only what a kernel writes there has a value.
constexpr const char* kHostCode = R"(template <class T, class Fill>
T* filled(int count, Fill fill) {
  T host[2048], *device;
  for (int k = 0; k < count; ++k) host[k] = fill(k);
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}
int* fresh(int count) {
  int* device;
  cudaMalloc(&device, count * sizeof(int));
  return device;
}
float* quarters(int count) { return filled<float>(count, [](int k) { return k * 0.25f; }); }
int main() {
  const int* in = filled<int>(64, [](int k) { return k * 37 % 101 - 50; });
  const float* weights = filled<float>(64, [](int k) { return (k - 20) / 3.0f; });
)";

std::array<std::uint32_t, 3> sides_of(Dim3 shape) { return {shape.x, shape.y, shape.z}; }

std::vector<Cell> cells(int count, const std::function<std::optional<Value>(int)>& value) {
  std::vector<Cell> all;
  all.reserve(count);
  for (int k = 0; k < count; ++k) all.push_back({value(k), value(k)});
  return all;
}

/// One kernel with its device functions, and its launch.
class KernelWriter {
 public:
  KernelWriter(Dice& dice, Source& source, int kernel)
      : dice_(&dice),
        source_(&source),
        number_(kernel),
        rank_(kernel % 3 + 1),
        is_strided_(rank_ == 1 && kernel % 2 == 1) {
    std::array<std::uint32_t, 3> threads{1, 1, 1};
    std::array<std::uint32_t, 3> blocks{1, 1, 1};
    for (int axis = 0; axis < rank_; ++axis) {
      threads[axis] = dice.between(2, std::array{70, 9, 4}[rank_ - 1]);
      blocks[axis] = dice.between(1, rank_ == 3 ? 2 : 3);
      const int covered = static_cast<int>(threads[axis] * blocks[axis]);
      size_[axis] = is_strided_ ? dice.between(covered, 3 * covered) : std::max(2, covered - dice.between(0, 2));
    }
    block_ = {threads[0], threads[1], threads[2]};
    grid_ = {blocks[0], blocks[1], blocks[2]};
  }

  Outcome write() {
    Outcome outcome{.first_line = source_->lines + 1};
    std::vector<Function> functions;
    for (int left = dice_->between(0, 2); left > 0; --left) functions.push_back(write_function(functions));
    const Statement body = write_kernel(functions);
    outcome.last_line = source_->lines;
    run(body, outcome);
    return outcome;
  }

  [[nodiscard]] std::string launch_text() const {
    return fmt::format("  kernel{}<<<dim3({}), dim3({})>>>(in, weights, fresh({}), quarters({}), {}, 1.7f);\n", number_,
                       fmt::join(sides_of(grid_), ", "), fmt::join(sides_of(block_), ", "), count(), count(),
                       fmt::join(size_, ", "));
  }

 private:
  [[nodiscard]] int count() const { return size_[0] * size_[1] * size_[2]; }

  void outer_line(const std::string& text) {
    source_->text += text + "\n";
    ++source_->lines;
  }

  Function write_function(const std::vector<Function>& earlier) {
    Function function{.name = fmt::format("helper{}_{}", number_, earlier.size()),
                      .result = dice_->one_in(2) ? Type::Int : Type::Float};
    Statements code(*dice_, *source_, earlier, function.result);
    function.parameters = {code.add_name("a", Type::Int, false), code.add_name("b", Type::Float, false)};
    outer_line(fmt::format("__device__ {}{} {}(int a, float b) {{",
                           dice_->one_of(std::array{"", "__forceinline__ ", "__noinline__ "}),
                           spelling(function.result), function.name));
    const Statement work = code.random(dice_->between(1, 3), 1);
    function.body = in_turn({work, code.give_back()});
    outer_line("}");
    return function;
  }

  Statement write_kernel(const std::vector<Function>& functions) {
    Statements code(*dice_, *source_, functions, std::nullopt);
    for (const char* side : kSides) parameters_.push_back(code.add_name(side, Type::Int, true));
    parameters_.push_back(code.add_name("scale", Type::Float, false));
    outer_line(
        fmt::format("__global__ void kernel{}(const int* in, const float* weights, int* out, float* sums, "
                    "int width, int height, int depth, float scale) {{",
                    number_));
    std::vector<Statement> body;
    std::vector<std::string> tests;
    std::vector<std::pair<Name, int>> limits;
    for (int axis = 0; axis < rank_; ++axis) {
      const auto index = [axis, grid = grid_, block = block_](const Thread& thread) -> Value {
        return sides_of(grid.position_of(thread.id.block))[axis] * sides_of(block)[axis] +
               sides_of(block.position_of(thread.id.thread))[axis];
      };
      body.push_back(code.declare(kAxes[axis], Type::Int,
                                  {fmt::format("blockIdx.{0} * blockDim.{0} + threadIdx.{0}", kAxes[axis]), index},
                                  true));
      tests.push_back(fmt::format("{} < {}", kAxes[axis], kSides[axis]));
      limits.emplace_back(code.named(kAxes[axis]), size_[axis]);
    }
    const Expression guard{fmt::to_string(fmt::join(tests, " && ")), [limits](const Thread& thread) -> Value {
                             return std::ranges::all_of(limits, [&](const auto& limit) {
                               return thread.variables.at(limit.first.place) < limit.second;
                             });
                           }};
    body.push_back(code.random(dice_->between(1, 3), 2));
    if (dice_->one_in(2)) body.push_back(exchange(code));
    body.push_back(guarded_work(code, guard));
    outer_line("}");
    return in_turn(std::move(body));
  }

  /// Threads pass values to each other through shared memory, once or in each turn of a loop.
  Statement exchange(Statements& code) {
    const auto threads = static_cast<std::uint32_t>(block_.volume());
    code.plain_line(fmt::format("__shared__ int tile[{}];", threads));
    const Statement index = code.declare("t", Type::Int,
                                         {"(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x",
                                          [](const Thread& thread) -> Value { return thread.id.thread; }},
                                         true);
    const Statements::Body round = [&] {
      const Expression value = code.expression(Type::Int, 1);
      const int shift = dice_->between(1, 40);
      std::vector<Statement> lines{code.line(fmt::format("tile[t] = {};", value.text), [value](Thread& thread) {
        thread.shared->at(thread.id.thread) = value.value(thread);
      })};
      lines.push_back(code.line("__syncthreads();", [](Thread&) {}));
      const auto passed = [=](const Thread& thread) { return thread.shared->at((thread.id.thread + shift) % threads); };
      lines.push_back(
          code.declare("passed", Type::Int, {fmt::format("tile[(t + {}) % {}]", shift, threads), passed}, true));
      lines.push_back(code.random(1, 1));
      lines.push_back(code.line("__syncthreads();", [](Thread&) {}));
      return in_turn(std::move(lines));
    };
    return in_turn({index, dice_->one_in(2) ? round() : code.count("round", number(0), number(2), number(1), round)});
  }

  Statement guarded_work(Statements& code, const Expression& guard) {
    const Statements::Body work = [&] { return outputs(code); };
    if (is_strided_) {
      const Expression stride{"gridDim.x * blockDim.x", number(static_cast<int>(grid_.x * block_.x)).value};
      return code.count("i", reading(code.named("x")), reading(code.named("width")), stride, work);
    }
    const Statements::Body indexed = [&] {
      std::vector<Name> axes;
      axes.reserve(rank_);
      for (int axis = 0; axis < rank_; ++axis) axes.push_back(code.named(kAxes[axis]));
      const auto flat = [axes, size = size_](const Thread& thread) {
        Value index = 0;
        for (std::size_t axis = axes.size(); axis-- > 0;)
          index = index * size[axis] + thread.variables.at(axes[axis].place);
        return index;
      };
      constexpr std::array kIndices{"x", "y * width + x", "(z * height + y) * width + x"};
      const Statement index = code.declare("i", Type::Int, {kIndices[rank_ - 1], flat}, true);
      return in_turn({index, work()});
    };
    if (dice_->one_in(2)) return code.branch(guard, indexed);
    const Statement leave = code.line(fmt::format("if (!({})) return;", guard.text), [guard](Thread& thread) {
      if (guard.value(thread) == 0) thread.flow = Flow::Return;
    });
    return in_turn({leave, indexed()});
  }

  Statement outputs(Statements& code) {
    const std::size_t index = code.named("i").place;
    const auto written = [index](Thread& thread, const char* array) -> std::optional<Value>& {
      Cell& cell = thread.global->at(array).at(static_cast<std::size_t>(thread.variables.at(index)));
      cell.writer = thread.id;
      return cell.after;
    };
    const Statements::Body store = [&] {
      const Expression value = code.expression(Type::Int, 2);
      return code.line(fmt::format("out[i] = {};", value.text),
                       [=](Thread& thread) { written(thread, "out") = value.value(thread); });
    };
    const Statements::Body add = [&] {
      const Expression value = code.expression(Type::Float, 2);
      return code.line(fmt::format("sums[i] += {};", value.text), [=](Thread& thread) {
        std::optional<Value>& sum = written(thread, "sums");
        sum = static_cast<float>(sum.value()) + static_cast<float>(value.value(thread));
      });
    };
    const Statement work = code.random(dice_->between(2, 4), 2);
    stores_all_ = dice_->one_in(2);
    const Statement first = stores_all_ ? store() : add();
    const Expression test = code.expression(Type::Bool, 0);
    return in_turn({work, first, code.branch(test, stores_all_ ? add : store)});
  }

  void run(const Statement& body, Outcome& outcome) {
    outcome.arrays = {{"in", cells(kInputCount, [](int k) { return k * 37 % 101 - 50; })},
                      {"weights", cells(kInputCount, [](int k) { return static_cast<float>(k - 20) / 3; })},
                      {"table", cells(kTableCount, [](int k) { return kTable.at(k); })},
                      {"out", cells(count(), [](int) { return std::nullopt; })},
                      {"sums", cells(count(), [](int k) { return k * 0.25; })}};
    if (stores_all_) outcome.shape.assign(size_.rend() - rank_, size_.rend());
    const auto threads = static_cast<std::uint32_t>(block_.volume());
    outcome.steps = {{{0, 0}, {}}, {{grid_.volume() - 1, threads - 1}, {}}};
    for (int more = 2; more < kFollowedThreads; ++more) {
      const std::uint64_t block = dice_->between(0, static_cast<int>(grid_.volume()) - 1);
      outcome.steps[{block, static_cast<std::uint32_t>(dice_->between(0, static_cast<int>(threads) - 1))}];
    }
    const std::array<Value, 4> arguments{Value(size_[0]), Value(size_[1]), Value(size_[2]), 1.7F};
    for (std::uint64_t block = 0; block < grid_.volume(); ++block) {
      std::vector<Value> shared(threads);
      std::vector<Thread> states(threads, {.global = &outcome.arrays, .shared = &shared});
      Threads all;
      for (Thread& thread : states) {
        thread.id = {block, static_cast<std::uint32_t>(all.size())};
        if (outcome.steps.contains(thread.id)) thread.steps = &outcome.steps[thread.id];
        for (std::size_t i = 0; i < arguments.size(); ++i) thread.variables[parameters_[i].place] = arguments[i];
        all.push_back(&thread);
      }
      body(all);
    }
  }

  Dice* dice_;
  Source* source_;
  int number_;
  int rank_;
  bool is_strided_;
  bool stores_all_ = false;
  Dim3 grid_;
  Dim3 block_;
  std::array<int, 3> size_{1, 1, 1};
  std::vector<Name> parameters_;
};

}  // namespace

Program random_program(std::uint32_t seed, int kernels) {
  Dice dice(seed);
  Program program;
  program.source.text = fmt::format("__constant__ int table[] = {{{}}};\n", fmt::join(kTable, ", "));
  program.source.lines = 1;
  std::string launches;
  for (int kernel = 0; kernel < kernels; ++kernel) {
    KernelWriter writer(dice, program.source, kernel);
    program.launches.push_back(writer.write());
    launches += writer.launch_text();
  }
  program.source.text += kHostCode + launches + "  return cudaDeviceSynchronize();\n}\n";
  return program;
}

}  // namespace wg::test::modelled

#include "viz/render/shape_renderer.h"

#include <array>
#include <stdexcept>
#include <string>

#include "shader_sources.h"
#include "viz/render/gl.h"

namespace wg::viz {
namespace {

constexpr int kCurveSegments = 20;

void delete_program(unsigned name) { glDeleteProgram(name); }

void link(const GlObject& program, const char* vertex, const char* fragment) {
  std::string log(2048, '\0');
  const auto fail = [&] {
    throw std::runtime_error("the OpenGL driver rejected a shader: " + log.substr(0, log.find('\0')));
  };
  GLint good = GL_FALSE;
  for (const auto& [stage, source] : {std::pair{GL_VERTEX_SHADER, vertex}, std::pair{GL_FRAGMENT_SHADER, fragment}}) {
    const GlObject shader(glCreateShader(stage), [](unsigned name) { glDeleteShader(name); });
    const std::array parts{kGlslVersion, "\nprecision highp float;\n", source};
    glShaderSource(shader.name(), parts.size(), parts.data(), nullptr);
    glCompileShader(shader.name());
    glGetShaderiv(shader.name(), GL_COMPILE_STATUS, &good);
    glGetShaderInfoLog(shader.name(), static_cast<GLsizei>(log.size()), nullptr, log.data());
    if (good == GL_FALSE) fail();
    glAttachShader(program.name(), shader.name());
  }
  glLinkProgram(program.name());
  glGetProgramiv(program.name(), GL_LINK_STATUS, &good);
  glGetProgramInfoLog(program.name(), static_cast<GLsizei>(log.size()), nullptr, log.data());
  if (good == GL_FALSE) fail();
}

unsigned generate(void (*generator)(GLsizei, GLuint*)) {
  GLuint name = 0;
  generator(1, &name);
  return name;
}

void point_attribute(GLuint index, GLenum type, std::size_t offset) {
  glEnableVertexAttribArray(index);
  glVertexAttribDivisor(index, 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes a buffer offset as a pointer.
  glVertexAttribPointer(index, 4, type, GL_TRUE, sizeof(Shape), reinterpret_cast<const void*>(offset));
}

}  // namespace

ShapeRenderer::ShapeRenderer()
    : box_program_(glCreateProgram(), delete_program),
      curve_program_(glCreateProgram(), delete_program),
      vertex_array_(generate(glGenVertexArrays), [](unsigned name) { glDeleteVertexArrays(1, &name); }),
      buffer_(generate(glGenBuffers), [](unsigned name) { glDeleteBuffers(1, &name); }) {
  link(box_program_, shaders::kBoxVertex, shaders::kBoxFragment);
  link(curve_program_, shaders::kCurveVertex, shaders::kCurveFragment);
  glUseProgram(curve_program_.name());
  glUniform1i(glGetUniformLocation(curve_program_.name(), "segments"), kCurveSegments);
}

void ShapeRenderer::clear() {
  shapes_.clear();
  layers_.clear();
}

std::size_t ShapeRenderer::begin_layer() {
  layers_.emplace_back();
  return layers_.size() - 1;
}

void ShapeRenderer::add(ShapeKind kind, const Shape& shape) {
  std::vector<Run>& runs = layers_.back();
  if (runs.empty() || runs.back().kind != kind) runs.push_back({kind, shapes_.size()});
  ++runs.back().count;
  shapes_.push_back(shape);
}

void ShapeRenderer::upload(Point window_size) {
  for (const GlObject* program : {&box_program_, &curve_program_}) {
    glUseProgram(program->name());
    glUniform2f(glGetUniformLocation(program->name(), "window_size"), window_size.x, window_size.y);
  }
  glBindBuffer(GL_ARRAY_BUFFER, buffer_.name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(shapes_.size() * sizeof(Shape)), shapes_.data(),
               GL_STREAM_DRAW);
}

void ShapeRenderer::draw_layer(std::size_t layer) const {
  glDisable(GL_SCISSOR_TEST);
  glBindVertexArray(vertex_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, buffer_.name());
  for (const Run& run : layers_[layer]) {
    // OpenGL 3.3 has no base instance, so the attributes are pointed at the run instead.
    const std::size_t base = run.first * sizeof(Shape);
    point_attribute(0, GL_FLOAT, base + offsetof(Shape, geometry));
    point_attribute(1, GL_FLOAT, base + offsetof(Shape, clip));
    point_attribute(2, GL_FLOAT, base + offsetof(Shape, style));
    point_attribute(3, GL_UNSIGNED_BYTE, base + offsetof(Shape, color));
    const bool box = run.kind == ShapeKind::Box;
    glUseProgram((box ? box_program_ : curve_program_).name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, box ? 4 : 2 * (kCurveSegments + 1), run.count);
  }
}

}  // namespace wg::viz

#include "viz/render/textures.h"

#include <utility>

#include "viz/render/gl.h"

namespace wg::viz {

unsigned Textures::name_of(const std::shared_ptr<const Bitmap>& bitmap) {
  Entry& entry = entries_[bitmap];
  entry.is_used = true;
  if (entry.texture) return entry.texture->name();
  GLuint name = 0;
  glGenTextures(1, &name);
  entry.texture = std::make_unique<GlObject>(name, [](unsigned texture) { glDeleteTextures(1, &texture); });
  glBindTexture(GL_TEXTURE_2D, name);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(bitmap->width), static_cast<GLsizei>(bitmap->height), 0,
               GL_RGBA, GL_UNSIGNED_BYTE, bitmap->pixels.data());
  return name;
}

void Textures::drop_unused() {
  for (auto entry = entries_.begin(); entry != entries_.end();)
    entry = std::exchange(entry->second.is_used, false) ? std::next(entry) : entries_.erase(entry);
}

}  // namespace wg::viz

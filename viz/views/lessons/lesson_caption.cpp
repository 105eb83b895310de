#include "viz/views/lessons/lesson_caption.h"

namespace wg::viz {
namespace {

constexpr float kLineSpacing = 1.26F;

struct Piece {
  std::string_view text;
  Phrase::Style style = Phrase::Style::Plain;
  float x = 0;
  std::size_t line = 0;
};

Font font_of(Phrase::Style style, float size) {
  return {style == Phrase::Style::Plain ? Face::Regular : style == Phrase::Style::Code ? Face::Mono : Face::Bold, size};
}

/// Lines break at spaces, but not within a value, or code that fits on one. What follows without a space stays with it.
std::vector<Piece> lay_out(const Canvas& canvas, const RichText& text, float size, float width) {
  std::vector<Piece> pieces;
  std::size_t word = 0;
  std::size_t line = 0;
  float x = 0;
  for (const Phrase& phrase : text) {
    const Font font = font_of(phrase.style, size);
    const bool is_whole = phrase.style != Phrase::Style::Plain && canvas.text_width(phrase.text, font) < width * 0.9F;
    for (std::string_view rest = phrase.text; !rest.empty();) {
      if (!is_whole && (rest.front() == ' ' || rest.front() == '\n')) {
        x += canvas.text_width(" ", font);
        if (rest.front() == '\n') x = 0, ++line;
        word = pieces.size();
        rest.remove_prefix(1);
        continue;
      }
      const std::string_view part = is_whole ? rest : rest.substr(0, rest.find_first_of(" \n"));
      rest.remove_prefix(part.size());
      pieces.push_back({part, phrase.style, x, line});
      x += canvas.text_width(part, font);
      const float start = pieces[word].x;
      if (x <= width || start == 0) continue;
      ++line;
      x -= start;
      for (Piece& moved : std::span(pieces).subspan(word)) moved = {moved.text, moved.style, moved.x - start, line};
    }
  }
  return pieces;
}

float height_of(const std::vector<Piece>& pieces, float size) {
  return pieces.empty() ? 0 : static_cast<float>(pieces.back().line + 1) * size * kLineSpacing;
}

}  // namespace

float rich_text_height(const Canvas& canvas, const RichText& text, float size, float width) {
  return height_of(lay_out(canvas, text, size, width), size);
}

void draw_rich_text(Canvas& canvas, Rect& area, const RichText& text, float size, Color color) {
  const std::vector<Piece> pieces = lay_out(canvas, text, size, area.w);
  const float pitch = size * kLineSpacing;
  for (const Piece& piece : pieces) {
    const Color ink = piece.style == Phrase::Style::Value  ? canvas.theme().accent
                      : piece.style == Phrase::Style::Code ? canvas.theme().literal
                                                           : color;
    canvas.text({area.x + piece.x, area.y + static_cast<float>(piece.line) * pitch, area.w - piece.x, pitch},
                piece.text, font_of(piece.style, size), ink);
  }
  area.cut_top(height_of(pieces, size));
}

}  // namespace wg::viz

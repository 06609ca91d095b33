#include "core/drawing/svg_surface.hpp"

#include <bit>
#include <charconv>
#include <cmath>

namespace opscope::drawing {
namespace {

constexpr size_t kLongestText = 1000;
constexpr char32_t kReplacement = 0xfffd;
constexpr double kCapHeight = 0.72;

/// Reads one character of UTF-8. What XML cannot hold becomes a space or the replacement character.
char32_t takeCharacter(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead < ' ' || lead == 0x7f ? U' ' : lead;
  const int length = std::countl_one(lead);
  if (length < 2 || length > 4) return kReplacement;
  char32_t code = lead & (0x7f >> length);
  for (int i = 1; i < length; ++i) {
    if (text.empty() || (text.front() & 0xc0) != 0x80) return kReplacement;
    code = code << 6 | (text.front() & 0x3f);
    text.remove_prefix(1);
  }
  const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool isReserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < least || isReserved ? kReplacement : code;
}

std::u32string decoded(std::string_view text) {
  std::u32string result;
  while (!text.empty() && result.size() < kLongestText) result += takeCharacter(text);
  return result;
}

/// In ems. The viewer chooses the font, so this is an estimate that errs on the wide side for Inter and Arial.
constexpr double estimateWidth(char32_t code) {
  const auto isIn = [code](std::u32string_view set) { return set.find(code) != std::u32string_view::npos; };
  if (code >= 0x2e80) return 1;
  if (isIn(U"⟨⟩")) return 0.4;
  if (code >= 0x2000) return 0.85;
  if (isIn(U" iljI.,:;'|!·")) return 0.28;
  if (isIn(U"ftr/()[]")) return 0.38;
  if (isIn(U"mwMW@%")) return 0.9;
  return code >= 'A' && code <= 'Z' ? 0.69 : code >= 'a' && code <= 'z' ? 0.58 : 0.62;
}

double widthOf(char32_t code) {
  static constexpr auto kLatin = [] {
    std::array<double, 256> widths{};
    for (char32_t letter = 0; letter < widths.size(); ++letter) widths[letter] = estimateWidth(letter);
    return widths;
  }();
  return code < kLatin.size() ? kLatin[code] : estimateWidth(code);
}

/// Returns the width that is left.
double elide(std::u32string& text, Font font, double room) {
  const double em = font.pixels * (font.weight > 500 ? 1.04 : 1);
  double width = 0;
  for (const char32_t code : text) width += widthOf(code) * em;
  if (width <= room) return width;
  width += widthOf(U'…') * em;
  for (; !text.empty() && width > room; text.pop_back()) width -= widthOf(text.back()) * em;
  text += U'…';
  return width;
}

}  // namespace

SvgSurface::SvgSurface(const Rect& view, std::string_view title, Color background) {
  out_ = R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="Inter, Helvetica, Arial, sans-serif" font-size="11")";
  writeAttribute("width", view.width);
  writeAttribute("height", view.height);
  out_ += " viewBox=\"";
  writeNumber(view.x);
  out_ += ' ';
  writeNumber(view.y);
  writePoint(' ', {view.width, view.height});
  out_ += "\">\n<title>";
  writeText(decoded(title));
  out_ += "</title>\n";
  SvgSurface::box(view, 0, background, {});
}

void SvgSurface::box(const Rect& rect, double radius, Color fill, const Stroke& outline) {
  out_ += "<rect";
  writeAttribute("x", rect.x);
  writeAttribute("y", rect.y);
  writeAttribute("width", rect.width);
  writeAttribute("height", rect.height);
  if (radius > 0) writeAttribute("rx", radius);
  writePaint("fill", fill);
  writeStroke(outline);
  out_ += "/>\n";
}

void SvgSurface::line(const Path& path, const Stroke& stroke) {
  out_ += "<path d=\"";
  for (const PathPiece& piece : path) {
    if (piece.kind == PathPiece::Kind::Curve) {
      writePoint('C', piece.firstControl);
      writePoint(' ', piece.secondControl);
    }
    writePoint(piece.kind == PathPiece::Kind::Move ? 'M' : piece.kind == PathPiece::Kind::Line ? 'L' : ' ', piece.to);
  }
  out_ += R"(" fill="none")";
  writeStroke(stroke);
  out_ += "/>\n";
}

void SvgSurface::triangle(const std::array<Point, 3>& corners, Color fill) {
  out_ += "<path d=\"";
  writePoint('M', corners[0]);
  writePoint('L', corners[1]);
  writePoint('L', corners[2]);
  out_ += "Z\"";
  writePaint("fill", fill);
  out_ += "/>\n";
}

double SvgSurface::label(const Rect& rect, std::string_view text, Font font, Color color, Align align) {
  if (text.empty()) return 0;
  std::u32string shown = decoded(text);
  const double width = elide(shown, font, rect.width);
  if (color == kNoColor) return width;
  out_ += "<text";
  writeAttribute("x", align == Align::Left ? rect.x : align == Align::Right ? rect.right() : rect.center().x);
  writeAttribute("y", rect.center().y + font.pixels * kCapHeight / 2);
  if (font.pixels != Font().pixels) writeAttribute("font-size", font.pixels);
  if (font.weight != Font().weight) writeAttribute("font-weight", font.weight);
  if (align != Align::Left) out_ += align == Align::Right ? R"( text-anchor="end")" : R"( text-anchor="middle")";
  writePaint("fill", color);
  out_ += '>';
  writeText(shown);
  out_ += "</text>\n";
  return width;
}

void SvgSurface::beginItem(std::string_view name) {
  out_ += "<g><title>";
  writeText(decoded(name));
  out_ += "</title>\n";
}

void SvgSurface::endItem() { out_ += "</g>\n"; }

std::string SvgSurface::finish() && {
  out_ += "</svg>\n";
  return std::move(out_);
}

/// To a tenth, and in no locale's notation.
void SvgSurface::writeNumber(double value) {
  const int64_t tenths = std::llround(std::abs(value) * 10);
  if (value < 0) out_ += '-';
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), tenths / 10).ptr;
  out_.append(digits.data(), end - digits.data());
  if (tenths % 10 == 0) return;
  out_ += '.';
  out_ += static_cast<char>('0' + tenths % 10);
}

void SvgSurface::writePoint(char command, Point point) {
  out_ += command;
  writeNumber(point.x);
  out_ += ' ';
  writeNumber(point.y);
}

void SvgSurface::writeAttribute(std::string_view name, double value) {
  out_.append(" ").append(name).append("=\"");
  writeNumber(value);
  out_ += '"';
}

void SvgSurface::writePaint(std::string_view name, Color color) {
  out_.append(" ").append(name).append(color == kNoColor ? "=\"none\"" : "=\"#");
  if (color == kNoColor) return;
  for (int shift = 20; shift >= 0; shift -= 4) out_ += "0123456789abcdef"[(color >> shift) & 0xf];
  out_ += '"';
  if (color >> 24 != 0xff) writeAttribute(std::string(name) + "-opacity", (color >> 24) / 255.0);
}

void SvgSurface::writeStroke(const Stroke& stroke) {
  if (stroke.color == kNoColor) return;
  writePaint("stroke", stroke.color);
  if (stroke.width > 0 && stroke.width != 1) writeAttribute("stroke-width", stroke.width);
  if (stroke.isDashed) out_ += R"( stroke-dasharray="5 3")";
}

void SvgSurface::writeText(std::u32string_view text) {
  for (const char32_t code : text) {
    if (code == '<' || code == '>' || code == '&') {
      out_ += code == '<' ? "&lt;" : code == '>' ? "&gt;" : "&amp;";
    } else if (code < 0x80) {
      out_ += static_cast<char>(code);
    } else {
      const int tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
      out_ += static_cast<char>(0xff80 >> tail | code >> 6 * tail);
      for (int i = tail - 1; i >= 0; --i) out_ += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
    }
  }
}

}  // namespace opscope::drawing

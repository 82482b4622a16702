#include "output/text.hpp"

#include <algorithm>

#include "output/files.hpp"

namespace changedet::output {

// A C1 control is 0x80 to 0x9f: after 0xc2 in UTF-8, or alone in an 8-bit code.
std::string printable(std::string text) {
  int continuation_bytes = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool continues = continuation_bytes > 0 && (byte & 0xc0) == 0x80;
    continuation_bytes =
        continues ? continuation_bytes - 1 : (byte >= 0xc2) + (byte >= 0xe0) + (byte >= 0xf0);
    if (byte >= 0xa0 || (byte >= ' ' && byte < 0x7f)) continue;
    if (continues && text[i - 1] != '\xc2') continue;
    text[i] = '?';
    if (continues) text[i - 1] = '?';
  }
  return text;
}

std::string join(const std::vector<std::string>& parts, const std::string& between) {
  std::string text;
  for (const std::string& part : parts)
    text.append(&part == parts.data() ? "" : between).append(part);
  return text;
}

std::string fixed(double value, int decimals) {
  return text_of(value, std::chars_format::fixed, decimals);
}

std::string fixed(const Vec3d& v, int decimals, const std::string& between) {
  return join({fixed(v.x, decimals), fixed(v.y, decimals), fixed(v.z, decimals)}, between);
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string table_text(const Table& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool last = i + 1 == row.size();
      text += printable(row[i]) + (last ? "\n" : std::string(widths[i] - row[i].size() + 2, ' '));
    }
  }
  return text;
}

}  // namespace changedet::output

// The vertices of a PLY file: ascii, or binary in either byte order.
#include <algorithm>
#include <optional>

#include "io/fields.hpp"
#include "io/file.hpp"

namespace changedet::io {
namespace {

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  Fields fields;
  bool has_list = false;
};

struct PlyHeader {
  std::string format;
  std::vector<PlyElement> elements;
};

Scalar ply_scalar(const Rows& rows, std::size_t column) {
  constexpr std::string_view kNames[][2] = {
      {"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"}, {"ushort", "uint16"},
      {"int", "int32"},     {"uint", "uint32"},   {"int64", "int64"}, {"uint64", "uint64"},
      {"float", "float32"}, {"double", "float64"}};
  const std::string name = lower_case(rows[column]);
  for (std::size_t i = 0; i < std::size(kNames); ++i) {
    if (name == kNames[i][0] || name == kNames[i][1]) return static_cast<Scalar>(i);
  }
  rows.fail("unknown type " + in_quotes(name));
}

void add_property(const Rows& rows, PlyElement& element) {
  if (element.fields.size() >= limits::kLineBytes) rows.fail("too many properties");
  if (lower_case(rows[1]) == "list") {
    element.has_list = true;
  } else {
    element.fields.push_back({std::string(rows[2]), ply_scalar(rows, 1)});
  }
}

PlyHeader read_ply_header(Rows& rows) {
  if (!rows.next() || lower_case(rows[0]) != "ply") fail("not a PLY file");
  PlyHeader header;
  while (rows.next()) {
    const std::string key = lower_case(rows[0]);
    if (key == "end_header") return header;
    if (key == "format") {
      header.format = lower_case(rows[1]);
    } else if (key == "element") {
      header.elements.push_back({lower_case(rows[1]), rows.count(2), {}, false});
    } else if (key == "property" && !header.elements.empty()) {
      add_property(rows, header.elements.back());
    } else if (key != "comment" && key != "obj_info") {
      rows.fail("not a PLY header: " + in_quotes(rows[0]));
    }
  }
  fail("truncated: the header has no end");
}

void skip_text(const PlyElement& element, Rows& rows) {
  for (std::size_t i = 0; i < element.count; ++i) {
    if (!rows.next()) fail("truncated before the vertices");
  }
}

void skip_binary(const PlyElement& element, std::string_view& body) {
  if (element.count == 0) return;
  if (element.has_list) fail("the vertices must come before " + in_quotes(element.name));
  const std::size_t size = bytes_per_point(element.fields);
  if (size > body.size() / element.count) fail("truncated before the vertices");
  body.remove_prefix(size * element.count);
}

}  // namespace

Cloud parse_ply(std::string_view bytes, std::size_t max_points) {
  Rows rows(bytes);
  const PlyHeader header = read_ply_header(rows);
  const auto vertices = std::find_if(header.elements.begin(), header.elements.end(),
                                     [](const PlyElement& e) { return e.name == "vertex"; });
  if (vertices == header.elements.end()) fail("the file has no vertex element");
  if (vertices->has_list) fail("vertices with list properties are not read");
  require_point_limit(vertices->count, max_points);

  if (header.format == "ascii") {
    for (auto e = header.elements.begin(); e != vertices; ++e) skip_text(*e, rows);
    return decode_text(vertices->fields, vertices->count, rows);
  }
  const bool big_endian = header.format == "binary_big_endian";
  if (!big_endian && header.format != "binary_little_endian") {
    fail("unknown format " + in_quotes(header.format));
  }
  std::string_view body = rows.rest();
  for (auto e = header.elements.begin(); e != vertices; ++e) skip_binary(*e, body);
  return decode_binary(vertices->fields, vertices->count, body,
                       big_endian ? Storage::big_endian_rows : Storage::rows);
}

}  // namespace changedet::io

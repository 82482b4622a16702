// The vertices of a PLY file: ascii, or binary in either byte order.
#include <algorithm>
#include <optional>

#include "io/clouds/points.hpp"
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
    element.fields.push_back({std::string(rows[4]), ply_scalar(rows, 3), 1, ply_scalar(rows, 2)});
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

// Rows with lists differ in length. Moves `body` past them, and gives them without their lists.
std::vector<char> strip_lists(const PlyElement& element, bool big_endian, std::string_view& body) {
  const auto take = [&](double size) {
    if (!(size >= 0 && size <= body.size()))
      fail("truncated in the element " + in_quotes(element.name));
    const std::string_view taken = body.substr(0, static_cast<std::size_t>(size));
    body.remove_prefix(taken.size());
    return taken;
  };
  std::vector<char> rows;
  for (std::size_t i = 0; i < element.count; ++i) {
    for (const Field& field : element.fields) {
      const Scalar first = field.list_length.value_or(field.type);
      const std::string_view value = take(size_of(first));
      if (field.list_length) {
        take(read_scalar(value.data(), first, big_endian) * size_of(field.type));
      } else {
        rows.insert(rows.end(), value.begin(), value.end());
      }
    }
  }
  return rows;
}

Table binary_vertices(const PlyElement& vertices, bool big_endian, std::string_view body) {
  const Storage storage = big_endian ? Storage::big_endian_rows : Storage::rows;
  if (!vertices.has_list) return binary_table(vertices.fields, vertices.count, body, storage);
  Fields scalars = vertices.fields;
  for (Field& field : scalars) field.count = field.list_length ? 0 : 1;
  return binary_table(scalars, vertices.count, strip_lists(vertices, big_endian, body), storage);
}

void skip_binary(const PlyElement& element, bool big_endian, std::string_view& body) {
  if (element.has_list) strip_lists(element, big_endian, body);
  if (element.has_list || element.count == 0) return;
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
  require_point_limit(vertices->count, max_points);

  if (header.format == "ascii") {
    for (auto e = header.elements.begin(); e != vertices; ++e) skip_text(*e, rows);
    return to_cloud(text_table(vertices->fields, vertices->count, rows));
  }
  const bool big_endian = header.format == "binary_big_endian";
  if (!big_endian && header.format != "binary_little_endian") {
    fail("unknown format " + in_quotes(header.format));
  }
  std::string_view body = rows.rest();
  for (auto e = header.elements.begin(); e != vertices; ++e) skip_binary(*e, big_endian, body);
  return to_cloud(binary_vertices(*vertices, big_endian, body));
}

}  // namespace changedet::io

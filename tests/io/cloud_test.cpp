#include "io/cloud.hpp"

#include <algorithm>

#include "io/refusal.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

io::Cloud cloud_from(const std::string& name, const std::string& content) {
  const TempDir folder;
  return io::read_cloud(save(folder / name, content));
}

void check_cloud_refused(const std::string& name, const std::string& content,
                         const std::string& cause) {
  check_refused([&] { cloud_from(name, content); }, name + ": ");
  check_refused([&] { cloud_from(name, content); }, cause);
}

std::string pcd(const std::string& points, const std::string& encoding,
                const std::string& counts = "1 1 1 1") {
  return "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT " +
         counts + "\nWIDTH 0\nHEIGHT 0\nPOINTS " + points + "\nDATA " + encoding + "\n";
}

std::string ply(const std::string& format, const std::string& before_vertices = "") {
  return "ply\nformat " + format + " 1.0\ncomment by hand\n" + before_vertices +
         "element vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
         "property float intensity\nelement face 1\nproperty list uchar int "
         "vertex_indices\nend_header\n";
}

std::string swapped(std::string words) {
  for (auto word = words.begin(); word != words.end(); word += 4) std::reverse(word, word + 4);
  return words;
}

// One literal run, which is valid LZF for up to 32 bytes.
std::string lzf(const std::string& bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return bytes_of<std::uint32_t>({size + 1, size}) + static_cast<char>(size - 1) + bytes;
}

const std::string kRows = bytes_of<float>({1.5, 2, 3, 7, -4, 5, 6.25, 8});
const std::string kColumns = bytes_of<float>({1.5, -4, 2, 5, 3, 6.25, 7, 8});

}  // namespace

TEST_CASE("every format and spelling gives the same two points") {
  const std::pair<std::string, std::string> files[] = {
      {"kitti.bin", kRows},
      {"nuscenes.pcd.bin", bytes_of<float>({1.5, 2, 3, 7, 0, -4, 5, 6.25, 8, 31})},
      {"renamed nuscenes.BIN", bytes_of<float>({1.5, 2, 3, 7, 0, -4, 5, 6.25, 8, 31})},
      {"ascii.pcd", pcd("2", "ascii") + "1.5 2 3 7\n-4 5 6.25 8"},
      {"windows.PCD",
       "\xEF\xBB\xBF" + pcd("2", "ASCII") + "1,5\t2\t3\t7\r\n\r\n-4\t5\t6,25\t+8\r\n"},
      {"binary.pcd", pcd("2", "binary") + kRows + "trailing bytes"},
      {"zero counts.pcd", pcd("2", "binary", "0 0 0 0") + kRows},
      {"compressed.pcd", pcd("2", "binary_compressed") + lzf(kColumns)},
      {"padded.pcd",
       "FIELDS _ x y z intensity\nSIZE 1 8 2 4 1\nTYPE U F I F U\nCOUNT 3 1 1 1 1\nWIDTH 1\nHEIGHT "
       "2\nDATA binary\n" +
           ("pad" + bytes_of({1.5}) + bytes_of<short>({2}) + bytes_of({3.F}) + '\7') +
           ("pad" + bytes_of({-4.}) + bytes_of<short>({5}) + bytes_of({6.25F}) + '\10')},
      {"ascii.ply", ply("ascii", "element camera 1\nproperty uchar id\n") +
                        "9\n1.5 2 3 7\n-4 5 6.25 8\n3 0 1 1\n"},
      {"little.ply",
       ply("binary_little_endian", "element camera 2\nproperty uchar id\n") + "id" + kRows},
      {"bïg.ply", ply("binary_big_endian") + swapped(kRows)}};
  for (const auto& [name, content] : files) {
    INFO(name);
    const io::Cloud cloud = cloud_from(name, content);
    const PointView view = cloud.view();
    REQUIRE(view.count == 2);
    CHECK((view.position(0) == Vec3f{1.5, 2, 3} && view.position(1) == Vec3f{-4, 5, 6.25}));
    CHECK((view.intensity(0) == 7 && view.intensity(1) == 8 && !view.has_colour()));
  }
}

TEST_CASE("a field of COUNT 0 is absent when the body has no room for it") {
  const io::Cloud cloud =
      cloud_from("a.pcd", pcd("2", "binary", "1 1 1 0") + bytes_of<float>({1, 2, 3, 4, 5, 6}));
  CHECK((cloud.points.at(1).position == Vec3f{4, 5, 6} && !cloud.has_intensity));
}

TEST_CASE("NCLT scans are known by their folder") {
  const io::Cloud cloud =
      cloud_from("velodyne_sync/1.bin", bytes_of<std::uint16_t>({20200, 19000, 20000, 0x0307}));
  CHECK((cloud.points.at(0).position == Vec3f{1, -5, 0} && cloud.points[0].intensity == 7));
}

TEST_CASE("colours are read packed or apart") {
  const auto packed = [](const std::string& type, const std::string& rest) {
    return "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F " + type + "\nPOINTS 1\nDATA " + rest;
  };
  const auto apart = [](const std::string& type, const std::string& values) {
    std::string text =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty int x\nproperty int y\nproperty int z\n";
    for (const char* channel : {" red\n", " green\n", " blue\n"})
      text += "property " + type + channel;
    return text + "end_header\n1 2 3 " + values;
  };
  const std::pair<std::string, std::string> files[] = {
      {"u.pcd", packed("U", "ascii\n1 2 3 4294914867")},
      {"f.pcd", packed("F", "ascii\n1 2 3 2.34364183e-38")},
      {"b.pcd", packed("F", "binary\n" + bytes_of<float>({1, 2, 3}) + bytes_of({0xFFFF3333}))},
      {"8.ply", apart("uchar", "255 51 51")},
      {"16.ply", apart("ushort", "65535 13107 13107")},
      {"f.ply", apart("float", "1 0.2 0.2")}};
  for (const auto& [name, content] : files) {
    INFO(name);
    const Rgb colour = cloud_from(name, content).view().colour(0);
    CHECK((colour.r == 255 && colour.g == 51 && colour.b == 51));
  }
}

TEST_CASE("UTM coordinates keep their millimetres, whatever comes first") {
  const io::Cloud cloud =
      cloud_from("utm.pcd", "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nPOINTS 5\nDATA binary\n" +
                                bytes_of<double>({0, 0, 0, 9e6, -9e6, 1, NAN, 0, 0, 654321.123,
                                                  5432109.876, 301.5, 654400, 5432000, 300}));
  const Vec3d read = cloud.points.at(3).position.cast<double>() + cloud.origin;
  CHECK(norm(read - Vec3d{654321.123, 5432109.876, 301.5}) < 1e-4);
  CHECK_FALSE(is_finite(cloud.points[0].position));
}

TEST_CASE("a bad cloud is refused with its name and the cause") {
  check_cloud_refused("a.bin", "", "empty");
  check_cloud_refused("a.bin", kRows.substr(0, 30), "truncated");
  check_cloud_refused("a.bin", "1.0 2.0 3.0 4.0\n", "text");
  check_cloud_refused("a.bin", std::string(64, '\xEE'), "not a scan");
  check_cloud_refused("a.las", kRows, "nor a .bin, .pcd or .ply");
  check_cloud_refused("a.pcd", ply("ascii"), "not a PCD");
  check_cloud_refused("a.pcd", pcd("3", "binary") + kRows, "truncated");
  check_cloud_refused("a.pcd", pcd("2", "ascii") + "1 2 3 4\n1 2 oops 4\n",
                      "line 12: 'oops' is not a number");
  check_cloud_refused("a.pcd", pcd("2", "ascii") + "1.0 2 3 4\n1.0 2 3\n", "line 12: 3 values");
  check_cloud_refused("a.pcd", pcd("1", "ascii") + "1 2 3 4\n1 2 3 4\n", "more points");
  check_cloud_refused("a.pcd", pcd("2", "binary", "1 1 1") + kRows, "differ in length");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + lzf(kColumns).substr(0, 20),
                      "truncated");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + bytes_of({3, 32}) + "\xE0zz",
                      "damaged");
  check_cloud_refused("a.pcd", "FIELDS a\nSIZE 4\nTYPE F\nPOINTS 0\nDATA ascii\n",
                      "lack an x, y or z");
  check_cloud_refused("a.ply", pcd("2", "ascii"), "not a PLY");
  check_cloud_refused("a.ply", ply("binary_big_endian") + "short", "truncated");
}

TEST_CASE("a claim past a limit, or past the file, is refused before anything is allocated") {
  check_cloud_refused("a.pcd", pcd("200000001", "binary"), "past the limit");
  check_cloud_refused("a.pcd", pcd("200000000", "ascii") + "1 2 3 4\n", "truncated");
  check_cloud_refused("a.pcd", pcd("-1", "ascii"), "not a possible count");
  check_cloud_refused("a.pcd", pcd("2", "binary_compressed") + bytes_of({1U, ~0U}) + "z",
                      "claims more");
  check_cloud_refused("a.ply", "ply\n" + std::string(limits::kLineBytes + 1, 'x'),
                      "line 2: longer than");

  const TempDir folder;
  std::filesystem::resize_file(save(folder / "sparse.bin", kRows), 1ULL << 36);
  check_refused([&] { io::read_cloud(folder / "sparse.bin"); }, "past the limit");
}

TEST_CASE("labels must be one for each point") {
  const TempDir folder;
  const auto file = save(folder / "a.label", bytes_of({40U, 0x2000AU}));
  CHECK(io::read_labels(file, 2) == std::vector<std::uint32_t>{40, 0x2000A});
  check_refused([&] { io::read_labels(file, 3); }, "each of 3 points");
}

}  // namespace changedet::test

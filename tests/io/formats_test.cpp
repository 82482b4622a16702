// Clouds as other tools wrote them, against counts and means that were worked out elsewhere.
#include "io/clouds/cloud.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace changedet::test {

TEST_CASE("third-party clouds match their expected figures", "[.data]") {
  const char* data = std::getenv("CHANGEDET_TEST_DATA");
  REQUIRE(data != nullptr);
  const std::filesystem::path folder = std::filesystem::path(data) / "formats";
  std::istringstream table(load(folder / "expected.tsv"));
  std::string name;
  std::getline(table, name);
  std::size_t points = 0, finite = 0, files = 0;
  for (Vec3d mean; table >> name >> points >> finite >> mean.x >> mean.y >> mean.z; ++files) {
    INFO(name);
    const io::Cloud cloud = io::read_cloud(folder / name);
    Vec3d sum;
    std::size_t counted = 0;
    for (const io::CloudPoint& point : cloud.points) {
      if (!is_finite(point.position)) continue;
      sum += point.position.cast<double>() + cloud.origin;
      ++counted;
    }
    CHECK((cloud.points.size() == points && counted == finite));
    CHECK(norm(sum / static_cast<double>(counted) - mean) < 1e-4);
  }
  CHECK(files > 0);
}

}  // namespace changedet::test

// What changed in these logs is model-labelled from plots.
#include <cstdlib>

#include "io/log.hpp"
#include "lidar/yard.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

Outcome compare_logs(const std::string& name) {
  const char* data = std::getenv("CHANGEDET_TEST_DATA");
  REQUIRE(data != nullptr);
  const io::Log before(std::filesystem::path(data) / "logs" / name / "before");
  const io::Log after(std::filesystem::path(data) / "logs" / name / "after");
  const TempDir folder;
  Mapper mapper(folder / "site.cdmap");
  for (std::size_t i = 0; i < before.scans().size(); ++i) mapper.add(before.read_scan(i).scan());
  Detector detector(mapper.finish());
  for (std::size_t i = 0; i < after.scans().size(); ++i) detector.detect(after.read_scan(i).scan());
  return {{}, detector.changes(), {}};
}

}  // namespace

TEST_CASE("In the workshop a door shuts and a car comes, and nothing behind the door has gone",
          "[.data]") {
  const Outcome outcome = compare_logs("workshop");
  INFO(listed(outcome.changes));
  CHECK(outcome.kinds_in({{4.7, -1, -1}, {5.1, 1, 1}}) == just(ChangeKind::appeared));
  // The car's roof is seen only as a strip, out of reach of its side.
  const std::vector<ChangeKind> car = outcome.kinds_in({{-1, -10, -3}, {3, -8, 0}});
  CHECK((car == just(ChangeKind::appeared) || car == std::vector(2, ChangeKind::appeared)));
  CHECK(outcome.kinds_in({{5.8, -2, -5}, {50, 2, 5}}).empty());
}

TEST_CASE("In the car park four cars come and one leaves", "[.data]") {
  const std::vector<ChangeKind> kinds = compare_logs("carpark").kinds_in({{-9, 6, -5}, {2, 15, 5}});
  CHECK(std::count(kinds.begin(), kinds.end(), ChangeKind::appeared) == 4);
  CHECK(std::count(kinds.begin(), kinds.end(), ChangeKind::disappeared) == 1);
}

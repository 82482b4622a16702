// Supervises a patrol by its events alone: the robot slows while anything new is about, and a guard
// is called to whatever stays. Usage: example_supervisor changedet-demo/lidar
#include <changedet/changedet.hpp>
#include <fstream>
#include <iostream>
#include <set>

namespace fs = std::filesystem;

struct Supervisor {
  std::set<std::uint64_t> open, alarms;

  void handle(const changedet::Event& event) {
    const std::uint64_t id = event.change.id;
    switch (event.kind) {
      case changedet::EventKind::began:
        open.insert(id);
        break;
      case changedet::EventKind::confirmed:
        alarms.insert(id);
        std::cout << "call the guard: " << id << ' ' << name_of(event.change.kind) << '\n';
        break;
      case changedet::EventKind::ended:
        open.erase(id);
        if (alarms.erase(id) > 0 && event.reason == changedet::EndReason::left) {
          std::cout << "stand down: " << id << " has left\n";
        }
    }
  }

  // A frame that was not compared is no all-clear.
  bool may_hurry(changedet::FrameStatus status) const {
    return status == changedet::FrameStatus::ok && open.empty();
  }
};

// Stands in for the lidar's driver. The sample logs have a scan a second.
template <class Take>
void replay(const fs::path& log, const Take& take) {
  std::ifstream poses(log / "poses.txt");
  double time_s = 0, rows[12];
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(log / "scans"), {})) {
    const std::string bytes(
        std::istreambuf_iterator<char>(std::ifstream(file, std::ios::binary).rdbuf()), {});
    for (double& number : rows) poses >> number;
    changedet::Scan scan{{bytes.data(), bytes.size() / 16, 16}, changedet::Pose::from_rows(rows)};
    scan.time_s = time_s++;
    take(scan);
  }
}

int main(int argc, char** argv) try {
  const fs::path logs = argc > 1 ? argv[1] : "changedet-demo/lidar";
  changedet::Mapper mapper("example-supervisor.cdmap", {}, changedet::WriteMode::overwrite);
  replay(logs / "before", [&](const changedet::Scan& scan) { mapper.add(scan); });
  changedet::Detector detector(mapper.finish());

  Supervisor supervisor;
  bool agrees = true;
  replay(logs / "after", [&](const changedet::Scan& scan) {
    const changedet::ScanResult& result = detector.detect(scan);
    for (const changedet::Event& event : result.events) supervisor.handle(event);
    std::cout << (supervisor.may_hurry(result.status) ? "full speed\n" : "slow\n");

    // The events alone have given the detector's own list.
    std::set<std::uint64_t> listed;
    for (const changedet::Change& change : detector.changes()) listed.insert(change.id);
    agrees = agrees && listed == supervisor.open;
  });
  return agrees && !supervisor.alarms.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

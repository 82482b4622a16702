// Lidar detection, stage by stage.
#include <map>

#include "lidar/arrivals.hpp"
#include "lidar/departures.hpp"
#include "lidar/labels.hpp"
#include "lidar/lidar.hpp"
#include "lidar/localiser.hpp"
#include "lidar/replacements.hpp"
#include "lidar/segmentation.hpp"
#include "lidar/stopwatch.hpp"
#include "lidar/thesis_methods.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kViewsInReach = 48;

class ScanDetector : public Detector {
 public:
  explicit ScanDetector(const DetectionContext& context)
      : store_(context.store),
        options_(context.options.lidar),
        workers_(context.workers),
        voxel_size_m_(decode_header(read_blob(store_, {Layer::lidar_header})).voxel_size_m),
        model_(LidarModel::decode(read_blob(store_, {Layer::lidar_model}))),
        amendments_(context.overlay, voxel_size_m_),
        map_(store_, amendments_),
        views_(store_, voxel_size_m_),
        localiser_(voxel_size_m_),
        ledger_(options_, voxel_size_m_, context.ids) {}

  ScanResult& detect(const Scan& scan) override {
    Stopwatch watch(result_.times);
    result_.labels.assign(scan.points.count, {});
    result_.changes.clear();
    sweep_.read_geometry(scan.points, options_, workers_);
    watch.lap("read");
    workers_.all([&] { align(scan.world_from_sensor); }, [&] { sweep_.read_appearance(scan); },
                 [&] { sweep_.fill(*rays_); });
    watch.lap("align");
    if (result_.status == FrameStatus::ok) compare(body_of(scan.lidar), watch);
    ++scans_;
    return result_;
  }

  std::vector<Change> changes() const override { return ledger_.changes(); }
  Bytes evidence(std::uint64_t change_id) const override {
    return encode(ledger_.amendment(change_id));
  }

 private:
  bool is_full() const { return options_.method == Method::full; }
  bool uses_rays() const { return is_full() && options_.visibility; }
  BodyMask& body_of(std::uint32_t lidar) {
    return bodies_.try_emplace(lidar, store_, lidar).first->second;
  }

  void align(const Pose& world_from_sensor) {
    fix_ = is_full() && options_.alignment
               ? localiser_.locate(sweep_, world_from_sensor, map_, workers_)
               : localiser_.take_as_given(sweep_, world_from_sensor, map_, workers_);
    result_.status = fix_.status;
    result_.map_from_sensor = fix_.map_from_sensor;
  }

  void compare(BodyMask& body, Stopwatch& watch) {
    const Lattice& lattice = map_.lattice();
    const Posef local_from_sensor = lattice.to_local(result_.map_from_sensor);
    const PlacedView rays{local_from_sensor.inverse(), local_from_sensor.translation, rays_};
    const std::vector<Boxf> ignored = amendments_.ignored_near(lattice, sweep_.max_range_m);
    const Scene scene{options_, model_, lattice, map_,    window_, ground_,
                      rays,     panel_, body,    ignored, workers_};

    ledger_.focus(scene);
    std::vector<SeenThrough> seen_through;
    workers_.all([&] { window_.advance().assign(sweep_, lattice, local_from_sensor); },
                 [&] {
                   if (uses_rays()) seen_through = look_through_map(scene);
                 },
                 [&] {
                   if (uses_rays()) load_views();
                 },
                 [&] { body.learn(sweep_, result_.map_from_sensor.translation); });
    watch.lap("voxelise");
    std::vector<Node> today;
    workers_.all([&] { estimate_ground(); }, [&] { today = match_with_map(scene); });
    measure_heights(scene, today);
    watch.lap("match");
    is_full() ? find_changes(scene, today, seen_through, watch)
              : find_changes_by_thesis(scene, today, watch);
  }

  void load_views() {
    panel_ = {views_.nearest(map_.lattice(), sweep_.max_range_m, kViewsInReach, workers_),
              sweep_.max_range_m};
  }

  void estimate_ground() {
    window_.start_ground(ground_, map_.lattice(), sweep_.max_range_m);
    map_.add_ground(ground_);
    ground_.estimate();
  }

  void find_changes(const Scene& scene, std::vector<Node>& today,
                    const std::vector<SeenThrough>& seen_through, Stopwatch& watch) {
    const std::vector<Node> arrivals = weigh_arrivals(scene, today);
    const std::vector<Node> departures = weigh_departures(scene, seen_through);
    watch.lap("visibility");
    if (contradicts_map(today, arrivals.size(), departures.size())) {
      result_.status = FrameStatus::lost;
      return localiser_.distrust();
    }

    std::vector<Piece> appeared, disappeared, recoloured;
    workers_.all([&] { appeared = segment(scene, today, arrivals, ChangeKind::appeared); },
                 [&] {
                   recoloured =
                       segment(scene, today, weigh_colours(scene, today), ChangeKind::altered);
                 },
                 [&] { disappeared = segment(scene, today, departures, ChangeKind::disappeared); },
                 [&] { ledger_.refute(scene); });
    watch.lap("segment");
    for (const std::vector<Piece>* pieces : {&appeared, &disappeared, &recoloured})
      ledger_.add(*pieces, scans_);
    ledger_.add(find_replacements(scene, today, ledger_.believed()), scans_);
    const std::vector<Finding> findings = settle();
    watch.lap("track");
    label_findings(scene, sweep_, today, findings, result_.labels);
    watch.lap("label");
  }

  bool contradicts_map(const std::vector<Node>& today, std::size_t arrivals,
                       std::size_t departures) const {
    if (fix_.by_ground_alone && !uses_rays()) return true;  // Only rays could bear it out.
    const std::size_t agreeing = std::count_if(today.begin(), today.end(), [](const Node& node) {
      return node.matched && node.standing();
    });
    return options_.alignment && Tally{agreeing, arrivals, departures}.contradicts(fix_);
  }

  void find_changes_by_thesis(const Scene& scene, const std::vector<Node>& today,
                              Stopwatch& watch) {
    const std::vector<Piece> pieces = pieces_by_thesis(scene, today);
    watch.lap("segment");
    ledger_.add(pieces, scans_);
    const std::vector<Finding> findings = settle();
    watch.lap("track");
    label_pieces(scene, today, pieces, findings, result_.labels);
    watch.lap("label");
  }

  std::vector<Finding> settle() {
    std::vector<Finding> findings = ledger_.settle(scans_);
    for (const Finding& finding : findings) {
      if (finding.seen_in(scans_)) result_.changes.push_back(finding.change);
    }
    return findings;
  }

  const BlobStore& store_;
  const LidarOptions& options_;
  Workers& workers_;
  double voxel_size_m_;
  LidarModel model_;
  Amendments amendments_;
  LocalMap map_;
  ViewLibrary views_;
  Localiser localiser_;
  Ledger ledger_;
  std::map<std::uint32_t, BodyMask> bodies_;

  Sweep sweep_;
  Fix fix_;
  ScanWindow window_;
  GroundGrid ground_;
  ViewPanel panel_{{}, 1};
  std::shared_ptr<RangeView> rays_ = std::make_shared<RangeView>();
  ScanResult result_;
  std::uint64_t scans_ = 0;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  return std::make_unique<ScanDetector>(context);
}

}  // namespace changedet::lidar

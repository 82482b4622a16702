// Lidar detection, stage by stage.
#include "pipeline/lidar/evidence.hpp"
#include "pipeline/lidar/labels.hpp"
#include "pipeline/lidar/lidar.hpp"
#include "pipeline/lidar/localiser.hpp"
#include "pipeline/lidar/replacements.hpp"
#include "pipeline/lidar/segmentation.hpp"
#include "pipeline/lidar/stopwatch.hpp"
#include "pipeline/lidar/thesis_methods.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kViewsInReach = 48;

std::vector<Node> with_evidence(const std::vector<Node>& nodes) {
  std::vector<Node> suspects;
  std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(suspects),
               [](const Node& node) { return node.evidence > 0; });
  return suspects;
}

class ScanDetector : public Detector {
 public:
  explicit ScanDetector(const DetectionContext& context)
      : store_(context.store),
        options_(context.options.lidar),
        workers_(context.workers),
        voxel_size_m_(decode_header(read_blob(context.store, {Layer::lidar_header})).voxel_size_m),
        model_(LidarModel::decode(read_blob(context.store, {Layer::lidar_model}))),
        amendments_(context.overlay, voxel_size_m_),
        map_(context.store, amendments_),
        views_(context.store, voxel_size_m_),
        ledger_(options_, voxel_size_m_, context.ids) {}

  const ScanResult& detect(const Scan& scan) override {
    Stopwatch watch(result_.times);
    result_.labels.assign(scan.points.count, {});
    result_.changes.clear();
    sweep_.read(scan, options_, workers_);
    watch.lap("read");
    load_around(localiser_.predict(scan.world_from_sensor).translation);
    watch.lap("load");
    align(scan.world_from_sensor);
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

  void load_around(const Vec3d& position) {
    map_.focus(Lattice::near(voxel_size_m_, position), sweep_.max_range_m, workers_);
  }

  void align(const Pose& world_from_sensor) {
    const Fix fix = is_full() && options_.alignment
                        ? localiser_.locate(sweep_, world_from_sensor, map_, workers_)
                        : Localiser::take_as_given(sweep_, world_from_sensor, map_);
    result_.status = fix.status;
    result_.map_from_sensor = fix.map_from_sensor;
    load_around(fix.map_from_sensor.translation);
  }

  BodyMask& body_of(std::uint32_t lidar) {
    return bodies_.try_emplace(lidar, store_, lidar).first->second;
  }

  void compare(BodyMask& body, Stopwatch& watch) {
    const Lattice& lattice = map_.lattice();
    const Posef local_from_sensor = lattice.to_local(result_.map_from_sensor);
    std::vector<PlacedView> views;
    workers_.both([&] { window_.advance().assign(sweep_, lattice, local_from_sensor); },
                  [&] {
                    sweep_.fill(*rays_);
                    body.learn(sweep_, result_.map_from_sensor.translation);
                    if (is_full())
                      views = views_.nearest(lattice, sweep_.max_range_m, kViewsInReach, workers_);
                  });
    watch.lap("voxelise");
    window_.start_ground(ground_, lattice, sweep_.max_range_m);
    map_.add_ground(ground_);
    ground_.estimate();
    watch.lap("ground");

    const PlacedView rays{local_from_sensor.inverse(), local_from_sensor.translation, rays_};
    const ViewPanel panel(std::move(views), sweep_.max_range_m);
    const std::vector<Boxf> ignored = amendments_.ignored_near(lattice, sweep_.max_range_m);
    const Scene scene{options_, model_, lattice, map_,    window_, ground_,
                      rays,     panel,  body,    ignored, workers_};
    std::vector<Node> today = match_with_map(scene);
    watch.lap("match");
    is_full() ? find_changes(scene, today, watch) : find_changes_by_thesis(scene, today, watch);
  }

  void find_changes(const Scene& scene, std::vector<Node>& today, Stopwatch& watch) {
    weigh_arrivals(scene, today);
    watch.lap("arrivals");
    std::vector<Node> departures = weigh_departures(scene);
    watch.lap("departures");
    const std::vector<Piece> appeared =
        segment(scene, today, with_evidence(today), ChangeKind::appeared);
    const std::vector<Piece> disappeared =
        segment(scene, today, std::move(departures), ChangeKind::disappeared);
    const std::vector<Piece> recoloured =
        segment(scene, today, weigh_colours(scene, today), ChangeKind::altered);
    watch.lap("segment");
    ledger_.refute(scene);
    for (const std::vector<Piece>* pieces : {&appeared, &disappeared, &recoloured})
      ledger_.add(*pieces, scans_);
    ledger_.add(find_replacements(scene, today, ledger_.gone_near(scene)), scans_);
    const std::vector<Finding> findings = settle(scene);
    watch.lap("track");
    label_findings(scene, sweep_, today, findings, result_.labels);
    watch.lap("label");
  }

  void find_changes_by_thesis(const Scene& scene, const std::vector<Node>& today,
                              Stopwatch& watch) {
    const std::vector<Piece> pieces = pieces_by_thesis(scene, today);
    watch.lap("segment");
    ledger_.add(pieces, scans_);
    const std::vector<Finding> findings = settle(scene);
    watch.lap("track");
    label_pieces(scene, today, pieces, findings, result_.labels);
    watch.lap("label");
  }

  std::vector<Finding> settle(const Scene& scene) {
    std::vector<Finding> findings = ledger_.settle(scene, scans_);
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
  ScanWindow window_;
  GroundGrid ground_;
  std::shared_ptr<RangeView> rays_ = std::make_shared<RangeView>();
  ScanResult result_;
  std::uint64_t scans_ = 0;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  return std::make_unique<ScanDetector>(context);
}

}  // namespace changedet::lidar

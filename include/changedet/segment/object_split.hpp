// Splits a group of surfels into the things that it holds, so that a person by a lorry is a segment
// of their own. Neuman's loop (Algorithms 3 and 4) cuts it into parts that are each of one kind,
// such as the faces of a box. Parts that touch are then joined, unless one stands in front of
// another.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/segment/contacts.hpp"
#include "changedet/segment/graph_cut_segmenter.hpp"
#include "changedet/segment/grouping.hpp"
#include "changedet/segment/segment.hpp"
#include "changedet/segment/sheet.hpp"
#include "changedet/segment/surfel_similarity.hpp"

namespace changedet {

namespace detail {

/// A group's surfels as the nodes of a graph. Lengths are in voxels.
struct SurfelGraph {
  const SurfelGroup& surfels;
  VoxelGrid<Vec3f> positions;
  std::vector<Edge> edges;                    ///< Between those that touch.
  std::vector<std::optional<Vec3f>> normals;  ///< Of the plane that each lies in, if any.

  explicit SurfelGraph(const SurfelGroup& group) : surfels(group), normals(group.size()) {
    const Lattice in_voxels(1, group[0]->key);
    for (const Surfel* surfel : group) positions.at(surfel->key) = position_in(in_voxels, *surfel);
    for (std::uint32_t i = 0; i < group.size(); ++i) {
      if (group[i]->form == Form::flat) normals[i] = group[i]->axis.get();
      positions.for_each_in(keys_around(group[i]->key, 1), [&](const VoxelKey&, std::uint32_t j) {
        if (j > i && distance(i, j) < kTouchingVoxels) edges.push_back({i, j});
        if (!normals[i] && lies_in_plane_of(i, j)) normals[i] = group[j]->axis.get();
      });
    }
  }

  float distance(std::uint32_t i, std::uint32_t j) const {
    return norm(positions[i] - positions[j]);
  }

 private:
  /// A face's rim is not flat by its own neighbourhood, which holds what the face meets.
  bool lies_in_plane_of(std::uint32_t i, std::uint32_t j) const {
    constexpr float kThickness = 0.4F;
    return surfels[j]->form == Form::flat &&
           std::abs(dot(surfels[j]->axis.get(), positions[i] - positions[j])) < kThickness;
  }
};

/// The connected parts of Algorithm 3's segments. Planes are alike if they face the same way, and
/// all else as the classifier says.
inline Segmentation parts_of(const SurfelGraph& graph, SurfelSimilarity& similarity,
                             const SegmentParams& params) {
  constexpr float kSameWay = 0.87F;  // Within 30 degrees.
  constexpr std::int32_t kMostKinds = 8;
  const auto alike = [&](std::uint32_t seed, Span<const std::uint32_t> others, Span<float> out) {
    const std::optional<Vec3f>& normal = graph.normals[seed];
    SurfelGroup asked;
    for (const std::uint32_t j : others) {
      if (!normal && !graph.normals[j]) asked.push_back(graph.surfels[j]);
    }
    const std::vector<float> answers = similarity({graph.surfels[seed]}, asked);
    auto answer = answers.begin();
    for (std::size_t n = 0; n < others.size(); ++n) {
      const std::optional<Vec3f>& other = graph.normals[others[n]];
      const bool is_parallel = normal && other && std::abs(dot(*normal, *other)) > kSameWay;
      out[n] = !normal && !other ? *answer++ : is_parallel ? 1 : -1;
    }
  };
  SegmenterOptions options{params.seed_candidates, params.smoothness};
  options.max_segments = kMostKinds;
  Segmentation kinds = segment_scene(graph.surfels.size(), graph.edges, alike, options);
  std::replace(kinds.segment_of.begin(), kinds.segment_of.end(), Segmentation::kNone, kinds.count);
  return connected_pieces(kinds, graph.edges);
}

/// Joins a group's parts into objects, the widest contact first.
class PartAssembly {
 public:
  PartAssembly(const SurfelGraph& graph, const Segmentation& parts, double voxel_size_m)
      : graph_(graph),
        part_of_(parts.segment_of),
        least_wall_surfels_(static_cast<float>(kLeastWallM2 / square(voxel_size_m))),
        parts_(parts.count),
        objects_(parts.count) {
    for (std::uint32_t i = 0; i < part_of_.size(); ++i) parts_[part_of_[i]].add(graph, i);
    for (const Part& part : parts_) shapes_.push_back(part.scatter);
    const std::vector<Contact> contacts = find_contacts(graph.surfels, graph.positions, parts);
    for (const Contact& contact : contacts) {
      if (stands_in_front(contact)) apart_.push_back(contact);
    }
    for (const Contact& contact : contacts) {
      if (contact.touching > 0 && !are_apart(contact)) join(contact);
    }
    for (const Contact& contact : contacts) {
      if (is_fragment(contact)) join(contact);
    }
  }

  std::vector<SurfelGroup> objects() {
    std::map<std::uint32_t, SurfelGroup> by_root;
    for (std::uint32_t i = 0; i < part_of_.size(); ++i)
      by_root[objects_.root(part_of_[i])].push_back(graph_.surfels[i]);
    std::vector<SurfelGroup> all;
    all.reserve(by_root.size());
    for (auto& [root, surfels] : by_root) all.push_back(std::move(surfels));
    return all;
  }

 private:
  static constexpr double kLeastWallM2 = 2;  // A car's bonnet is smaller.

  struct Part {
    Scatter scatter;
    Vec3f normal_sum;
    int two_sided = 0;

    int size() const { return scatter.count(); }

    void add(const SurfelGraph& graph, std::uint32_t node) {
      const bool is_two_sided = graph.surfels[node]->two_sided;
      two_sided += static_cast<int>(is_two_sided);
      scatter.add(graph.positions[node]);
      if (const auto& normal = graph.normals[node])
        normal_sum += is_two_sided && dot(*normal, normal_sum) < 0 ? -*normal : *normal;
    }
  };

  /// The faces of one thing lie behind each other. Where it is not known which side of a wall is
  /// its front, they still meet it at its ends, or are walls across it themselves.
  bool stands_in_front(const Contact& contact) const {
    constexpr float kLeastHeight = 0.8F, kHalfLengthPerSigma = 1.73F;
    const Part &thing = parts_[contact.smaller], &wall = parts_[contact.larger];
    if (2 * thing.size() < kLeastObjectSurfels || norm(wall.normal_sum) < least_wall_surfels_)
      return false;
    const float height =
        dot(wall.normal_sum / norm(wall.normal_sum),
            thing.scatter.mean() - contact.on_larger_sum / static_cast<float>(contact.pairs));
    if (2 * wall.two_sided <= wall.size()) return height > kLeastHeight;
    const Shape face = wall.scatter.shape(kLeastSpreadVoxels);
    if (2 * norm(cross(thing.normal_sum, face.normal)) > least_wall_surfels_) return false;
    const float from_middle =
                    std::abs(dot(face.tangent, thing.scatter.mean() - wall.scatter.mean())),
                half_size =
                    kHalfLengthPerSigma * thing.scatter.shape(kLeastSpreadVoxels).spread_m.z;
    return std::abs(height) > kLeastHeight &&
           from_middle + half_size < kHalfLengthPerSigma * face.spread_m.z;
  }

  /// Whether the smaller side of a contact is no thing of its own: it is too small, or only a face.
  bool is_fragment(const Contact& contact) {
    const Scatter &a = shapes_[objects_.root(contact.smaller)],
                  &b = shapes_[objects_.root(contact.larger)];
    const Scatter& smaller = a.count() < b.count() ? a : b;
    constexpr float kFaceThickness = 0.4F;
    return smaller.count() < kLeastObjectSurfels ||
           (smaller.shape(kLeastSpreadVoxels).spread_m.x < kFaceThickness && !are_apart(contact));
  }

  bool are_apart(const Contact& contact) {
    const auto roots_of = [&](const Contact& of) {
      const std::uint32_t a = objects_.root(of.smaller), b = objects_.root(of.larger);
      return std::pair(std::min(a, b), std::max(a, b));
    };
    return std::any_of(apart_.begin(), apart_.end(),
                       [&](const Contact& other) { return roots_of(other) == roots_of(contact); });
  }

  void join(const Contact& contact) {
    const std::uint32_t a = objects_.root(contact.smaller), b = objects_.root(contact.larger);
    if (a == b) return;
    objects_.join(a, b);
    shapes_[std::min(a, b)].add(shapes_[std::max(a, b)]);
  }

  const SurfelGraph& graph_;
  const std::vector<std::int32_t>& part_of_;
  float least_wall_surfels_;
  std::vector<Part> parts_;
  DisjointSets objects_;
  std::vector<Scatter> shapes_;  // Of the objects, at their roots.
  std::vector<Contact> apart_;
};

/// A group in cells of several voxels, with shapes that are fitted to it alone.
inline SurfelGrid coarsened(const SurfelGroup& group, int factor, std::vector<VoxelKey>& cell_of) {
  const Lattice in_voxels(1, group[0]->key), in_cells(factor, {});
  SurfelGrid cells;
  for (const Surfel* surfel : group) {
    const Lattice::Place place = in_cells.place_of(position_in(in_voxels, *surfel));
    Voxel sample = surfel->voxel;
    sample.offset = place.offset;
    const float range = Surfel::kRangeStep * static_cast<float>(surfel->nearest - 1);
    Surfel& cell = cells.at(cell_of.emplace_back(place.key));
    cell.add_sample(sample, (surfel->form == Form::flat ? surfel->axis : surfel->to_sensor).get() *
                                std::max(range / static_cast<float>(factor), 1.0F));
    cell.two_sided |= surfel->two_sided;
    if (surfel->nearest == Surfel::kAnyRange) cell.nearest = Surfel::kAnyRange;
  }
  for (SurfelBlock& block : cells.blocks()) {
    for (Surfel& cell : block.surfels) fit_shape(cell, cells);
  }
  return cells;
}

inline std::vector<SurfelGroup> split_by_parts(const SurfelGroup& group,
                                               SurfelSimilarity& similarity, double voxel_size_m,
                                               const SegmentParams& params) {
  if (group.size() < std::size_t{2} * kLeastObjectSurfels) return {group};
  const SurfelGraph graph(group);
  const Segmentation parts = parts_of(graph, similarity, params);
  return PartAssembly(graph, parts, voxel_size_m).objects();
}

/// The parts of a porous sheet would take in what stands on it, so it is taken out first. A solid
/// one comes last, since the next face of a lorry sticks out of it as a person does.
inline std::vector<SurfelGroup> split_as_it_is(const SurfelGroup& group,
                                               SurfelSimilarity& similarity, double voxel_size_m,
                                               const SegmentParams& params) {
  constexpr double kLeastSheetM2 = 6;
  const auto least_sheet = static_cast<std::size_t>(kLeastSheetM2 / square(voxel_size_m));
  const auto is_flat = [](const Surfel* surfel) { return surfel->form == Form::flat; };
  const std::size_t flat = std::count_if(group.begin(), group.end(), is_flat);
  std::vector<SurfelGroup> objects, rest{group};
  if (3 * flat < 2 * group.size()) {
    if (auto sheet = find_sheet(group, least_sheet, kLeastObjectSurfels);
        sheet && !sheet->things.empty()) {
      objects.push_back(std::move(sheet->surfels));
      rest = std::move(sheet->things);
    }
  }
  for (const SurfelGroup& things : rest) {
    for (SurfelGroup& object : split_by_parts(things, similarity, voxel_size_m, params)) {
      std::optional<Sheet> sheet = find_sheet(object, least_sheet, kLeastObjectSurfels);
      objects.push_back(std::move(sheet ? sheet->surfels : object));
      if (sheet) std::move(sheet->things.begin(), sheet->things.end(), std::back_inserter(objects));
    }
  }
  return objects;
}

}  // namespace detail

/// `group` is of `visit`, as `group_surfels` gives it. Things are told apart at about 20 cm,
/// however fine the voxels, since finer ones fall between a lidar's beams.
inline std::vector<SurfelGroup> split_into_objects(const SurfelGroup& group,
                                                   const SurfelGrid& visit, double voxel_size_m,
                                                   const VoxelModel& model,
                                                   const SegmentParams& params) {
  constexpr double kWidestCellM = 0.25;
  const auto factor = static_cast<int>(kWidestCellM / voxel_size_m);
  if (factor < 2) {
    SurfelSimilarity similarity(visit, model, voxel_size_m);
    return detail::split_as_it_is(group, similarity, voxel_size_m, params);
  }
  std::vector<VoxelKey> cell_of;
  const SurfelGrid cells = detail::coarsened(group, factor, cell_of);
  SurfelGroup all;
  for (const SurfelBlock& block : cells.blocks()) {
    for (const Surfel& cell : block.surfels) all.push_back(&cell);
  }
  SurfelSimilarity similarity(cells, model, factor * voxel_size_m);
  const auto coarse = detail::split_as_it_is(all, similarity, factor * voxel_size_m, params);
  VoxelGrid<std::size_t> object_of;
  for (std::size_t n = 0; n < coarse.size(); ++n) {
    for (const Surfel* cell : coarse[n]) object_of.at(cell->key) = n;
  }
  std::vector<SurfelGroup> objects(coarse.size());
  for (std::size_t i = 0; i < group.size(); ++i)
    objects[object_of.at(cell_of[i])].push_back(group[i]);
  return objects;
}

}  // namespace changedet

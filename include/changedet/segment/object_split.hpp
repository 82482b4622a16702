// Splits a group of surfels into the things that it holds, so that a person by a lorry is a segment
// of their own. Neuman's loop (Algorithms 3 and 4) cuts it into parts that are each of one kind,
// such as the faces of a box. Parts that touch are then joined, unless one stands in front of
// another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/segment/graph_cut_segmenter.hpp"
#include "changedet/segment/grouping.hpp"
#include "changedet/segment/segment.hpp"
#include "changedet/segment/surfel_similarity.hpp"

namespace changedet {

/// Fewer surfels than a child's are not a thing of their own beside another.
inline constexpr std::size_t kLeastObjectSurfels = 12;

namespace detail {

/// A group's surfels as the nodes of a graph. Lengths are in voxels.
struct SurfelGraph {
  /// Neighbouring means of one surface lie up to a diagonal apart.
  static constexpr float kTouching = 1.5F;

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
        if (j > i && distance(i, j) < kTouching) edges.push_back({i, j});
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
  PartAssembly(const SurfelGraph& graph, const Segmentation& parts)
      : graph_(graph), part_of_(parts.segment_of), parts_(parts.count), objects_(parts.count) {
    for (std::uint32_t i = 0; i < part_of_.size(); ++i) parts_[part_of_[i]].add(graph, i);
    for (const Part& part : parts_) sizes_.push_back(part.size);
    const std::vector<Contact> contacts = find_contacts();
    for (const Contact& contact : contacts) {
      if (stands_in_front(contact)) apart_.push_back(contact);
    }
    for (const Contact& contact : contacts) {
      if (contact.touching > 0 && !are_apart(contact)) join(contact);
    }
    for (const Contact& contact : contacts) {
      if (std::min(size_of(contact.smaller), size_of(contact.larger)) < kLeastObjectSurfels)
        join(contact);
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
  struct Part {
    std::size_t size = 0, two_sided = 0;
    Vec3f position_sum, normal_sum;

    void add(const SurfelGraph& graph, std::uint32_t node) {
      ++size;
      two_sided += static_cast<std::size_t>(graph.surfels[node]->two_sided);
      position_sum += graph.positions[node];
      if (const auto& normal = graph.normals[node])
        normal_sum +=
            dot(*normal, normal_sum) < 0 && graph.surfels[node]->two_sided ? -*normal : *normal;
    }
  };

  /// Where two parts are within each other's reach.
  struct Contact {
    std::uint32_t smaller = 0, larger = 0;
    std::size_t pairs = 0;
    std::size_t touching = 0;  // The pairs that are no further apart than the beams were.
    Vec3f on_larger_sum{};
  };

  std::vector<Contact> find_contacts() const {
    const auto rank = [&](std::uint32_t part) { return std::pair(parts_[part].size, part); };
    std::uint32_t largest = 0;
    for (std::uint32_t part = 0; part < parts_.size(); ++part)
      largest = rank(part) > rank(largest) ? part : largest;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Contact> by_parts;
    for (std::uint32_t i = 0; i < part_of_.size(); ++i) {
      const auto own = static_cast<std::uint32_t>(part_of_[i]);
      if (own == largest) continue;
      const Surfel& surfel = *graph_.surfels[i];
      const KeyBox around = keys_around(surfel.key, kBlockSide);
      graph_.positions.for_each_in(around, [&](const VoxelKey&, std::uint32_t j) {
        const auto other = static_cast<std::uint32_t>(part_of_[j]);
        if (rank(other) <= rank(own)) return;
        const Surfel& neighbour = *graph_.surfels[j];
        const float distance = graph_.distance(i, j);
        if (distance >= std::max(link_radius(surfel), link_radius(neighbour))) return;
        Contact& contact = by_parts.try_emplace({own, other}, Contact{own, other}).first->second;
        ++contact.pairs;
        contact.touching += static_cast<std::size_t>(
            distance <
            std::max({SurfelGraph::kTouching, beam_spacing(surfel), beam_spacing(neighbour)}));
        contact.on_larger_sum += graph_.positions[j];
      });
    }
    std::vector<Contact> contacts;
    contacts.reserve(by_parts.size());
    for (const auto& [parts, contact] : by_parts) contacts.push_back(contact);
    std::stable_sort(contacts.begin(), contacts.end(), [](const Contact& a, const Contact& b) {
      return std::pair(a.touching, a.pairs) > std::pair(b.touching, b.pairs);
    });
    return contacts;
  }

  /// The faces of one thing lie behind each other. A car's bonnet is too small to count as a wall.
  bool stands_in_front(const Contact& contact) const {
    constexpr float kLeastWallSurfels = 4 * kLeastObjectSurfels, kLeastHeight = 0.8F;
    const Part &thing = parts_[contact.smaller], &wall = parts_[contact.larger];
    if (2 * thing.size < kLeastObjectSurfels || norm(wall.normal_sum) < kLeastWallSurfels)
      return false;
    const float height = dot(wall.normal_sum / norm(wall.normal_sum),
                             thing.position_sum / static_cast<float>(thing.size) -
                                 contact.on_larger_sum / static_cast<float>(contact.pairs));
    return (2 * wall.two_sided > wall.size ? std::abs(height) : height) > kLeastHeight;
  }

  bool are_apart(const Contact& contact) {
    const auto roots_of = [&](const Contact& of) {
      const std::uint32_t a = objects_.root(of.smaller), b = objects_.root(of.larger);
      return std::pair(std::min(a, b), std::max(a, b));
    };
    return std::any_of(apart_.begin(), apart_.end(),
                       [&](const Contact& other) { return roots_of(other) == roots_of(contact); });
  }

  std::size_t size_of(std::uint32_t part) { return sizes_[objects_.root(part)]; }

  void join(const Contact& contact) {
    if (objects_.root(contact.smaller) == objects_.root(contact.larger)) return;
    const std::size_t size = size_of(contact.smaller) + size_of(contact.larger);
    objects_.join(contact.smaller, contact.larger);
    sizes_[objects_.root(contact.smaller)] = size;
  }

  const SurfelGraph& graph_;
  const std::vector<std::int32_t>& part_of_;
  std::vector<Part> parts_;
  DisjointSets objects_;
  std::vector<std::size_t> sizes_;  // Of the objects, at their roots.
  std::vector<Contact> apart_;
};

}  // namespace detail

/// `group` is as `group_surfels` gives it, and each object keeps its order.
inline std::vector<SurfelGroup> split_into_objects(const SurfelGroup& group,
                                                   SurfelSimilarity& similarity,
                                                   const SegmentParams& params) {
  if (group.size() < 2 * kLeastObjectSurfels) return {group};
  const detail::SurfelGraph graph(group);
  const Segmentation parts = detail::parts_of(graph, similarity, params);
  return detail::PartAssembly(graph, parts).objects();
}

}  // namespace changedet

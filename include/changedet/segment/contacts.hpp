// Finds where the parts of a group of surfels come within each other's reach.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "changedet/segment/grouping.hpp"

namespace changedet::detail {

/// Neighbouring means of one surface lie up to a diagonal apart.
inline constexpr float kTouchingVoxels = 1.5F;

/// Of two parts, by their numbers.
struct Contact {
  std::uint32_t smaller = 0, larger = 0;
  std::size_t pairs = 0;
  std::size_t touching = 0;  ///< The pairs that are no further apart than the beams were.
  Vec3f on_larger_sum{};
};

/// The surfels of one part in one block, in fours, so that a surfel meets four at a time.
class PartCell {
 public:
  explicit PartCell(std::uint32_t part) : part_(part) {}

  std::uint32_t part() const { return part_; }

  void add(const Surfel& surfel, const Vec3f& position) {
    if (size_ % 4 == 0) fours_.emplace_back();
    Four& four = fours_.back();
    const std::size_t lane = size_++ % 4;
    four.x[lane] = position.x;
    four.y[lane] = position.y;
    four.z[lane] = position.z;
    four.squared_reach[lane] = square(link_radius(surfel));
    four.squared_spacing[lane] = square(std::max(kTouchingVoxels, beam_spacing(surfel)));
    four.is_used[lane] = -1;
  }

  Contact contact_with(const PartCell& larger) const {
    Contact contact{part_, larger.part_};
    for (const Four& theirs : larger.fours_) {
      Int4 pairs{}, touching{};
      for (std::size_t i = 0; i < size_; ++i) {
        const Four& own = fours_[i / 4];
        const Float4 x = theirs.x - own.x[i % 4], y = theirs.y - own.y[i % 4],
                     z = theirs.z - own.z[i % 4], squared = x * x + y * y + z * z;
        const Int4 in_reach = theirs.is_used & ((squared < theirs.squared_reach) |
                                                (squared < own.squared_reach[i % 4]));
        pairs -= in_reach;  // A lane that is true is -1.
        touching -= in_reach &
                    ((squared < theirs.squared_spacing) | (squared < own.squared_spacing[i % 4]));
      }
      for (int lane = 0; lane < 4; ++lane) {
        contact.pairs += pairs[lane];
        contact.touching += touching[lane];
        contact.on_larger_sum +=
            Vec3f{theirs.x[lane], theirs.y[lane], theirs.z[lane]} * static_cast<float>(pairs[lane]);
      }
    }
    return contact;
  }

 private:
  struct Four {
    Float4 x{}, y{}, z{}, squared_reach{}, squared_spacing{};
    Int4 is_used{};
  };

  std::uint32_t part_;
  std::size_t size_ = 0;
  std::vector<Four> fours_;
};

/// By the keys of their blocks.
inline VoxelGrid<std::vector<PartCell>> cells_of(const SurfelGroup& surfels,
                                                 const VoxelGrid<Vec3f>& positions,
                                                 const Segmentation& parts) {
  VoxelGrid<std::vector<PartCell>> blocks;
  for (std::size_t i = 0; i < surfels.size(); ++i) {
    const auto part = static_cast<std::uint32_t>(parts.segment_of[i]);
    std::vector<PartCell>& cells = blocks.at(block_of(surfels[i]->key));
    const auto own = std::find_if(cells.begin(), cells.end(),
                                  [&](const PartCell& cell) { return cell.part() == part; });
    (own != cells.end() ? *own : cells.emplace_back(part)).add(*surfels[i], positions[i]);
  }
  return blocks;
}

/// The widest first. `positions` are those of the `surfels`, in voxels.
inline std::vector<Contact> find_contacts(const SurfelGroup& surfels,
                                          const VoxelGrid<Vec3f>& positions,
                                          const Segmentation& parts) {
  std::vector<std::uint64_t> ranks(parts.count);  // By size, and then by number.
  for (std::size_t part = 0; part < ranks.size(); ++part) ranks[part] = part;
  for (const std::int32_t part : parts.segment_of) ranks[part] += std::uint64_t{1} << 32;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Contact> by_parts;
  const auto meet = [&](const PartCell& own, const PartCell& other) {
    if (ranks[other.part()] <= ranks[own.part()]) return;
    const Contact found = own.contact_with(other);
    if (found.pairs == 0) return;
    Contact& sum = by_parts[{found.smaller, found.larger}];
    sum = {found.smaller, found.larger, sum.pairs + found.pairs, sum.touching + found.touching,
           sum.on_larger_sum + found.on_larger_sum};
  };
  // No surfel reaches past the next block.
  const VoxelGrid<std::vector<PartCell>> blocks = cells_of(surfels, positions, parts);
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    blocks.for_each_in(keys_around(blocks.key(b), 1), [&](const VoxelKey&, std::uint32_t near) {
      for (const PartCell& own : blocks[b]) {
        for (const PartCell& other : blocks[near]) meet(own, other);
      }
    });
  }
  std::vector<Contact> contacts;
  contacts.reserve(by_parts.size());
  for (const auto& entry : by_parts) contacts.push_back(entry.second);
  std::stable_sort(contacts.begin(), contacts.end(), [](const Contact& a, const Contact& b) {
    return std::pair(a.touching, a.pairs) > std::pair(b.touching, b.pairs);
  });
  return contacts;
}

}  // namespace changedet::detail

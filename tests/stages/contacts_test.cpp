#include "changedet/segment/contacts.hpp"

#include "changedet/core/random.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;

TEST_CASE("The contacts of parts are as if every pair of surfels had been tried") {
  Random random(GENERATE(1, 2));
  const auto draw = [&](int side) {
    const auto one = [&] { return static_cast<int>(random.below(side)); };
    return Vec3i{one(), one(), one()};
  };
  SurfelGrid grid;
  for (int i = 0; i < 400; ++i) {
    Surfel& surfel = grid.at(draw(16) - Vec3i{7, 7, 7});
    surfel.voxel.offset = draw(256).cast<std::uint8_t>();
    surfel.nearest = static_cast<std::uint8_t>(random.below(60));
  }
  SurfelGroup surfels;
  VoxelGrid<Vec3f> positions;
  Segmentation parts{{}, 3};
  grid.for_each_in(keys_around({}, 10), [&](const Surfel& surfel) {
    surfels.push_back(&surfel);
    positions.at(surfel.key) = position_in(Lattice(1, {}), surfel);
    // The first part is the largest, and the last the smallest.
    parts.segment_of.push_back(std::array{0, 0, 0, 1, 1, 2}[surfels.size() % 6]);
  });

  const std::vector<detail::Contact> contacts = detail::find_contacts(surfels, positions, parts);
  REQUIRE(contacts.size() == 3);
  for (const detail::Contact& contact : contacts) {
    CHECK(contact.smaller > contact.larger);
    detail::Contact expected;
    for (std::size_t pair = 0; pair < square(surfels.size()); ++pair) {
      const std::size_t a = pair / surfels.size(), b = pair % surfels.size();
      const float apart = norm(positions[a] - positions[b]);
      if (parts.segment_of[a] != static_cast<int>(contact.smaller) ||
          parts.segment_of[b] != static_cast<int>(contact.larger) ||
          apart >= std::max(link_radius(*surfels[a]), link_radius(*surfels[b])))
        continue;
      ++expected.pairs;
      expected.touching += apart < std::max({detail::kTouchingVoxels, beam_spacing(*surfels[a]),
                                             beam_spacing(*surfels[b])});
      expected.on_larger_sum += positions[b];
    }
    CHECK(contact.pairs == expected.pairs);
    CHECK(contact.touching == expected.touching);
    CHECK(norm(contact.on_larger_sum - expected.on_larger_sum) < 0.1F);
  }
}

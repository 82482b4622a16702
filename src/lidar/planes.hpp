// The layout of a blob in planes: an opening, a list of the planes' sizes as varints, and then the
// planes. A plane holds values of one kind, so that one entropy code suits it.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "lidar/varint.hpp"
#include "store/blob_store.hpp"

namespace changedet::lidar {

template <std::size_t kCount>
BlobSections sections_of(ByteWriter opening, std::array<Bytes, kCount> planes) {
  Bytes sizes;
  for (const Bytes& plane : planes) put_varint(sizes, plane.size());
  opening.put_all(sizes);
  BlobSections sections{opening.take()};
  for (Bytes& plane : planes) sections.push_back(std::move(plane));
  return sections;
}

/// `rest` is what follows the opening, and `what` names the blob in errors.
template <std::size_t kCount>
std::array<ByteView, kCount> planes_in(ByteView rest, const char* what) {
  const Bytes size_bytes = ByteReader(rest, what).get_all<std::uint8_t>();
  ByteReader sizes(size_bytes, what);
  std::size_t first = sizeof(std::uint32_t) + size_bytes.size();
  std::array<ByteView, kCount> planes;
  for (ByteView& plane : planes) {
    const std::uint64_t size = get_varint(sizes);
    sizes.require(size <= rest.size() - first);
    plane = {rest.data() + first, static_cast<std::size_t>(size)};
    first += size;
  }
  sizes.require(sizes.done() && first == rest.size());
  return planes;
}

}  // namespace changedet::lidar

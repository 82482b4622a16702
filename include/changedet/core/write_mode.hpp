// What a writer does with the file at its path.
#pragma once

namespace changedet {

enum class WriteMode {
  create,     ///< Refuse a file that exists.
  overwrite,  ///< Replace it, once the new map is whole.
  extend,     ///< Add this drive to it.
};

/// Where `Map::merge` puts the maps after the first.
enum class Placement {
  as_given,  ///< Where their poses put them. Maps that disagree where they overlap are refused.
  search,    ///< One that does not agree as it lies is moved to where it fits the others.
};

}  // namespace changedet

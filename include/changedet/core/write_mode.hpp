// What a writer does with the file at its path.
#pragma once

namespace changedet {

enum class WriteMode {
  create,     ///< Refuse a file that exists.
  overwrite,  ///< Replace it, once the new map is whole.
  extend,     ///< Add this drive to it.
};

}  // namespace changedet

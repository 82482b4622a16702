#include "changedet/changedet.hpp"

namespace changedet {

const char* version() { return CHANGEDET_VERSION; }

}  // namespace changedet

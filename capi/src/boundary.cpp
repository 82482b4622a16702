#include "boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "changedet/changedet.hpp"

namespace changedet::capi {
namespace {

// Not a string, which could fail to grow and would need a destructor when the thread ends.
thread_local std::array<char, 4096> last_error;

changedet_status failed(changedet_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

changedet_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return failed(static_cast<changedet_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return failed(CHANGEDET_OUT_OF_MEMORY, "out of memory");
  } catch (const std::filesystem::filesystem_error& error) {
    return failed(CHANGEDET_IO, error.what());
  } catch (const std::exception& error) {
    return failed(CHANGEDET_INTERNAL, error.what());
  } catch (...) {
    return failed(CHANGEDET_INTERNAL, "unknown exception");
  }
}

}  // namespace changedet::capi

const char* changedet_version() { return changedet::version(); }

const char* changedet_last_error() { return changedet::capi::last_error.data(); }

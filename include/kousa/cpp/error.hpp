// Part of kousa.hpp: errors. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_ERROR_HPP
#define KOUSA_CPP_ERROR_HPP

#include <stdexcept>
#include <string>

#include "../kousa.h"

namespace kousa {

// A refusal. what() names the cause and the place, as kousa_last_error() does.
class Error : public std::runtime_error {
 public:
  Error(KousaStatus status, const std::string &message) : std::runtime_error(message), status_(status) {}
  KousaStatus status() const noexcept { return status_; }

 private:
  KousaStatus status_;
};

// Throws unless `status`, fresh from a C call on this thread, is KOUSA_OK.
inline void check(KousaStatus status) {
  if (status != KOUSA_OK) throw Error(status, kousa_last_error());
}

namespace detail {

[[noreturn]] inline void refuse(const std::string &cause) { throw Error(KOUSA_INVALID_ARGUMENT, cause); }

inline size_t groups(size_t count, size_t each, const char *name) {
  if (count % each == 0) return count / each;
  refuse(std::string(name) + ": " + std::to_string(count) + " is not a multiple of " + std::to_string(each));
}

}  // namespace detail
}  // namespace kousa

#endif

// Whether a call of kousa.hpp throws the right error.
#ifndef KOUSA_TESTS_REFUSES_HPP
#define KOUSA_TESTS_REFUSES_HPP

#include <cstring>
#include <kousa/kousa.hpp>

#include "check.h"

template <class Call> bool refuses(KousaStatus status, const char *text, Call call) {
  try {
    call();
  } catch (const kousa::Error &error) {
    return error.status() == status && std::strstr(error.what(), text);
  }
  return false;
}

template <class Call> bool invalid(const char *text, Call call) {
  return refuses(KOUSA_INVALID_ARGUMENT, text, call);
}

#endif

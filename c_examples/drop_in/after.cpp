// After: they are gone, and no call site has changed.
#include <kousa/drop_in.hpp>
using kousa::intersect_ex;
using kousa::precompute;

#include "call_sites.hpp"

int main() { run(); }

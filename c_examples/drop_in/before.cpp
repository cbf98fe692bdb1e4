// Before: the host has routines of its own.
#include "own_routines.hpp"

#include "call_sites.hpp"

int main() { run(); }

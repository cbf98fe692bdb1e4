// Each of these must fail to compile, with a message of ours.
#include <array>
#include <kousa/kousa.hpp>

#if defined(DOUBLES_INTO_FLOATS)
const kousa::Mesh mesh(std::vector<double>(9), {0, 1, 2});
#elif defined(SHORT_INDICES)
const kousa::Mesh mesh(std::vector<float>(9), std::vector<uint16_t>(6));
#elif defined(FLAT_POINTS)
const kousa::Mesh mesh(std::vector<std::array<float, 2>>(3), {0, 1, 2});
#endif

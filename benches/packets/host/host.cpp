// The C++ host in which every method is timed.
#include <string_view>

#include "ours.hpp"
#if defined(__AVX2__) && defined(__FMA__)
#define HAS_WIDE
#include "wide.hpp"
#endif

namespace {

template <class Method> Entrant *make(const Scene &scene) { return new Tracing<Method>(scene); }

#ifdef HAS_WIDE
template <template <class, bool> class Method, class Rows> Entrant *make_wide(const Scene &scene) {
  return scene.front_only ? make<Method<Rows, true>>(scene) : make<Method<Rows, false>>(scene);
}
#endif

const struct {
  std::string_view name;
  Entrant *(*make)(const Scene &);
} METHODS[] = {
    {"intersect_ex", make<Scalar<ClassicEx>>},
    {"intersect", make<Scalar<Classic>>},
    {"Möller-Trumbore", make<Scalar<MollerTrumbore>>},
    {"textbook", make<Scalar<Textbook>>},
    {"Plücker", make<Scalar<Plucker>>},
    {"drop-in", make<Scalar<DropInEx>>},
    {"drop-in intersect", make<Scalar<DropIn>>},
    {"Batch", make<Batches>},
    {"intersect8", make<Sweep<Packed8, KousaRay, KousaHit, kousa_intersect8>>},
    {"intersect4", make<Sweep<Packed4, KousaRay, KousaHit, kousa_intersect4>>},
    {"intersect4d", make<Sweep<Packed4D, KousaRayD, KousaHitD, kousa_intersect4d>>},
    {"intersect_packet", make<PacketLoop>},
    {"portable", make<Portable>},
#ifdef HAS_WIDE
    {"edges", make_wide<Wide, Edges>},
    {"edges and normal", make_wide<Wide, EdgesAndNormal>},
    {"binormals", make_wide<Wide, Binormals>},
    {"edges, called", make_wide<WideCalled, Edges>},
    {"edges and normal, called", make_wide<WideCalled, EdgesAndNormal>},
#endif
};

}  // namespace

// Null if this CPU has no such method.
extern "C" Entrant *entrant_new(const char *name, size_t length, const Scene *scene) {
  for (const auto &method : METHODS)
    if (method.name == std::string_view(name, length)) return method.make(*scene);
  return nullptr;
}

extern "C" size_t entrant_trace(const Entrant *entrant, const Job *jobs, size_t count) {
  return entrant->trace(jobs, count);
}

extern "C" void entrant_free(Entrant *entrant) { delete entrant; }

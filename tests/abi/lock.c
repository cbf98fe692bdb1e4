/* The released ABI, on 64-bit targets. This compiles only while the header agrees with every line, and
   links only while the library exports every function. Add lines; never change or remove one. C11. */
#include <kousa/kousa.h>

#define HAS_TYPE(value, ...) _Generic(value, __VA_ARGS__ : 1, default : 0)

#define CONSTANT(name, value) _Static_assert(name == value, #name " has changed")
#define ALIAS(name, type) _Static_assert(HAS_TYPE((name)0, type), #name " has changed")
#define STRUCT(name, size, align) \
  _Static_assert(sizeof(name) == size && _Alignof(name) == align, #name " has changed")
/* The last argument is the type of the field's address. */
#define FIELD(name, field, offset, ...)                                                         \
  _Static_assert(offsetof(name, field) == offset && HAS_TYPE(&((name *)0)->field, __VA_ARGS__), \
                 #name "." #field " has changed")
#define FUNCTION(result, name, ...)                                              \
  _Static_assert(HAS_TYPE(&name, result(*)(__VA_ARGS__)), #name " has changed"); \
  result (*const locked_##name)(__VA_ARGS__) = name

CONSTANT(KOUSA_NO_ID, 4294967295);
CONSTANT(KOUSA_CULL_BACK, 1);
CONSTANT(KOUSA_CULL_FRONT, 2);
CONSTANT(KOUSA_CROSS_ONCE, 4);
CONSTANT(KOUSA_HIT_FRONT, 1);
CONSTANT(KOUSA_OK, 0);
CONSTANT(KOUSA_NULL_POINTER, 1);
CONSTANT(KOUSA_INVALID_ARGUMENT, 2);
CONSTANT(KOUSA_BAD_INDEX, 3);
CONSTANT(KOUSA_BAD_COORDINATE, 4);
CONSTANT(KOUSA_TOO_LARGE, 5);
CONSTANT(KOUSA_OUT_OF_MEMORY, 6);
CONSTANT(KOUSA_INTERNAL_ERROR, 7);
CONSTANT(KOUSA_DISJOINT, 0);
CONSTANT(KOUSA_TOUCHING, 1);
CONSTANT(KOUSA_OVERLAPPING, 2);
CONSTANT(KOUSA_OUTSIDE, 0);
CONSTANT(KOUSA_ON_BOUNDARY, 1);
CONSTANT(KOUSA_INSIDE, 2);
CONSTANT(KOUSA_EVEN_ODD, 0);
CONSTANT(KOUSA_NON_ZERO, 1);
CONSTANT(KOUSA_AREA, 0);
CONSTANT(KOUSA_LINES, 1);
CONSTANT(KOUSA_POINTS, 2);

ALIAS(KousaStatus, uint32_t);
ALIAS(KousaOverlap, uint32_t);
ALIAS(KousaFillRule, uint32_t);
ALIAS(KousaLocation, uint32_t);
ALIAS(KousaShapeKind, uint32_t);

STRUCT(KousaTriangles, 48, 8);
FIELD(KousaTriangles, positions, 0, const float **);
FIELD(KousaTriangles, vertex_count, 8, size_t *);
FIELD(KousaTriangles, vertex_stride, 16, size_t *);
FIELD(KousaTriangles, indices, 24, const uint32_t **);
FIELD(KousaTriangles, triangle_count, 32, size_t *);
FIELD(KousaTriangles, ids, 40, const uint32_t **);

STRUCT(KousaPacket8, 640, 4);

STRUCT(KousaRay, 48, 4);
FIELD(KousaRay, origin, 0, float (*)[3]);
FIELD(KousaRay, t_min, 12, float *);
FIELD(KousaRay, direction, 16, float (*)[3]);
FIELD(KousaRay, t_max, 28, float *);
FIELD(KousaRay, flags, 32, uint32_t *);
FIELD(KousaRay, skip_count, 36, uint32_t *);
FIELD(KousaRay, skip_ids, 40, uint32_t (*)[2]);

STRUCT(KousaHit, 32, 4);
FIELD(KousaHit, t, 0, float *);
FIELD(KousaHit, u, 4, float *);
FIELD(KousaHit, v, 8, float *);
FIELD(KousaHit, id, 12, uint32_t *);
FIELD(KousaHit, normal, 16, float (*)[3]);
FIELD(KousaHit, flags, 28, uint32_t *);

STRUCT(KousaPacket4, 320, 4);

STRUCT(KousaTrianglesD, 48, 8);
FIELD(KousaTrianglesD, positions, 0, const double **);
FIELD(KousaTrianglesD, vertex_count, 8, size_t *);
FIELD(KousaTrianglesD, vertex_stride, 16, size_t *);
FIELD(KousaTrianglesD, indices, 24, const uint32_t **);
FIELD(KousaTrianglesD, triangle_count, 32, size_t *);
FIELD(KousaTrianglesD, ids, 40, const uint32_t **);

STRUCT(KousaPacket4D, 640, 8);

STRUCT(KousaRayD, 80, 8);
FIELD(KousaRayD, origin, 0, double (*)[3]);
FIELD(KousaRayD, t_min, 24, double *);
FIELD(KousaRayD, direction, 32, double (*)[3]);
FIELD(KousaRayD, t_max, 56, double *);
FIELD(KousaRayD, flags, 64, uint32_t *);
FIELD(KousaRayD, skip_count, 68, uint32_t *);
FIELD(KousaRayD, skip_ids, 72, uint32_t (*)[2]);

STRUCT(KousaHitD, 64, 8);
FIELD(KousaHitD, t, 0, double *);
FIELD(KousaHitD, u, 8, double *);
FIELD(KousaHitD, v, 16, double *);
FIELD(KousaHitD, id, 24, uint32_t *);
FIELD(KousaHitD, normal, 32, double (*)[3]);
FIELD(KousaHitD, flags, 56, uint32_t *);

STRUCT(KousaFigure, 64, 8);
FIELD(KousaFigure, positions, 0, const double **);
FIELD(KousaFigure, vertex_count, 8, size_t *);
FIELD(KousaFigure, indices, 16, const uint32_t **);
FIELD(KousaFigure, index_count, 24, size_t *);
FIELD(KousaFigure, sizes, 32, const uint32_t **);
FIELD(KousaFigure, item_count, 40, size_t *);
FIELD(KousaFigure, line_bias, 48, double *);
FIELD(KousaFigure, flags, 56, uint32_t *);

STRUCT(KousaCorner, 64, 8);
FIELD(KousaCorner, screen, 0, double (*)[3]);
FIELD(KousaCorner, weight, 24, double (*)[3]);
FIELD(KousaCorner, vertex, 48, uint32_t (*)[3]);
FIELD(KousaCorner, edge, 60, uint32_t *);

STRUCT(KousaPiece, 16, 8);
FIELD(KousaPiece, item, 0, uint32_t *);
FIELD(KousaPiece, corner_count, 4, uint32_t *);
FIELD(KousaPiece, corners, 8, const KousaCorner **);

FUNCTION(const char *, kousa_last_error, void);
FUNCTION(const char *, kousa_version, void);
FUNCTION(const char *, kousa_isa, void);
FUNCTION(KousaStatus, kousa_pack8, const KousaTriangles *, KousaPacket8 *, size_t);
FUNCTION(bool, intersect_packet, const KousaPacket8 *, const KousaRay *, KousaHit *);
FUNCTION(bool, kousa_intersect8, const KousaPacket8 *, size_t, const KousaRay *, KousaHit *);
FUNCTION(bool, kousa_occluded8, const KousaPacket8 *, size_t, const KousaRay *);
FUNCTION(size_t, kousa_intersect_all8, const KousaPacket8 *, size_t, const KousaRay *, KousaHit *, size_t);
FUNCTION(KousaStatus, kousa_pack4, const KousaTriangles *, KousaPacket4 *, size_t);
FUNCTION(bool, kousa_intersect4, const KousaPacket4 *, size_t, const KousaRay *, KousaHit *);
FUNCTION(bool, kousa_occluded4, const KousaPacket4 *, size_t, const KousaRay *);
FUNCTION(size_t, kousa_intersect_all4, const KousaPacket4 *, size_t, const KousaRay *, KousaHit *, size_t);
FUNCTION(KousaStatus, kousa_pack4d, const KousaTrianglesD *, KousaPacket4D *, size_t);
FUNCTION(bool, kousa_intersect4d, const KousaPacket4D *, size_t, const KousaRayD *, KousaHitD *);
FUNCTION(bool, kousa_occluded4d, const KousaPacket4D *, size_t, const KousaRayD *);
FUNCTION(size_t, kousa_intersect_all4d, const KousaPacket4D *, size_t, const KousaRayD *, KousaHitD *,
         size_t);
FUNCTION(KousaStatus, kousa_mesh_new, const KousaTriangles *, KousaMesh **);
FUNCTION(void, kousa_mesh_free, KousaMesh *);
FUNCTION(size_t, kousa_mesh_bytes, const KousaMesh *);
FUNCTION(bool, kousa_mesh_intersect, const KousaMesh *, const KousaRay *, KousaHit *);
FUNCTION(bool, kousa_mesh_occluded, const KousaMesh *, const KousaRay *);
FUNCTION(size_t, kousa_mesh_intersect_all, const KousaMesh *, const KousaRay *, KousaHit *, size_t);
FUNCTION(bool, kousa_mesh_intersect_if, const KousaMesh *, const KousaRay *,
         bool (*)(const KousaHit *, void *), void *, KousaHit *);
FUNCTION(size_t, kousa_mesh_intersect_many, const KousaMesh *, const KousaRay *, size_t, KousaHit *);
FUNCTION(bool, kousa_classic_intersect, double *, const double *, const double *, double);
FUNCTION(bool, kousa_classic_intersect_ex, double *, const double *, const double *, double);
FUNCTION(KousaStatus, kousa_classic_precompute, double *, const double *);
FUNCTION(KousaStatus, kousa_classic_precompute_from_origin, double *, const double *);
FUNCTION(KousaStatus, kousa_polygons_intersect, const double *, size_t, const double *, size_t, bool *);
FUNCTION(KousaStatus, kousa_polygons_overlap, const double *, size_t, const double *, size_t, KousaOverlap *);
FUNCTION(KousaStatus, kousa_polygon_locate, const double *, size_t, double, double, KousaFillRule,
         KousaLocation *);
FUNCTION(KousaStatus, kousa_shape_new, KousaShapeKind, const double *, size_t, const size_t *, size_t,
         KousaShape **);
FUNCTION(void, kousa_shape_free, KousaShape *);
FUNCTION(size_t, kousa_shape_bytes, const KousaShape *);
FUNCTION(bool, kousa_shapes_intersect, const KousaShape *, const KousaShape *);
FUNCTION(KousaOverlap, kousa_shapes_overlap, const KousaShape *, const KousaShape *);
FUNCTION(KousaLocation, kousa_shape_locate, const KousaShape *, double, double);
FUNCTION(KousaStatus, kousa_shape_locate_many, const KousaShape *, const double *, size_t, KousaLocation *);
FUNCTION(KousaStatus, kousa_shapes_pairs, const KousaShape *const *, size_t, KousaOverlap,
         bool (*)(size_t, size_t, void *), void *);
FUNCTION(KousaStatus, kousa_painting_new, const KousaFigure *, const double *, KousaPainting **);
FUNCTION(const KousaPiece *, kousa_painting_pieces, const KousaPainting *, size_t *);
FUNCTION(void, kousa_painting_free, KousaPainting *);

CONSTANT(KOUSA_TO_POINT, 8);
CONSTANT(KOUSA_OPEN_ENDS, 16);

CONSTANT(KOUSA_BALANCED, 0);
CONSTANT(KOUSA_QUICK, 1);
CONSTANT(KOUSA_THOROUGH, 2);
CONSTANT(KOUSA_DROP_BAD_TRIANGLES, 1);
CONSTANT(KOUSA_OPAQUE, 1);
ALIAS(KousaQuality, uint32_t);
STRUCT(KousaBuild, 24, 8);
FIELD(KousaBuild, quality, 0, KousaQuality *);
FIELD(KousaBuild, flags, 4, uint32_t *);
FIELD(KousaBuild, parallel_for, 8, void (**)(size_t, void (*)(size_t, void *), void *, void *));
FIELD(KousaBuild, user, 16, void **);
FUNCTION(KousaStatus, kousa_mesh_new_with, const KousaTriangles *, const KousaBuild *, KousaMesh **);
FUNCTION(KousaStatus, kousa_mesh_new_d, const KousaTrianglesD *, const KousaBuild *, KousaMesh **);
FUNCTION(bool, kousa_mesh_bounds, const KousaMesh *, double *, double *);
FUNCTION(bool, kousa_mesh_occluded_if, const KousaMesh *, const KousaRay *,
         bool (*)(const KousaHit *, void *), void *);
FUNCTION(size_t, kousa_mesh_occluded_many, const KousaMesh *, const KousaRay *, size_t, bool *);
FUNCTION(bool, kousa_mesh_intersect_d, const KousaMesh *, const KousaRayD *, KousaHitD *);
FUNCTION(bool, kousa_mesh_occluded_d, const KousaMesh *, const KousaRayD *);
FUNCTION(size_t, kousa_mesh_intersect_all_d, const KousaMesh *, const KousaRayD *, KousaHitD *, size_t);
FUNCTION(bool, kousa_mesh_intersect_if_d, const KousaMesh *, const KousaRayD *,
         bool (*)(const KousaHitD *, void *), void *, KousaHitD *);
FUNCTION(bool, kousa_mesh_occluded_if_d, const KousaMesh *, const KousaRayD *,
         bool (*)(const KousaHitD *, void *), void *);
FUNCTION(size_t, kousa_mesh_intersect_many_d, const KousaMesh *, const KousaRayD *, size_t, KousaHitD *);
FUNCTION(size_t, kousa_mesh_occluded_many_d, const KousaMesh *, const KousaRayD *, size_t, bool *);
FUNCTION(KousaStatus, kousa_mesh_refit, KousaMesh *, const KousaTriangles *, const KousaBuild *);
FUNCTION(KousaStatus, kousa_mesh_refit_d, KousaMesh *, const KousaTrianglesD *, const KousaBuild *);

STRUCT(KousaInstance, 80, 8);
FIELD(KousaInstance, mesh, 0, const KousaMesh **);
FIELD(KousaInstance, transform, 8, float (*)[16]);
FIELD(KousaInstance, hidden_from, 72, uint32_t *);
FIELD(KousaInstance, flags, 76, uint32_t *);
STRUCT(KousaSceneRay, 60, 4);
FIELD(KousaSceneRay, ray, 0, KousaRay *);
FIELD(KousaSceneRay, skip_instances, 48, uint32_t (*)[2]);
FIELD(KousaSceneRay, kinds, 56, uint32_t *);
STRUCT(KousaSceneHit, 36, 4);
FIELD(KousaSceneHit, hit, 0, KousaHit *);
FIELD(KousaSceneHit, instance, 32, uint32_t *);
STRUCT(KousaFilter, 16, 8);
FIELD(KousaFilter, accept, 0, bool (**)(const KousaSceneHit *, size_t, void *));
FIELD(KousaFilter, user, 8, void **);
FUNCTION(KousaStatus, kousa_scene_new, const KousaInstance *, size_t, const KousaBuild *, KousaScene **);
FUNCTION(void, kousa_scene_free, KousaScene *);
FUNCTION(size_t, kousa_scene_bytes, const KousaScene *);
FUNCTION(bool, kousa_scene_bounds, const KousaScene *, double *, double *);
FUNCTION(bool, kousa_scene_intersect, const KousaScene *, const KousaSceneRay *, const KousaFilter *,
         KousaSceneHit *);
FUNCTION(bool, kousa_scene_occluded, const KousaScene *, const KousaSceneRay *, const KousaFilter *);
FUNCTION(size_t, kousa_scene_intersect_all, const KousaScene *, const KousaSceneRay *, const KousaFilter *,
         KousaSceneHit *, size_t);
FUNCTION(size_t, kousa_scene_intersect_many, const KousaScene *, const KousaSceneRay *, size_t,
         const KousaFilter *, KousaSceneHit *);
FUNCTION(size_t, kousa_scene_occluded_many, const KousaScene *, const KousaSceneRay *, size_t,
         const KousaFilter *, bool *);

FUNCTION(KousaStatus, kousa_bvh_new, const float *, size_t, const KousaBuild *, KousaBvh **);
FUNCTION(void, kousa_bvh_free, KousaBvh *);
FUNCTION(size_t, kousa_bvh_bytes, const KousaBvh *);
FUNCTION(bool, kousa_bvh_trace, const KousaBvh *, const KousaRay *, bool (*)(uint32_t, float *, void *),
         void *);
FUNCTION(bool, kousa_bvh_near, const KousaBvh *, const double *, double, bool (*)(uint32_t, double *, void *),
         void *);

STRUCT(KousaClosest, 56, 8);
FIELD(KousaClosest, point, 0, double (*)[3]);
FIELD(KousaClosest, distance, 24, double *);
FIELD(KousaClosest, u, 32, double *);
FIELD(KousaClosest, v, 40, double *);
FIELD(KousaClosest, id, 48, uint32_t *);
FUNCTION(KousaStatus, kousa_mesh_open_edges, const KousaMesh *, size_t *);
FUNCTION(KousaLocation, kousa_mesh_locate, const KousaMesh *, const double *);
FUNCTION(KousaStatus, kousa_mesh_locate_many, const KousaMesh *, const double *, size_t, KousaLocation *);
FUNCTION(bool, kousa_mesh_closest, const KousaMesh *, const double *, double, KousaClosest *);
FUNCTION(size_t, kousa_mesh_closest_many, const KousaMesh *, const double *, size_t, double, KousaClosest *);
FUNCTION(KousaStatus, kousa_meshes_pairs, const KousaMesh *, const KousaMesh *, const double *,
         bool (*)(uint32_t, uint32_t, void *), void *);
FUNCTION(KousaStatus, kousa_meshes_closest, const KousaMesh *, const KousaMesh *, const double *, double,
         KousaClosest *);
FUNCTION(KousaStatus, kousa_mesh_self_pairs, const KousaMesh *, bool (*)(uint32_t, uint32_t, void *), void *);

CONSTANT(KOUSA_MEETS, 1);
CONSTANT(KOUSA_INTERIORS_MEET, 2);
CONSTANT(KOUSA_COVERS, 3);
CONSTANT(KOUSA_COVERED_BY, 4);
ALIAS(KousaRelation, uint32_t);
FUNCTION(bool, kousa_shape_covers, const KousaShape *, const KousaShape *);
FUNCTION(KousaStatus, kousa_layer_new, const KousaShape *const *, size_t, KousaLayer **);
FUNCTION(void, kousa_layer_free, KousaLayer *);
FUNCTION(KousaStatus, kousa_layer_query, const KousaLayer *, KousaRelation, const KousaShape *const *, size_t,
         bool (*)(size_t, size_t, void *), void *);
FUNCTION(KousaStatus, kousa_layer_locate_many, const KousaLayer *, const double *, size_t, uint32_t *);

CONSTANT(KOUSA_VISIBLE_ONLY, 1);
FUNCTION(KousaStatus, kousa_painting_new_with, const KousaFigure *, const double *, double, KousaPainting **);
FUNCTION(KousaStatus, kousa_painting_new_by_axis, const KousaFigure *, const double *, const double *,
         KousaPainting **);

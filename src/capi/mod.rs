//! The C interface: pointers in, status out, and no geometry.
//!
//! cbindgen writes `kousa.h` from these modules, in this order, so their doc comments are the C
//! manual. Every function trusts that a non-null pointer is valid for the size that they state.

mod status;

mod ray;

mod packet;

mod build;

mod mesh;

mod mesh_rays;

mod scene;

mod bvh;

mod proximity;

mod classic;

mod planar;

mod layer;

mod paint;

mod boundary;

mod last_error;

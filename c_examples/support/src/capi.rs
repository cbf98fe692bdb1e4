//! The functions of `support.h`. Each prints its own one-line error.

use std::ffi::{CStr, c_char, c_void};
use std::fs;
use std::path::Path;
use std::{ptr, slice};

use indicatif::{ProgressBar, ProgressStyle};

use crate::file::Outcome;
use crate::formats::load_model;
use crate::model::{Instance, Model};

/// # Safety
/// `path` is a C string.
unsafe fn to_path<'a>(path: *const c_char) -> &'a Path {
    // SAFETY: `path` points to bytes that end in a NUL.
    let bytes = unsafe { CStr::from_ptr(path) }.to_bytes();
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = str::from_utf8(bytes).unwrap_or_default();
    Path::new(name)
}

#[repr(C)]
struct SupportMesh {
    positions: *const [f64; 3],
    vertex_count: usize,
    indices: *const [u32; 3],
    triangle_count: usize,
    colour: *const [f32; 3],
}

type Receive = unsafe extern "C" fn(*const SupportMesh, usize, *const Instance, usize, *mut c_void);

#[unsafe(no_mangle)]
unsafe extern "C" fn support_load_model(
    path: *const c_char,
    receive: Receive,
    user: *mut c_void,
) -> bool {
    // SAFETY: a C string, as the header asks.
    let sent = load_model(unsafe { to_path(path) }).map(|Model { meshes, instances }| {
        let views = Vec::from_iter(meshes.iter().map(|mesh| SupportMesh {
            positions: mesh.geometry.positions.as_ptr(),
            vertex_count: mesh.geometry.positions.len(),
            indices: mesh.geometry.triangles.as_ptr(),
            triangle_count: mesh.geometry.triangles.len(),
            colour: mesh.colour.as_ref().map_or(ptr::null(), ptr::from_ref),
        }));
        // SAFETY: every array outlives the call.
        unsafe {
            receive(
                views.as_ptr(),
                views.len(),
                instances.as_ptr(),
                instances.len(),
                user,
            )
        }
    });
    sent.inspect_err(|error| eprintln!("{error}")).is_ok()
}

fn write_png(path: &Path, rgb: &[u8], width: u32, height: u32) -> Outcome<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(rgb)?;
    Ok(fs::write(path, bytes)?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn support_write_png(
    path: *const c_char,
    rgb: *const u8,
    width: u32,
    height: u32,
) -> bool {
    let len = 3 * width as usize * height as usize;
    // SAFETY: a C string and three bytes a pixel, as the header asks.
    let (path, rgb) = unsafe { (to_path(path), slice::from_raw_parts(rgb, len)) };
    write_png(path, rgb, width, height)
        .inspect_err(|error| eprintln!("{}: {error}", path.display()))
        .is_ok()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn support_progress_new(label: *const c_char, steps: u64) -> Box<ProgressBar> {
    // SAFETY: a C string, as the header asks.
    let label = unsafe { CStr::from_ptr(label) }.to_string_lossy();
    let style = ProgressStyle::with_template("{msg:18}{bar:40} {percent}%, {eta} left");
    let bar = ProgressBar::new(steps).with_style(style.expect("a valid template"));
    Box::new(bar.with_message(label.into_owned()))
}

#[unsafe(no_mangle)]
extern "C" fn support_progress_step(bar: &ProgressBar) {
    bar.inc(1);
}

#[unsafe(no_mangle)]
extern "C" fn support_progress_free(bar: Box<ProgressBar>) {
    bar.finish_and_clear();
}

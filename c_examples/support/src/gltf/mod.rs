//! The triangles of a glTF 2 file's default scene, at rest.
//!
//! Whatever shapes that scene is applied, or refused by name. Nothing else is looked at, so nothing
//! else can cause a refusal.

mod accessor;
mod extensions;
mod json;
mod primitive;
mod scene;
mod source;
#[cfg(test)]
mod tests;
mod transforms;

use std::path::Path;

use draco_gltf::{Document, JsonRef, parse_glb_json_and_bin};

use crate::file::Outcome;
use crate::model::Model;
use source::{Source, cause};

const VERSION_1: &str = "it is a glTF 1 file, and only glTF 2 is read: convert it first";

/// `folder` is where the file's buffers lie.
pub(crate) fn parse(bytes: &[u8], folder: &Path) -> Outcome<Model> {
    let (json, binary_chunk) = match bytes.strip_prefix(b"glTF") {
        Some([1, 0, 0, 0, ..]) => return Err(VERSION_1.into()),
        Some(_) => parse_glb_json_and_bin(bytes)?,
        None => (bytes, None),
    };
    let text = encoding_rs::UTF_8.decode(json).0;
    let mut document = Document::from_json_bytes(text.trim_end_matches('\0').as_bytes())
        .map_err(|error| format!("can't be read as glTF, which is JSON: {}", cause(&error)))?;
    check_version(document.as_json())?;
    json::respell_integers(&mut document);
    scene::read(Source::new(&document, binary_chunk, folder)?)
}

fn check_version(root: JsonRef<'_>) -> Outcome<()> {
    let version = root.at("asset").at("version");
    let version = version.as_str().or(version.as_number());
    match version.and_then(|version| version.split('.').next()) {
        Some("2") => Ok(()),
        // Early files may have no version, but they keep their objects by name.
        None if root.at("meshes").is_object() => Err(VERSION_1.into()),
        Some("0" | "1") => Err(VERSION_1.into()),
        Some(other) => Err(format!("it is a glTF {other} file, and only glTF 2 is read").into()),
        None => Err("it has no asset.version; is it a glTF file?".into()),
    }
}

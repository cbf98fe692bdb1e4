//! A glTF file's objects and data. A buffer is loaded only when something in it is read.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use draco_gltf::{
    ComponentType, Document, DocumentAccessorSource, ExternalFilePolicy, FileResourceResolver,
    MeshoptFilter, MeshoptMode, ResourceStore, meshopt, resolve_resource_uri,
};

use super::accessor::Accessor;
use super::extensions::Unknown;
use super::json::Object;
use crate::file::Outcome;

/// Zeros take no room in a file, so nothing else bounds their number.
const MAX_ZERO_ELEMENTS: usize = 1 << 26;

pub(super) struct Source<'a> {
    pub(super) root: Object<'a>,
    document: &'a Document,
    unknown: Unknown<'a>,
    binary_chunk: Option<&'a [u8]>,
    files: FileResourceResolver,
    store: ResourceStore,
    loaded_views: HashSet<usize>,
    accessors: HashMap<usize, Rc<Accessor>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        folder: &Path,
    ) -> Outcome<Self> {
        let (json, path) = (document.as_json(), String::new());
        let root = Object { json, path };
        let buffers = vec![Vec::new(); root.count("buffers")?];
        Ok(Self {
            document,
            unknown: Unknown::new(&root)?,
            root,
            binary_chunk,
            files: FileResourceResolver::new(folder, ExternalFilePolicy::Allow),
            store: ResourceStore { buffers },
            loaded_views: HashSet::new(),
            accessors: HashMap::new(),
        })
    }

    /// An object that shapes the scene, from one of the root's arrays.
    pub(super) fn entry(&self, array: &str, index: usize) -> Outcome<Object<'a>> {
        let object = self.root.item(array, index)?;
        self.check_extensions(&object)?;
        Ok(object)
    }

    pub(super) fn check_extensions(&self, object: &Object<'_>) -> Outcome<()> {
        self.unknown.check(object)
    }

    /// The accessor that `owner` names under `key`, which must have `width` components an element.
    pub(super) fn accessor(
        &mut self,
        owner: &Object<'_>,
        key: &str,
        width: usize,
    ) -> Outcome<Option<Rc<Accessor>>> {
        let Some(index) = owner.whole(key)? else {
            return Ok(None);
        };
        if !self.accessors.contains_key(&index) {
            let read = self.read_accessor(index)?;
            self.accessors.insert(index, Rc::new(read));
        }
        match &self.accessors[&index] {
            accessor if accessor.width == width => Ok(Some(accessor.clone())),
            _ => Err(format!("accessors[{index}] has the wrong type for {key}").into()),
        }
    }

    fn read_accessor(&mut self, index: usize) -> Outcome<Accessor> {
        let object = self.entry("accessors", index)?;
        let read_component = |json: draco_gltf::JsonRef<'_>| {
            ComponentType::from_gltf(json.as_u64()?).filter(|&kind| Accessor::is_read(kind))
        };
        let component = object.field("componentType", "a type of glTF 2.0", read_component)?;
        let width = match object.text("type")? {
            Some("SCALAR") => Some(1),
            Some("VEC3") => Some(3),
            Some("VEC4") => Some(4),
            Some("MAT4") => Some(16),
            _ => None,
        };
        let (Some(component), Some(width)) = (component, width) else {
            return Err(format!("{} has the wrong type", object.path).into());
        };

        let (count, sparse) = (object.required("count")?, object.object("sparse")?);
        let is_dense = object.whole("bufferView")?.is_some();
        if !is_dense && count > MAX_ZERO_ELEMENTS {
            return Err(format!("{} has no data for its {count} elements", object.path).into());
        }
        for part in [
            &object,
            &sparse.object("indices")?,
            &sparse.object("values")?,
        ] {
            // draco-gltf would take a malformed offset or stride for an absent one.
            part.whole("byteOffset")?;
            if let Some(view) = part.whole("bufferView")? {
                self.entry("bufferViews", view)?.whole("byteStride")?;
                self.view(view)?;
            }
        }
        let bytes = match is_dense || sparse.json.is_object() {
            true => {
                let reader = DocumentAccessorSource::new(self.document, &self.store);
                let read = reader.read_accessor(index);
                read.map_err(|error| in_object(&object, &error))?.bytes
            }
            false => vec![0; count * width * component.byte_width()],
        };
        Ok(Accessor {
            bytes,
            width,
            component,
            normalized: object.flag("normalized")?.unwrap_or(false),
        })
    }

    /// A buffer view's bytes, decompressed.
    pub(super) fn view(&mut self, index: usize) -> Outcome<&[u8]> {
        let view = self.entry("bufferViews", index)?;
        let packed = view.extension("EXT_meshopt_compression")?;
        let Some(packed) = packed.or(view.extension("KHR_meshopt_compression")?) else {
            return Ok(self.bytes(&view)?);
        };
        if self.loaded_views.insert(index) {
            let source = self.bytes(&packed)?.to_vec();
            let mode = MeshoptMode::from_name(packed.text("mode")?.unwrap_or_default())?;
            let filter = MeshoptFilter::from_name(packed.text("filter")?.unwrap_or("NONE"))?;
            let (count, stride) = (packed.required("count")?, packed.required("byteStride")?);
            meshopt::decode_buffer_view(self.bytes(&view)?, &source, mode, filter, count, stride)
                .map_err(|error| in_object(&view, &error))?;
        }
        Ok(self.bytes(&view)?)
    }

    /// What `span` names by its buffer, offset and length.
    fn bytes(&mut self, span: &Object<'_>) -> Outcome<&mut [u8]> {
        let (index, start) = (span.required("buffer")?, span.whole("byteOffset")?);
        let start = start.unwrap_or(0);
        let range = start..start.saturating_add(span.required("byteLength")?);
        if self.store.buffers.get(index).is_none_or(Vec::is_empty) {
            self.store.buffers[index] = self.read_buffer(index, span)?;
        }
        let cut_short = || format!("{} runs past the end of its buffer", span.path).into();
        self.store.buffers[index]
            .get_mut(range)
            .ok_or_else(cut_short)
    }

    fn read_buffer(&self, index: usize, user: &Object<'_>) -> Outcome<Vec<u8>> {
        let buffer = self.entry("buffers", index)?;
        let meshopt = |object: &Object<'_>| {
            let extensions = object.json.at("extensions").as_object().unwrap_or_default();
            extensions
                .iter()
                .any(|(name, _)| name.ends_with("_meshopt_compression"))
        };
        match (
            buffer.text("uri")?,
            self.binary_chunk.filter(|_| index == 0),
        ) {
            (None, Some(chunk)) => Ok(chunk.to_vec()),
            // Compressed views are unpacked into it.
            (uri, _) if meshopt(user) && (uri.is_none() || meshopt(&buffer)) => {
                let (mut room, length) = (Vec::new(), buffer.required("byteLength")?);
                let reserved = room.try_reserve_exact(length);
                reserved.map_err(|error| in_object(&buffer, &error))?;
                room.resize(length, 0);
                Ok(room)
            }
            (Some(uri), _) => resolve_resource_uri(uri, Some(&self.files), None).map_err(|error| {
                match uri.starts_with("data:") {
                    true => in_object(&buffer, &error).into(),
                    false => format!("its buffer {uri}: {}", cause(&error)).into(),
                }
            }),
            (None, None) => Err(format!("{} has no uri and no binary chunk", buffer.path).into()),
        }
    }
}

/// draco-gltf starts a message with its own category, such as "extension error", which misleads.
pub(super) fn cause(error: &dyn std::error::Error) -> String {
    let message = error.to_string();
    let rest = message.split_once(": ").map(|(_, rest)| rest);
    rest.unwrap_or(&message).to_owned()
}

pub(super) fn in_object(object: &Object<'_>, error: &dyn std::error::Error) -> String {
    format!("{}: {}", object.path, cause(error))
}

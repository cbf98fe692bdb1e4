//! Typed fields of a glTF file's JSON. A field is checked only when it is read.

use draco_gltf::{Document, JsonRef, JsonValue};

use crate::file::Outcome;

#[derive(Clone)]
pub(super) struct Object<'a> {
    pub(super) json: JsonRef<'a>,
    /// Such as `meshes[2].primitives[0]`, for messages.
    pub(super) path: String,
}

/// glTF lets an integer be written as `96.0` or `1e2`.
pub(super) fn whole(json: JsonRef<'_>) -> Option<usize> {
    let value = json.as_f64()?;
    (value as usize as f64 == value).then_some(value as usize)
}

/// Whether `test` holds for `root`, or for anything within it.
pub(super) fn any_within(root: JsonRef<'_>, test: impl Fn(JsonRef<'_>) -> bool) -> bool {
    let mut waiting = vec![root];
    while let Some(json) = waiting.pop() {
        if test(json) {
            return true;
        }
        let members = json.as_object().unwrap_or_default().iter();
        waiting.extend(members.map(|(_, value)| value));
        waiting.extend(json.as_array().unwrap_or_default());
    }
    false
}

/// Writes the fields of accessors and views as plain digits, which is all that draco-gltf reads.
pub(super) fn respell_integers(document: &mut Document) {
    let is_odd = |json: JsonRef<'_>| whole(json).is_some() && json.as_u64().is_none();
    let has_odd_field = |json: JsonRef<'_>| {
        let mut fields = json.as_object().unwrap_or_default().iter();
        fields.any(|(_, value)| is_odd(value))
    };
    for array in ["accessors", "bufferViews"] {
        // Editing copies the whole document, so leave an ordinary one alone.
        if !any_within(document.as_json().at(array), has_odd_field) {
            continue;
        }
        let mut waiting = Vec::from_iter(document.as_value_mut().get_mut(array));
        while let Some(value) = waiting.pop() {
            match value {
                JsonValue::Array(items) => waiting.extend(items),
                JsonValue::Object(fields) => waiting.extend(fields.iter_mut().map(|(_, v)| v)),
                JsonValue::Number(text) => {
                    *text = text.parse().map_or(text.clone(), |x: f64| x.to_string());
                }
                _ => {}
            }
        }
    }
}

fn numbers(json: JsonRef<'_>) -> Option<Vec<f64>> {
    json.as_array()?.iter().map(JsonRef::as_f64).collect()
}

impl<'a> Object<'a> {
    fn path_to(&self, key: &str) -> String {
        let dot = if self.path.is_empty() { "" } else { "." };
        format!("{}{dot}{key}", self.path)
    }

    /// `None` if the field is absent, and an error if `read` finds that it is not of this `kind`.
    pub(super) fn field<T>(
        &self,
        key: &str,
        kind: &str,
        read: impl FnOnce(JsonRef<'a>) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let wrong = || format!("{} is not {kind}", self.path_to(key)).into();
        let value = self.json.get(key).filter(|value| !value.is_null());
        value.map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Outcome<Option<bool>> {
        self.field(key, "true or false", JsonRef::as_bool)
    }

    pub(super) fn text(&self, key: &str) -> Outcome<Option<&'a str>> {
        self.field(key, "a string", JsonRef::as_str)
    }

    pub(super) fn whole(&self, key: &str) -> Outcome<Option<usize>> {
        self.field(key, "a whole number", whole)
    }

    pub(super) fn required(&self, key: &str) -> Outcome<usize> {
        let missing = || format!("{} is missing", self.path_to(key)).into();
        self.whole(key)?.ok_or_else(missing)
    }

    pub(super) fn indices(&self, key: &str) -> Outcome<Vec<usize>> {
        let read = |json: JsonRef<'_>| json.as_array()?.iter().map(whole).collect();
        let indices = self.field(key, "an array of indices", read)?;
        Ok(indices.unwrap_or_default())
    }

    pub(super) fn numbers(&self, key: &str) -> Outcome<Option<Vec<f64>>> {
        self.field(key, "an array of numbers", numbers)
    }

    pub(super) fn vector<const N: usize>(&self, key: &str) -> Outcome<Option<[f64; N]>> {
        let read = |json| numbers(json)?.try_into().ok();
        self.field(key, &format!("an array of {N} numbers"), read)
    }

    /// An absent object reads as one with no fields.
    pub(super) fn object(&self, key: &str) -> Outcome<Self> {
        let json = self.field(key, "an object", |json| json.is_object().then_some(json))?;
        let (json, path) = (json.unwrap_or_default(), self.path_to(key));
        Ok(Self { json, path })
    }

    pub(super) fn extension(&self, name: &str) -> Outcome<Option<Self>> {
        match self.json.at("extensions").get(name) {
            Some(_) => self.object("extensions")?.object(name).map(Some),
            None => Ok(None),
        }
    }

    pub(super) fn count(&self, key: &str) -> Outcome<usize> {
        let items = self.field(key, "an array", JsonRef::as_array)?;
        Ok(items.unwrap_or_default().len())
    }

    pub(super) fn item(&self, key: &str, index: usize) -> Outcome<Self> {
        let path = format!("{}[{index}]", self.path_to(key));
        let json = self.json.at(key).at(index);
        match index < self.count(key)? && json.is_object() {
            true => Ok(Self { json, path }),
            false => Err(format!("there is no object {path}").into()),
        }
    }
}

//! An accessor's elements, as doubles.

use draco_gltf::ComponentType;

/// Elements of `width` components each, with no gaps.
pub(super) struct Accessor {
    pub(super) bytes: Vec<u8>,
    pub(super) width: usize,
    pub(super) component: ComponentType,
    pub(super) normalized: bool,
}

impl Accessor {
    pub(super) fn count(&self) -> usize {
        self.bytes.len() / (self.width * self.component.byte_width())
    }

    /// `N` is its width, and `index` is below its count.
    pub(super) fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|k| self.component(index * N + k))
    }

    fn component(&self, index: usize) -> f64 {
        let bytes = &self.bytes[index * self.component.byte_width()..];
        macro_rules! read {
            ($type:ty) => {
                <$type>::from_le_bytes(*bytes.first_chunk().expect("a whole component")) as f64
            };
        }
        let (value, unit) = match self.component {
            ComponentType::I8 => (read!(i8), i8::MAX.into()),
            ComponentType::U8 => (read!(u8), u8::MAX.into()),
            ComponentType::I16 => (read!(i16), i16::MAX.into()),
            ComponentType::U16 => (read!(u16), u16::MAX.into()),
            ComponentType::U32 => (read!(u32), u32::MAX.into()),
            ComponentType::F32 => return read!(f32),
            _ => unreachable!("`is_read` is checked first"),
        };
        let unit: f64 = unit;
        match self.normalized {
            true => (value / unit).max(-1.0),
            false => value,
        }
    }

    /// Whether it is one of the types of glTF 2.0.
    pub(super) fn is_read(component: ComponentType) -> bool {
        use ComponentType::{F32, I8, I16, U8, U16, U32};
        matches!(component, I8 | U8 | I16 | U16 | U32 | F32)
    }
}

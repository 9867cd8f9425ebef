//! Geometry on the ground plane, with y up.
//!
//! Only the four operations and square roots are used, which every platform rounds alike.

use glam::Vec3Swizzles;
pub use glam::{Vec2, Vec3};
use sayso::wire::{MALFORMED, Reader, Wire, Writer};
use sayso::{SECOND, Time};

/// The largest coordinate, length or speed.
pub const LARGEST: f32 = 1e6;
/// What is added to a divisor that may be 0. It is far from the denormals, which engines flush.
pub const TINY: f32 = 1e-12;

pub fn is_sound(point: Vec3) -> bool {
    point.to_array().iter().all(|it| it.abs() <= LARGEST)
}

#[inline]
pub fn flat(point: Vec3) -> Vec2 {
    point.xz()
}

#[inline]
pub fn raised(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

#[inline]
pub fn between(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    from + (to - from) * share
}

/// Of length 1, or 0 if it has next to none.
#[inline]
pub fn direction(vector: Vec2) -> Vec2 {
    let squared = vector.length_squared();
    if squared > TINY { vector / libm::sqrtf(squared) } else { Vec2::ZERO }
}

/// How far along a segment its nearest point to `point` is, from 0 to 1.
#[inline]
pub fn share_along(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    let edge = to - from;
    (edge.dot(point - from) / (edge.length_squared() + TINY)).clamp(0.0, 1.0)
}

pub fn seconds(time: Time) -> f32 {
    time as f32 / SECOND as f32
}

pub fn radians(degrees: f32) -> f32 {
    degrees * (core::f32::consts::PI / 180.0)
}

/// A vector in a save, which is refused unless it is in range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stored(pub Vec3);

impl Wire for Stored {
    fn write(&self, writer: &mut Writer) {
        self.0.to_array().iter().for_each(|it| writer.put(it));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let point = Vec3::new(reader.get()?, reader.get()?, reader.get()?);
        // A body at the very edge of the range may have been walked a little past it.
        is_sound(point / 4.0).then_some(Self(point)).ok_or(MALFORMED)
    }
}

/// As `wire_struct`, where the fields after the `;` are vectors.
macro_rules! wire_with_vectors {
    ($name:ident { $($field:ident),* ; $($vector:ident),* } $(, ..$rest:expr)?) => {
        impl sayso::wire::Wire for $name {
            fn write(&self, writer: &mut sayso::wire::Writer) {
                $(writer.put(&self.$field);)*
                $(writer.put(&$crate::vector::Stored(self.$vector));)*
            }

            fn read(reader: &mut sayso::wire::Reader<'_>) -> Result<Self, sayso::Error> {
                Ok(Self {
                    $($field: reader.get()?,)*
                    $($vector: reader.get::<$crate::vector::Stored>()?.0,)*
                    $(..$rest)?
                })
            }
        }
    };
}
pub(crate) use wire_with_vectors;

//! The number types that a cube can be stored in, and their conversion to `f32`.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleType {
    number: Number,
    swapped: bool,
    /// Bytes in one sample.
    pub size: usize,
}

impl SampleType {
    /// From NumPy's kind letter and item size, and whether the byte order is foreign.
    pub fn new(kind: u8, size: usize, swapped: bool) -> Result<Self> {
        let number = match (kind, size) {
            (b'u', 1) => Number::U8,
            (b'i', 1) => Number::I8,
            (b'u', 2) => Number::U16,
            (b'i', 2) => Number::I16,
            (b'u', 4) => Number::U32,
            (b'i', 4) => Number::I32,
            (b'u', 8) => Number::U64,
            (b'i', 8) => Number::I64,
            (b'f', 4) => Number::F32,
            (b'f', 8) => Number::F64,
            _ => {
                let name = format!("{}{size}", char::from(kind));
                return Err(Error::Unknown {
                    what: "number type",
                    name,
                });
            }
        };
        Ok(Self {
            number,
            swapped,
            size,
        })
    }

    pub fn is_native_f32(self) -> bool {
        self.number == Number::F32 && !self.swapped
    }

    pub fn is_native_u16(self) -> bool {
        self.number == Number::U16 && !self.swapped
    }
}

/// Where the samples to convert lie, in bytes.
#[derive(Clone, Copy)]
pub enum Places<'a> {
    /// One after another from here.
    Run(usize),
    /// At these distances from here.
    Scattered(usize, &'a [isize]),
}

/// Fills `out` with the samples at `places`.
#[simd]
pub fn convert<S: Simd>(_: S, kind: SampleType, bytes: &[u8], places: Places, out: &mut [f32]) {
    let job = Conversion {
        bytes,
        places,
        out,
        swapped: kind.swapped,
    };
    match kind.number {
        Number::U8 => job.run(|raw| f32::from(u8::from_ne_bytes(raw))),
        Number::I8 => job.run(|raw| f32::from(i8::from_ne_bytes(raw))),
        Number::U16 => job.run(|raw| f32::from(u16::from_ne_bytes(raw))),
        Number::I16 => job.run(|raw| f32::from(i16::from_ne_bytes(raw))),
        Number::U32 => job.run(|raw| u32::from_ne_bytes(raw) as f32),
        Number::I32 => job.run(|raw| i32::from_ne_bytes(raw) as f32),
        Number::U64 => job.run(|raw| u64::from_ne_bytes(raw) as f32),
        Number::I64 => job.run(|raw| i64::from_ne_bytes(raw) as f32),
        Number::F32 => job.run(f32::from_ne_bytes),
        Number::F64 => job.run(|raw| f64::from_ne_bytes(raw) as f32),
    }
}

struct Conversion<'a> {
    bytes: &'a [u8],
    places: Places<'a>,
    out: &'a mut [f32],
    swapped: bool,
}

impl Conversion<'_> {
    #[inline(always)]
    fn run<const N: usize>(self, number: impl Fn([u8; N]) -> f32) {
        if self.swapped {
            self.fill(|raw: [u8; N]| number(std::array::from_fn(|byte| raw[N - 1 - byte])));
        } else {
            self.fill(number);
        }
    }

    #[inline(always)]
    fn fill<const N: usize>(self, number: impl Fn([u8; N]) -> f32) {
        match self.places {
            Places::Run(start) => {
                let (samples, _) = self.bytes[start..][..N * self.out.len()].as_chunks();
                for (value, raw) in self.out.iter_mut().zip(samples) {
                    *value = number(*raw);
                }
            }
            Places::Scattered(start, distances) => {
                for (value, &distance) in self.out.iter_mut().zip(distances) {
                    let place = start.wrapping_add_signed(distance);
                    *value = number(self.bytes[place..place + N].as_chunks().0[0]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};

    #[test]
    fn foreign_byte_order_and_odd_places_are_read() {
        let bytes = [0, 0xff, 0xfe, 0x01, 0x00];
        let kind = SampleType::new(b'i', 2, cfg!(target_endian = "little")).unwrap();
        let mut out = [0.0; 2];
        dispatch!(Level::new(), simd => convert(simd, kind, &bytes, Places::Run(1), &mut out));
        assert_eq!(out, [-2.0, 256.0]);
        let backwards = Places::Scattered(3, &[0, -2]);
        dispatch!(Level::new(), simd => convert(simd, kind, &bytes, backwards, &mut out));
        assert_eq!(out, [256.0, -2.0]);
    }

    #[test]
    fn complex_numbers_are_refused() {
        assert!(SampleType::new(b'c', 8, false).is_err());
    }
}

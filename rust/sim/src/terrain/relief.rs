//! What a terrain's heights come from, as shares of its full height.

use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The most pixels along each side of an [`Image`].
pub const MAX_IMAGE_SIDE: u32 = 4097;

/// What a terrain's heights come from, as shares of its full height.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relief {
    Noise(Noise),
    Image(Image),
}

/// Hills that follow from a seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    pub seed: i32,
    /// How far apart the largest hills are, in metres.
    pub scale: f64,
    pub octaves: u8,
    /// From 0 for rolling hills to 1 for ridges above wide valleys.
    pub ridges: f64,
}

impl Noise {
    /// Takes metres. The crate only adds and multiplies, so every platform gets the same bits.
    pub(super) fn sampler(self) -> impl Fn(DVec2) -> f64 {
        let mut noise = FastNoiseLite::with_seed(self.seed & 0xff_ffff);
        noise.set_frequency(Some(1.0));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise.set_fractal_gain(Some(0.45));
        noise.set_fractal_octaves(Some(self.octaves.into()));
        move |point| {
            // Noise is zero at its origin, whatever the seed.
            let point = point / (2.0 * self.scale) + DVec2::new(17.3, 41.7);
            let wave = f64::from(noise.get_noise_2d(point.x, point.y)).clamp(-1.0, 1.0);
            let (hill, ridge) = (0.5 + 0.5 * wave, 1.0 - (2.0 * wave - 0.9).abs().min(2.0) / 2.0);
            hill + (ridge * ridge * ridge - hill) * self.ridges
        }
    }
}

/// All of a greyscale image, or a rectangle of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Of the whole, in pixels.
    pub size: IVec2,
    pub corner: IVec2,
    pub width: u32,
    pub samples: Arc<[u16]>,
}

impl Image {
    /// Of a colour image it takes the red.
    pub fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let invalid = |cause: png::DecodingError| format!("it is not a PNG image that can be read: {cause}");
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(invalid)?;
        let (width, rows) = reader.info().size();
        if [width, rows].iter().any(|side| !(2..=MAX_IMAGE_SIDE).contains(side)) {
            return Err(format!("it is {width} by {rows} pixels, and each side must be from 2 to {MAX_IMAGE_SIDE}"));
        }
        let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut pixels).map_err(invalid)?;
        let last = usize::from(frame.bit_depth == png::BitDepth::Sixteen);
        let pixels = pixels[..frame.buffer_size()].chunks_exact(frame.color_type.samples() * (last + 1));
        let samples = pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[last]])).collect();
        Ok(Self { size: IVec2::new(width as i32, rows as i32), corner: IVec2::ZERO, width, samples })
    }

    fn position(&self, share: DVec2) -> DVec2 {
        share * (self.size.as_dvec2() - 1.0)
    }

    fn pixel(&self, at: DVec2) -> u16 {
        let at = at.min(self.size.as_dvec2() - 1.0) - self.corner.as_dvec2();
        self.samples.get((at.y * f64::from(self.width) + at.x) as usize).copied().unwrap_or(0)
    }

    /// `share` is from 0 to 1 across the whole.
    pub(super) fn sample(&self, share: DVec2) -> f64 {
        let (at, part) = (self.position(share).floor(), self.position(share).fract_gl());
        let [a, b, c, d] = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| f64::from(self.pixel(at + step)));
        let (near, far) = (a + (b - a) * part.x, c + (d - c) * part.x);
        (near + (far - near) * part.y) / f64::from(u16::MAX)
    }

    /// The part that gives the same samples between two shares.
    pub(super) fn cropped(&self, from: DVec2, to: DVec2) -> Self {
        let (corner, last) = (self.position(from).as_ivec2(), self.position(to).as_ivec2() + 1);
        let pixels = (corner.y..=last.y).flat_map(|y| (corner.x..=last.x).map(move |x| IVec2::new(x, y).as_dvec2()));
        let samples = pixels.map(|at| self.pixel(at)).collect();
        Self { size: self.size, corner, width: (last.x - corner.x + 1) as u32, samples }
    }
}

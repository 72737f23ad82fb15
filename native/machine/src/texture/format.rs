//! From the bytes of a texel to the values that a kernel gets.

use super::Sampler;
use crate::softfloat::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channel {
    Unsigned,
    Signed,
    #[default]
    Float,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TexelFormat {
    pub channel: Channel,
    /// 1, 2 or 4.
    pub channel_bytes: u32,
    /// 1, 2 or 4.
    pub channels: u32,
}

impl TexelFormat {
    pub fn bytes(self) -> u32 {
        self.channel_bytes * self.channels
    }

    pub(super) fn gives_floats(self, sampler: &Sampler) -> bool {
        self.channel == Channel::Float || (self.channel_bytes < 4 && !sampler.raw_integers)
    }

    /// The bits of a register for the stored `bits` of the channel at `index`.
    pub(super) fn widen(self, bits: u64, index: usize, sampler: &Sampler) -> u32 {
        let unused = 64 - 8 * self.channel_bytes;
        let (integer, most) = match self.channel {
            Channel::Float if self.channel_bytes == 2 => return (Format::HALF.decode(bits).to_f64() as f32).to_bits(),
            Channel::Float => return bits as u32,
            Channel::Unsigned => (bits as i64, u64::MAX >> unused),
            Channel::Signed => ((bits << unused) as i64 >> unused, u64::MAX >> unused >> 1),
        };
        if !self.gives_floats(sampler) {
            return integer as u32;
        }
        let fraction = (integer as f32 / most as f32).max(-1.0);
        let is_color = sampler.srgb && index < 3;
        if is_color { from_srgb(fraction) } else { fraction }.to_bits()
    }
}

fn from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

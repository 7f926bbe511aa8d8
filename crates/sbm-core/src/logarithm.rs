/// ln x to within 0.006, for a positive x, from the exponent and a parabola through the mantissa. Unlike
/// `ln`, it vectorises.
#[inline]
pub fn rough_ln(x: f32) -> f32 {
    let linear = (x.to_bits() as i32 - (127 << 23)) as f32 / (1 << 23) as f32;
    let mantissa = (x.to_bits() as i32 & ((1 << 23) - 1)) as f32 / (1 << 23) as f32;
    (linear + 0.3466 * mantissa * (1.0 - mantissa)) * std::f32::consts::LN_2
}

#[test]
fn it_is_close() {
    for x in (-4000..4000).map(|power| 1.01_f32.powi(power)) {
        assert!((rough_ln(x) - x.ln()).abs() < 0.006);
    }
}

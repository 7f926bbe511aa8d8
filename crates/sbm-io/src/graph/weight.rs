//! Weights and signs as files spell them.

use crate::error::{ErrorKind, quoted};
use crate::text::Decimal;

/// What a column or attribute of signs is called.
pub(crate) const SIGN: &str = "sign";

/// Words for a positive edge and for a negative one.
const SIGN_WORDS: [[&str; 2]; 11] = [
    ["+", "-"],
    ["+", "\u{2212}"],
    ["positive", "negative"],
    ["pos", "neg"],
    ["plus", "minus"],
    ["friend", "enemy"],
    ["ally", "foe"],
    ["trust", "distrust"],
    ["activation", "inhibition"],
    ["activation", "repression"],
    ["excitatory", "inhibitory"],
];

/// These are signs only where the name says so: elsewhere, false may as well mean no edge.
const TRUTH_WORDS: [[&str; 2]; 4] = [["true", "false"], ["t", "f"], ["yes", "no"], ["y", "n"]];

fn sign_among(pairs: &[[&str; 2]], text: &[u8]) -> Option<f64> {
    let is = |word: &&str| text.eq_ignore_ascii_case(word.as_bytes());
    pairs.iter().find_map(|words| words.iter().position(is)).map(|which| [1.0, -1.0][which])
}

/// The sign of a word that can mean nothing else.
pub(super) fn sign_word(text: &[u8]) -> Option<f64> {
    sign_among(&SIGN_WORDS, text)
}

/// The weight in an edge's attribute, which may be a word for a sign. A dash may mean a gap.
pub(super) fn read_attribute(text: &[u8]) -> Result<f64, ErrorKind> {
    read_weight(text, Decimal::Point)
        .or_else(|fault| sign_word(text).filter(|_| text[0].is_ascii_alphabetic()).ok_or(fault))
}

pub(super) fn checked_weight(weight: f64) -> Result<f64, ErrorKind> {
    if weight.is_finite() { Ok(weight) } else { Err(ErrorKind::BadWeight(weight.to_string())) }
}

#[inline]
pub(super) fn read_weight(text: &[u8], decimal: Decimal) -> Result<f64, ErrorKind> {
    decimal.read(text)?.map_or_else(|| Err(ErrorKind::BadWeight(shown(text))), checked_weight)
}

/// 1, −1, or 0 for no edge.
#[inline]
pub(super) fn read_sign(text: &[u8]) -> Result<f64, ErrorKind> {
    // Signs fall at random, so the usual ones are told apart without a branch.
    let is_negative = text.first() == Some(&b'-');
    if text[usize::from(is_negative)..] == *b"1" {
        return Ok(1.0 - 2.0 * f64::from(u8::from(is_negative)));
    }
    if let Some(sign) = sign_word(text).or_else(|| sign_among(&TRUTH_WORDS, text)) {
        return Ok(sign);
    }
    match Decimal::Either.read(text) {
        Ok(Some(0.0)) => Ok(0.0),
        Ok(Some(number)) if number.is_finite() => Ok(number.signum()),
        _ => Err(ErrorKind::BadSign(shown(text))),
    }
}

/// Tables often give the sign beside a weight that has it already, so two minuses make no plus.
#[inline]
pub(super) fn signed(weight: f64, sign: f64) -> f64 {
    (weight * sign).copysign(weight.min(sign))
}

/// Whether a weight or sign that is ignored, and so need not be valid, is negative.
#[inline]
pub(super) fn is_negative(text: &[u8]) -> bool {
    !text.first().is_some_and(u8::is_ascii_digit) && read_sign(text).is_ok_and(|sign| sign < 0.0)
}

fn shown(text: &[u8]) -> String {
    if text.is_empty() { "missing".into() } else { quoted(text) }
}

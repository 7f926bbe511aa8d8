//! The names of layers, numbered as they come and in the end by name.

use sbm_core::MOST_LAYERS;

use crate::{ErrorKind, Names};

/// The layer of the edges that name none.
const UNNAMED: &[u8] = b"(none)";

#[derive(Default)]
pub(super) struct LayerNames(Vec<Vec<u8>>);

impl LayerNames {
    #[inline]
    pub fn number(&mut self, name: &[u8]) -> Result<u8, ErrorKind> {
        let name = if name.is_empty() { UNNAMED } else { name };
        // Names are short, so a call of `memcmp` would cost more than it does.
        let known =
            self.0.iter().position(|known| known.len() == name.len() && known.iter().eq(name));
        match known {
            Some(number) => Ok(number as u8),
            None if self.0.len() == MOST_LAYERS => Err(ErrorKind::TooManyLayers),
            None => {
                self.0.push(name.into());
                Ok(self.0.len() as u8 - 1)
            }
        }
    }

    /// The numbers here of the layers of `other`.
    pub fn merge(&mut self, other: &Self) -> Result<Vec<u8>, ErrorKind> {
        other.0.iter().map(|name| self.number(name)).collect()
    }

    pub fn has_name(&self) -> bool {
        self.0.iter().any(|name| name != UNNAMED)
    }

    /// The names in rising order, and the place there of each number.
    pub fn sorted(&self) -> (Vec<String>, Vec<u8>) {
        let Ok((names, places)) = Names::sorted(&self.0.iter().collect()) else {
            unreachable!("the names are distinct")
        };
        let names = (0..names.len()).map(|layer| names.text(layer));
        (names.collect(), places.into_iter().map(|place| place as u8).collect())
    }
}

//! Typed indices into vectors.

/// Declares a `u32` index type for an `IndexVec`. A vector of one index type refuses any other.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            #[allow(dead_code, reason = "some types are only ever used to index")]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl index_vec::Idx for $name {
            #[inline]
            fn from_usize(index: usize) -> Self {
                Self::new(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use index_type;

/// A list for each of many indices, all in two allocations.
pub struct Lists<T> {
    newest: Vec<u32>,
    /// Each item with the place of the one added before it.
    items: Vec<(T, u32)>,
}

impl<T: Copy> Lists<T> {
    pub fn new(count: usize) -> Self {
        Lists { newest: vec![u32::MAX; count], items: Vec::new() }
    }

    pub fn push(&mut self, index: usize, item: T) {
        self.items.push((item, self.newest[index]));
        self.newest[index] = self.items.len() as u32 - 1;
    }

    /// Newest first.
    pub fn get(&self, index: usize) -> impl Iterator<Item = T> {
        let at = |place: u32| self.items.get(place as usize);
        std::iter::successors(at(self.newest[index]), move |(_, older)| at(*older)).map(|&(item, _)| item)
    }
}

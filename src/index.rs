//! Typed indices into vectors.

/// Declares a `u32` index type by which a `Vec` can be indexed.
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
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<T> std::ops::Index<$name> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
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

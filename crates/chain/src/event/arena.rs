//! Buffers that are lent out again and again.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use isokern::Result;
use isokern::prelude::*;

use crate::size_class;

/// How long a buffer was first lent for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Permanent,
    Event,
    Scratch,
}

struct Block {
    /// It is free when this is its only owner.
    buffer: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    lifetime: Lifetime,
}

/// A request takes the first free block of its element type, and grows it if need be. Which block that is does
/// not depend on any length, so after the largest event nothing is allocated, and addresses stay the same.
#[derive(Default)]
pub struct Arena {
    blocks: HashMap<TypeId, Vec<Block>>,
    tables: HashMap<(TypeId, &'static str), Block>,
}

impl Block {
    fn typed<T: Data>(&self) -> Arc<Buffer<T>> {
        self.buffer.clone().downcast().expect("blocks are filed under their type")
    }
}

impl Arena {
    /// At least `len` elements on the device, which no other stream can still be using.
    pub fn lend<T: Data>(
        &mut self,
        stream: &Stream,
        len: usize,
        lifetime: Lifetime,
    ) -> Result<Arc<Buffer<T>>> {
        let blocks = self.blocks.entry(TypeId::of::<T>()).or_default();
        let is_free =
            |block: &Block| Arc::strong_count(&block.buffer) == 1 && block.typed::<T>().recycle(stream);
        let place = blocks.iter().position(is_free).unwrap_or(blocks.len());
        if let Some(block) = blocks.get(place) {
            if block.typed::<T>().len() >= len {
                return Ok(block.typed());
            }
            blocks.remove(place);
        }
        let buffer = Arc::new(stream.device().alloc(size_class(len))?);
        blocks
            .insert(place, Block { buffer: buffer.clone(), bytes: buffer.len() * size_of::<T>(), lifetime });
        Ok(buffer)
    }

    /// The table of this name, which is uploaded on first use.
    pub fn table<T: Data>(
        &mut self,
        stream: &Stream,
        name: &'static str,
        values: impl FnOnce() -> Vec<T>,
    ) -> Result<Arc<Buffer<T>>> {
        let key = (TypeId::of::<T>(), name);
        if let Some(block) = self.tables.get(&key) {
            return Ok(block.typed());
        }
        let values = values();
        let mut buffer = stream.device().alloc(values.len())?;
        stream.upload(&values, &mut buffer)?;
        let (buffer, bytes) = (Arc::new(buffer), size_of_val(&*values));
        self.tables.insert(key, Block { buffer: buffer.clone(), bytes, lifetime: Lifetime::Permanent });
        Ok(buffer)
    }

    pub fn bytes(&self, lifetime: Lifetime) -> usize {
        let blocks = self.blocks.values().flatten().chain(self.tables.values());
        blocks.filter(|block| block.lifetime == lifetime).map(|block| block.bytes).sum()
    }
}

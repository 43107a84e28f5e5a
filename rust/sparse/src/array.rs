use std::sync::{Arc, Mutex, PoisonError};

use nd4rs_core::{DType, Result, invalid};
use nd4rs_host::Host;

use crate::edits::Edits;
use crate::selection::Selection;
use crate::stored::{rounded, with_values};
use crate::{Entries, Format, Pick};

/// A sparse array or a view of one, which any number of threads may use.
///
/// A reader holds the lock only to take a reference to the entries. A writer that finds a reader at
/// work changes a copy, and a close drops one reference, so a running kernel never sees its operand
/// change or go.
pub struct SparseArray {
    /// Nothing, once the underlying array is closed.
    shared: Arc<Mutex<Option<State>>>,
    selection: Selection,
    is_view: bool,
    dtype: DType,
    underlying_format: Format,
}

struct State {
    entries: Arc<Entries>,
    edits: Edits,
}

fn for_writing(entries: &mut Arc<Entries>) -> Result<&mut Entries> {
    if Arc::get_mut(entries).is_none() {
        *entries = Arc::new(entries.duplicate()?);
    }
    let own = Arc::get_mut(entries).expect("only the lock's holder makes new references");
    own.cache.take();
    Ok(own)
}

impl State {
    fn settle(&mut self) -> Result<()> {
        if self.edits.is_empty() {
            Ok(())
        } else {
            self.edits.apply(for_writing(&mut self.entries)?)
        }
    }
}

impl SparseArray {
    pub fn new(entries: Entries) -> Self {
        Self {
            selection: Selection::whole(entries.shape()),
            is_view: false,
            dtype: entries.dtype(),
            underlying_format: entries.format(),
            shared: Arc::new(Mutex::new(Some(State {
                entries: Arc::new(entries),
                edits: Edits::default(),
            }))),
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.selection.shape
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn format(&self) -> Format {
        self.selection.format(self.underlying_format)
    }

    /// The words of ND4J's sparse information buffer.
    pub fn information(&self) -> Vec<i64> {
        self.selection.information()
    }

    fn with_state<R>(&self, action: impl FnOnce(&mut State) -> Result<R>) -> Result<R> {
        let mut state = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        action(state.as_mut().ok_or_else(|| {
            invalid!("a sparse array was closed, or the one that it is a view of")
        })?)
    }

    /// Frees the entries, for all views too. Closing a view does nothing.
    pub fn close(&self) {
        if !self.is_view {
            *self.shared.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    pub fn view(&self, picks: &[Pick]) -> Result<Self> {
        let selection = self.with_state(|_| self.selection.pick(picks))?;
        Ok(Self { shared: Arc::clone(&self.shared), selection, is_view: true, ..*self })
    }

    fn underlying(&self) -> Result<Arc<Entries>> {
        self.with_state(|state| state.settle().map(|()| Arc::clone(&state.entries)))
    }

    /// The entries as they are now. For a view, this copies those that it shows.
    pub fn entries(&self, host: &Host) -> Result<Arc<Entries>> {
        let entries = self.underlying()?;
        if self.is_view {
            Ok(Arc::new(self.selection.select(host, &entries)?.0))
        } else {
            Ok(entries)
        }
    }

    /// How many entries the underlying buffers have room for.
    pub fn capacity(&self) -> Result<usize> {
        Ok(with_values!(&self.underlying()?.values, values => values.capacity()))
    }

    /// Lets `action` change the values of the entries, and nothing else about them.
    pub fn change_values(
        &self,
        host: &Host,
        action: impl FnOnce(&mut Entries) -> Result<()>,
    ) -> Result<()> {
        self.with_state(|state| {
            state.settle()?;
            let entries = for_writing(&mut state.entries)?;
            if !self.is_view {
                return action(entries);
            }
            let (mut shown, positions) = self.selection.select(host, entries)?;
            action(&mut shown)?;
            positions
                .iter()
                .enumerate()
                .for_each(|(k, &at)| entries.values.set(at as usize, shown.values.get(k)));
            Ok(())
        })
    }

    pub fn get(&self, index: &[i64]) -> Result<f64> {
        let index = self.selection.locate(index)?;
        self.with_state(|State { entries, edits }| {
            Ok(match entries.find(&index) {
                Ok(position) => entries.values.get(position),
                Err(_) => edits.insertions.get(&index).copied().unwrap_or(0.0),
            })
        })
    }

    /// A value that is zero in this array's type removes the entry.
    pub fn put(&self, index: &[i64], value: f64) -> Result<()> {
        let (index, value) = (self.selection.locate(index)?, rounded(value, self.dtype));
        self.with_state(|state| {
            if state.edits.are_due(&state.entries) {
                state.settle()?;
            }
            let State { entries, edits } = state;
            match (entries.find(&index), value == 0.0) {
                (Ok(position), true) => {
                    for_writing(entries)?.values.set(position, 0.0);
                    edits.removals.insert(position);
                }
                (Ok(position), false) => {
                    for_writing(entries)?.values.set(position, value);
                    edits.removals.remove(&position);
                }
                (Err(_), true) => _ = edits.insertions.remove(&index),
                (Err(_), false) => _ = edits.insertions.insert(index, value),
            }
            Ok(())
        })
    }
}

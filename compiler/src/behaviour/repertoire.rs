//! The strategies, behaviours and clips that hold for a project: its own, over those of its base.

use crate::model::{Model, Place};
use crate::options::Options;
use ahash::{AHashMap, AHashSet};
use sayso_agents::stage::format::{Behaviour, Book, Name};
use sayso_kernel::container::Section;
use sayso_kernel::identity::combine;

/// Something that has a place in the sources.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// In the strategy of this name.
    Block(&'a Name, usize),
    /// In the behaviour of this name.
    Action(&'a Name, usize),
    Behaviour(&'a Name),
    Clip(&'a Name),
}

impl Site<'_> {
    pub(super) fn key(self) -> u64 {
        let (kind, name, position) = match self {
            Self::Block(name, at) => (0, name, at),
            Self::Action(name, at) => (1, name, at),
            Self::Behaviour(name) => (2, name, 0),
            Self::Clip(name) => (3, name, 0),
        };
        combine(combine(name.id(), kind), position as u64)
    }

    /// `None` if it is the base's.
    pub fn place(self, model: &Model) -> Option<Place> {
        model.behaviour_places.get(&self.key()).copied()
    }
}

pub struct Repertoire {
    pub book: Book,
    /// The positions of each category's behaviours, with the default first.
    categories: AHashMap<u64, Vec<usize>>,
}

impl Repertoire {
    pub fn base(options: &Options) -> Book {
        options.base.as_ref().and_then(|base| Book::of(base).ok()).unwrap_or_default()
    }

    /// What the model has, with no mistakes, over `base`.
    pub fn of(model: &Model, base: &Book) -> Self {
        let own = model.sections.iter().find(|it| it.tag == Book::TAG);
        let own = own.and_then(|it| {
            Book::read(Section { tag: it.tag, version: it.version, bytes: &it.bytes }).ok()
        });
        Self::new(own.unwrap_or_default(), base)
    }

    pub(super) fn new(mut book: Book, base: &Book) -> Self {
        fn add<T: Clone>(own: &mut Vec<T>, base: &[T], id: fn(&T) -> u64) {
            let taken: AHashSet<_> = own.iter().map(id).collect();
            own.extend(base.iter().filter(|it| !taken.contains(&id(it))).cloned());
        }
        add(&mut book.strategies, &base.strategies, |it| it.name.id());
        add(&mut book.behaviours, &base.behaviours, |it| it.name.id());
        add(&mut book.clips, &base.clips, |it| it.0.name.id());
        let mut categories = AHashMap::<_, Vec<_>>::new();
        for (at, behaviour) in book.behaviours.iter().enumerate() {
            let members = categories.entry(behaviour.category.id()).or_default();
            members.insert(if behaviour.is_default() { 0 } else { members.len() }, at);
        }
        Self { book, categories }
    }

    /// The default, and then its specialisations.
    pub fn category(&self, name: &Name) -> impl Iterator<Item = &Behaviour> + Clone + use<'_> {
        self.categories.get(&name.id()).into_iter().flatten().map(|&at| &self.book.behaviours[at])
    }
}

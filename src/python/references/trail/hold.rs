//! How an expression has the value that is followed: as it is, or inside containers and functions that give it.

/// A value in so many layers is not followed.
const LAYERS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::python::references) struct Hold {
    is_class: bool,
    /// From the inside out.
    layers: [Option<Layer>; LAYERS],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    /// Any element of a collection, or a key of a dictionary.
    Element,
    /// That element of a tuple.
    Position(usize),
    /// A value of a dictionary.
    Entry,
    /// The result of a function.
    Result,
}

impl Hold {
    pub(in crate::python::references) const OBJECT: Self = Self { is_class: false, layers: [None; LAYERS] };
    pub(in crate::python::references) const CLASS: Self = Self { is_class: true, layers: [None; LAYERS] };

    pub(super) fn is_bare(self) -> bool {
        self.layers[0].is_none()
    }

    pub(super) fn is_too_deep(self) -> bool {
        self.depth() == LAYERS
    }

    /// Whether it is `earlier` after some turns of code that wraps what it gets, as `item = [item]` does.
    pub(super) fn has_grown_from(self, earlier: Self) -> bool {
        self.depth() >= earlier.depth() + 2 && self.depth() > 2
    }

    pub(super) fn inside(mut self, layer: Layer) -> Self {
        self.layers[self.depth().min(self.layers.len() - 1)] = Some(layer);
        self
    }

    pub(super) fn contained(self) -> Self {
        self.inside(Layer::Element)
    }

    /// What iterating gives. The elements of a class are the members of an enum.
    pub(super) fn elements(self) -> impl Iterator<Item = Self> {
        self.out_of(|layer| matches!(layer, Layer::Element | Layer::Position(_)))
    }

    /// What unpacking puts at `position`.
    pub(super) fn at(self, position: usize) -> impl Iterator<Item = Self> {
        self.out_of(move |layer| layer == Layer::Element || layer == Layer::Position(position))
    }

    pub(super) fn entries(self) -> impl Iterator<Item = Self> {
        self.out_of(|layer| layer == Layer::Entry)
    }

    /// What a subscript gives.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.out_of(|layer| layer != Layer::Result)
    }

    /// What a call gives.
    pub(super) fn results(self) -> impl Iterator<Item = Self> {
        self.out_of(|layer| layer == Layer::Result)
    }

    fn out_of(self, is_opened: impl Fn(Layer) -> bool) -> impl Iterator<Item = Self> {
        let outermost = self.depth().checked_sub(1).filter(|&at| self.layers[at].is_some_and(&is_opened));
        let inner = outermost.map(|at| {
            let mut inner = self;
            inner.layers[at] = None;
            inner
        });

        inner.into_iter().chain((self == Self::CLASS).then_some(Self::OBJECT))
    }

    fn depth(self) -> usize {
        self.layers.iter().flatten().count()
    }
}

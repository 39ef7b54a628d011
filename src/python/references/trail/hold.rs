//! How an expression has the value that is followed: as it is, or inside containers and functions that give it.

/// Beyond so many layers, the outermost stands for any number of them.
const DISTINCT_LAYERS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::python::references) struct Hold {
    is_class: bool,
    /// A one, and then a bit for each [`Layer`] from the inside out.
    layers: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layer {
    Container = 0,
    Function = 1,
}

impl Hold {
    pub(in crate::python::references) const OBJECT: Self = Self { is_class: false, layers: 1 };
    pub(in crate::python::references) const CLASS: Self = Self { is_class: true, layers: 1 };

    pub(super) fn is_bare(self) -> bool {
        self.layers == 1
    }

    pub(super) fn inside(self, layer: Layer) -> Self {
        let inner = if self.is_full() { self.layers >> 1 } else { self.layers };
        Self { layers: inner << 1 | layer as u8, ..self }
    }

    pub(super) fn contained(self) -> Self {
        self.inside(Layer::Container)
    }

    /// What an element holds. The elements of a class are the members of an enum.
    pub(super) fn elements(self) -> impl Iterator<Item = Self> {
        self.out_of(Layer::Container)
    }

    /// What a call gives.
    pub(super) fn results(self) -> impl Iterator<Item = Self> {
        self.out_of(Layer::Function)
    }

    fn out_of(self, layer: Layer) -> impl Iterator<Item = Self> {
        let has_layer = !self.is_bare() && self.layers & 1 == layer as u8;
        let inner = has_layer.then_some(Self { layers: self.layers >> 1, ..self });
        inner
            .into_iter()
            .chain((has_layer && self.is_full()).then_some(self))
            .chain((self == Self::CLASS).then_some(Self::OBJECT))
    }

    fn is_full(self) -> bool {
        self.layers >> DISTINCT_LAYERS != 0
    }
}

//! Within one program, a file is one module, so a module is compared and hashed by its address.

macro_rules! known_by_address {
    ($module:ty) => {
        impl PartialEq for $module {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $module {}

        impl std::hash::Hash for $module {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl std::fmt::Debug for $module {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.path().fmt(formatter)
            }
        }
    };
}
pub(crate) use known_by_address;

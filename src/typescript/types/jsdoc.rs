//! The names that mean another type in JSDoc than in TypeScript.

use super::shape::Shape;
use super::{Node, Type, Types};
use crate::typescript::Space;

impl<'p> Types<'p> {
    /// `None` if the reference means what it would in TypeScript.
    pub(super) fn jsdoc_meaning(&self, reference: Node<'p>) -> Option<Type> {
        let name =
            reference.kind().as_ts_type_reference().filter(|_| reference.is_jsdoc())?.type_name.node_id();
        let name = reference.to(name);
        let arguments: Vec<_> = reference.type_arguments().into_iter().map(|it| self.written(it)).collect();
        if name.symbol().is_some() || !name.is_name() {
            return self.instance_of_value(name, &arguments);
        }
        Some(match (name.text(), &arguments[..]) {
            ("String", []) => Type::STRING,
            ("Number", []) => Type::NUMBER,
            ("BigInt", []) => Type::BIGINT,
            ("Boolean", []) => Type::BOOLEAN,
            ("Void", []) => Type::VOID,
            ("Undefined", []) => Type::UNDEFINED,
            ("Null", []) => Type::NULL,
            ("array", []) => self.array(Type::ANY),
            ("promise", []) => self.promise(Type::ANY),
            ("Object", [_, _]) => self.standard("Record", &arguments),
            ("Object", []) => self.make(Shape::Any(super::written::origin_of_any(reference))),
            _ => return None,
        })
    }

    /// A variable that holds a class stands for its instances.
    fn instance_of_value(&self, name: Node<'p>, arguments: &[Type]) -> Option<Type> {
        self.type_declaration(self.entity(name, Space::TYPE)).is_none().then_some(())?;
        match self.shape(self.of_entity(self.entity(name, Space::VALUE))) {
            Shape::Class(class) => Some(self.applied(*class, arguments)),
            Shape::Function(function, _) => self.constructed_by(*function),
            _ => None,
        }
    }
}

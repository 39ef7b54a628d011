//! Settings that are read by a dotted path, as in `config.get("http.port")`.

use super::{names, nodes, option, text_of};
use crate::text::mentions;
use crate::typescript::Module;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Invocation, Type, Types};

/// An object of settings, with the name of the part that it is.
#[derive(Clone, Copy)]
struct Root<'p> {
    part: Option<&'p str>,
    ty: Type,
}

/// A call that reads a setting.
pub(crate) struct Lookup<'p> {
    pub(crate) call: Node<'p>,
    /// `None` if the path is computed.
    pub(crate) path: Option<&'p str>,
    /// False if the type of its receiver is not known.
    pub(crate) is_sure: bool,
}

pub(crate) struct Settings<'p> {
    roots: Vec<Root<'p>>,
    pub(crate) lookups: Vec<Lookup<'p>>,
}

impl<'p> Settings<'p> {
    /// `None` unless the package of `start` uses a library that has such settings. `others` may read them too.
    pub(crate) fn around(types: &Types<'p>, start: Node<'p>, others: &[&'p Module]) -> Option<Self> {
        let program = types.program;
        let packages = program.modelled_dependencies(start.module.path());
        let (package, service) = packages
            .iter()
            .find_map(|package| Some((package, program.package_model(package)?.settings.as_deref()?)))?;
        let mut modules = program.modules_for(&program.files_mentioning(&[package]), |_| false).ok()?;
        modules.retain(|module| !others.contains(module) && module.source.text().contains(package.as_str()));
        let mut settings = Self { roots: Vec::new(), lookups: Vec::new() };
        for call in modules.iter().chain(others).flat_map(|module| nodes(module)) {
            let Some((callee, &first)) = call.callee().zip(call.arguments().first()) else { continue };
            let first = names::constant(program, first);
            let configures =
                names::plain_model_of_call(program, call).and_then(|model| model.configures.as_deref());
            let method =
                callee.last_name().and_then(|name| program.model(&format!("{package}#{service}.{name}")));
            match (configures, callee.unwrapped().receiver()) {
                (Some(""), _) => settings.add(types, text_of(first), call.arguments().get(1).copied()),
                (Some(key), _) => {
                    let list = option(first, key).map(|list| names::constant(program, list));
                    list.into_iter()
                        .flat_map(Node::children)
                        .for_each(|maker| settings.add(types, None, Some(maker)));
                }
                (None, Some(receiver)) if method.is_some_and(|model| model.path) => {
                    let is_untyped = types.is_opaque(types.resolve(types.of_node(receiver)));
                    // `app.get(ConfigService)` gives one, whatever its type is taken for.
                    let is_sure = names::model_of_call(types, call).is_some_and(|model| model.path)
                        || is_untyped && mentions(names::constant(program, receiver).text(), service);
                    let path = text_of(first);
                    settings.lookups.extend((is_sure || is_untyped && path.is_some()).then_some(Lookup {
                        call,
                        path,
                        is_sure,
                    }));
                }
                _ => {}
            }
        }
        Some(settings)
    }

    /// The objects that each step of the path is looked up in, and then those that it ends at.
    pub(crate) fn walk(&self, types: &Types<'p>, lookup: &Lookup<'p>) -> Vec<Vec<Type>> {
        let service = lookup.call.callee().and_then(|callee| callee.unwrapped().receiver());
        let declared = service
            .and_then(|service| types.constituents(types.resolve(types.of_node(service))).first().copied());
        let whole = self.roots.iter().filter(|root| root.part.is_none()).map(|root| root.ty);
        let mut levels = vec![whole.chain(declared).collect::<Vec<_>>()];
        for (index, step) in lookup.path.into_iter().flat_map(|path| path.split('.')).enumerate() {
            let members = levels[index]
                .iter()
                .filter_map(|&object| types.property(types.non_nullish(object), step).found());
            let parts =
                self.roots.iter().filter(|root| index == 0 && root.part == Some(step)).map(|root| root.ty);
            levels.push(members.map(|member| types.content(&member)).chain(parts).collect());
        }
        levels
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = Type> {
        self.roots.iter().map(|root| root.ty)
    }

    fn add(&mut self, types: &Types<'p>, part: Option<&'p str>, maker: Option<Node<'p>>) {
        // One that a call names is added by that call.
        let maker =
            maker.map(|maker| names::constant(types.program, maker)).filter(|maker| maker.callee().is_none());
        for signature in
            maker.iter().flat_map(|maker| types.signatures(types.of_node(*maker), Invocation::Call).to_vec())
        {
            // Its written result is often `any`.
            let results = signature.node.callable().into_iter().flat_map(|function| function.results());
            let made =
                results.map(|result| types.of_node(result.unwrapped())).chain([types.result(&signature)]);
            self.roots.extend(made.map(|ty| Root { part, ty: types.awaited(ty) }));
        }
    }
}

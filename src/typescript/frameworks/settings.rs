//! Settings that are read by a dotted path, as in `config.get("http.port")`.

use super::{names, nodes, option, text_of};
use crate::text::all_words;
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
}

pub(crate) struct Settings<'p> {
    roots: Vec<Root<'p>>,
    pub(crate) lookups: Vec<Lookup<'p>>,
}

impl<'p> Settings<'p> {
    /// `None` unless the package of `start` uses a library that has such settings.
    pub(crate) fn around(types: &Types<'p>, start: Node<'p>) -> Option<Self> {
        let program = types.program;
        let packages = program.modelled_dependencies(start.module.path());
        let service = packages.iter().find_map(|package| {
            let service = program.package_model(package)?.settings.as_deref()?;
            Some([service, &package[all_words(package).last()?]])
        })?;
        let mut settings = Self { roots: Vec::new(), lookups: Vec::new() };
        let imports_it = |module: &&crate::typescript::Module| {
            module.source.text().contains(service[0])
                || module.scopes.links.requests.iter().any(|request| {
                    program.package_model(&request.specifier).is_some_and(|model| model.settings.is_some())
                })
        };
        let modules = program.modules_for(&program.files_mentioning(&service), |_| false).ok()?;
        for call in modules.into_iter().filter(imports_it).flat_map(nodes) {
            let Some((model, &first)) =
                call.callee().and_then(|_| names::model_of_call(types, call)).zip(call.arguments().first())
            else {
                continue;
            };
            let first = names::constant(program, first);
            match model.configures.as_deref() {
                Some("") => settings.add(types, text_of(first), call.arguments().get(1).copied()),
                Some(key) => {
                    let list = option(first, key).map(|list| names::constant(program, list));
                    list.into_iter()
                        .flat_map(Node::children)
                        .for_each(|maker| settings.add(types, None, Some(maker)));
                }
                None if model.path => settings.lookups.push(Lookup { call, path: text_of(first) }),
                None => {}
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

//! The names of a route and of its parameters, which only the project uses: in `url_for`, `reverse` and `{% url %}`.

use ruff_python_ast::{self as ast, Expr};

use super::Upkeep;
use crate::libraries::python::Grammar;
use crate::python::Module;
use crate::python::frameworks::{Sighting, call_around, calls_in, keyword_text, model_of, templates, uses};
use crate::python::modules::Meaning;
use crate::python::references::{self, Form, Mention, Quoted};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::types::Value;
use crate::report::Grade;
use crate::text::{Ranged, TextRange, mentions, word_ranges};

/// What links call a route.
struct RouteName<'a> {
    /// That of its blueprint or its app.
    namespace: Option<&'a str>,
    own: &'a str,
}

impl<'p> Upkeep<'_, 'p> {
    /// For a route that is named after its function.
    pub(super) fn endpoint(&mut self, seen: &Sighting<'p>) {
        let name = RouteName { namespace: self.namespace(seen), own: self.old };
        for (module, word, whole) in
            self.strings_holding(self.old).into_iter().filter(|(_, word, whole)| word.end() == whole.end())
        {
            let is_link = call_around(module, word).is_some_and(|call| {
                self.is_link(module, call)
                    && call.arguments.args.first().is_some_and(|first| first.range().contains_range(word))
            });
            let statement = module
                .tree()
                .path_to(word)
                .into_iter()
                .rfind(|node| node.is_statement())
                .map_or("", |statement| module.text(statement));
            let may_be_one = module.text(whole).contains('.')
                || ["endpoint", "login_view", "view_functions"].iter().any(|word| statement.contains(word));
            let grade = name
                .grade(module.text(whole), module == seen.module)
                .filter(|_| !self.found.has(module, word) || is_link);
            match grade {
                Some(grade) if is_link || statement.contains("login_view") => {
                    self.found.settle(module, word, Form::String, Some(grade))
                }
                Some(_) if may_be_one || self.has_computed_link(module) => {
                    self.found.doubt(module, word, Form::String, "this string may be the name of the route")
                }
                _ => {}
            }
        }
        for (place, tag) in templates::words_in_tags(self.cx.program, self.old) {
            let text = place.source.text();
            let before = tag.before(text, place.range.start());
            let Some((lead, prefix)) = before
                .rsplit_once(['"', '\''])
                .filter(|_| text[place.range.end().to_usize()..].starts_with(['"', '\'']))
            else {
                continue;
            };
            let grade = name.grade(&format!("{prefix}{}", self.old), false).map(|grade| {
                match lead.trim_end().ends_with("url_for(") {
                    true => grade,
                    false => Grade::Uncertain("this string may be the name of the route".to_owned()),
                }
            });
            grade.into_iter().for_each(|grade| self.respell(place.clone(), self.new, &grade));
        }
    }

    /// Lets `<int:name>` or `{name}` in the route's URL follow, with the links that fill it. False if the URL has none.
    pub(super) fn url_parameter(&mut self, seen: &Sighting<'p>, function_name: &'p str) -> bool {
        let (module, text) = (seen.module, seen.module.source.text());
        let Some(url) = seen.first_string() else { return false };
        let is_hole = |word: &TextRange| {
            text[..word.start().to_usize()].ends_with(['<', ':', '{'])
                && text[word.end().to_usize()..].starts_with(['>', '}', ':'])
        };
        let holes: Vec<_> =
            word_ranges(module.text(url), self.old).map(|word| word + url.start()).filter(is_hole).collect();
        holes.iter().for_each(|&hole| self.found.settle(module, hole, Form::String, Some(Grade::Resolved)));
        let given = seen
            .model
            .name
            .as_ref()
            .and_then(|naming| nodes::string_value(seen.pin(naming)?))
            .or_else(|| keyword_text(seen.call?, "name"));
        if let Some(own) =
            given.or(seen.model.name.as_ref().map(|_| function_name)).filter(|_| !holes.is_empty())
        {
            self.links(&RouteName { namespace: self.namespace(seen), own }, module);
        }
        !holes.is_empty()
    }

    /// Lets the key follow by which the route fills the parameter itself. False if something else may fill it.
    pub(super) fn fixed_argument(&mut self, seen: &Sighting<'p>) -> bool {
        let Some(naming) = seen.model.parameters.as_ref().filter(|naming| naming.pin.is_some()) else {
            return false;
        };
        let given = seen.pin(naming).map(Expr::as_dict_expr);
        let keys = given.flatten().into_iter().flat_map(ast::ExprDict::iter_keys);
        let keys: Option<Vec<_>> =
            keys.map(|key| nodes::plain_content(key?.as_string_literal_expr()?)).collect();
        // A route that includes this one hands its own arguments on, and middleware may add some.
        let hands_on = |module: &&'p Module| {
            let is_view = |view: &'p Expr| {
                view.as_call_expr().is_some_and(|made| nodes::last_name(&made.func) == Some("as_view"))
                    || matches!(self.types.of(module, view).values(), [Value::Function(..)])
            };
            calls_in(module.tree().root()).into_iter().any(|call| {
                let is_route = model_of(&self.types, module, &call.func)
                    .is_some_and(|model| model.grammar == Some(Grammar::Route));
                let is_spelled_out = || {
                    call.arguments.args.first().is_some_and(Expr::is_string_literal_expr)
                        && call.arguments.find_argument_value("kwargs", 2).is_none()
                };
                is_route
                    && (!is_spelled_out() || mentions(module.text(call), self.old))
                    && !call.arguments.find_argument_value("view", 1).is_some_and(is_view)
            })
        };
        let is_open = seen.first_string().is_none()
            || matches!(given, Some(None))
            || uses(self.cx.program, &["process_view"])
            || self.cx.program.modules_where(&["path", "re_path"], |_, _| true).iter().any(hands_on);
        let Some(keys) = keys.filter(|_| !is_open) else { return false };
        if let Some(key) = keys.into_iter().find(|&key| seen.module.text(key) == self.old) {
            self.found.settle(seen.module, key, Form::String, Some(Grade::Resolved));
            if let Some(own) = seen.call.and_then(|call| keyword_text(call, "name")) {
                self.links(&RouteName { namespace: self.namespace(seen), own }, seen.module);
            }
        }
        true
    }

    /// The URL of another view has parameters of its own.
    pub(super) fn leave_other_routes(&mut self) {
        let types = &self.types;
        self.found.sites.retain(|site| {
            let route = call_around(site.module, site.range).filter(|call| {
                site.form == Form::String
                    && call.arguments.args.first().is_some_and(|url| url.range().contains_range(site.range))
                    && model_of(types, site.module, &call.func)
                        .is_some_and(|model| model.grammar == Some(Grammar::Route))
            });
            site.grade == Grade::Resolved || route.is_none_or(|call| nodes::names_any(call, &["include"]))
        });
    }

    fn links(&mut self, name: &RouteName<'_>, home: &Module) {
        let unknown = || Some(Grade::Uncertain("this may be a link to the route".to_owned()));
        for module in self.cx.program.modules_where(&[self.old], |_, _| true) {
            for (word, mention) in references::mentions(module, self.old) {
                let form = match mention {
                    Mention::Keyword(_) => Form::Keyword,
                    Mention::Quoted(Quoted::KeyOf(_)) => Form::String,
                    _ => continue,
                };
                let around =
                    module.tree().path_to(word).into_iter().rev().filter_map(|node| node.expr_call());
                let link = around
                    .take_while(|call| {
                        self.is_link(module, call) || nodes::last_name(&call.func) == Some("dict")
                    })
                    .find(|call| self.is_link(module, call));
                match link.map(|call| call.arguments.args.first().and_then(nodes::string_value)) {
                    Some(Some(target)) => {
                        self.found.settle(module, word, form, name.grade(target, module == home))
                    }
                    Some(None) => self.found.settle(module, word, form, unknown()),
                    None if form == Form::String && self.has_computed_link(module) => {
                        self.found.doubt(module, word, form, "this key may fill a link to the route")
                    }
                    None => {}
                }
            }
        }
        for (place, tag) in templates::words_in_tags(self.cx.program, self.old) {
            let text = place.source.text();
            let before = tag.before(text, place.range.start());
            let link = before
                .rsplit_once("url_for(")
                .or(before.split_once("url").filter(|_| tag.keyword(text) == "url"));
            let Some((_, arguments)) = link.filter(|_| {
                text[place.range.end().to_usize()..].trim_start().starts_with('=') && !before.ends_with('.')
            }) else {
                continue;
            };
            let target = arguments
                .trim_start()
                .strip_prefix(['"', '\''])
                .and_then(|rest| rest.split(['"', '\'']).next());
            self.found
                .outside_python
                .retain(|(asked, _)| asked.source.path != place.source.path || asked.range != place.range);
            target
                .map_or_else(unknown, |target| name.grade(target, false))
                .into_iter()
                .for_each(|grade| self.respell(place.clone(), self.new, &grade));
        }
    }

    fn is_link(&self, module: &'p Module, call: &'p ast::ExprCall) -> bool {
        nodes::last_name(&call.func) == Some("url_for")
            || model_of(&self.types, module, &call.func)
                .is_some_and(|model| model.grammar == Some(Grammar::Link))
    }

    /// Whether the file makes a link whose target or parameters it does not spell out there.
    fn has_computed_link(&self, module: &'p Module) -> bool {
        let is_computed = |call: &&ast::ExprCall| {
            let is_hidden = |keyword: &ast::Keyword| {
                keyword.arg.as_deref().is_none_or(|key| key == "kwargs") && !keyword.value.is_dict_expr()
            };
            call.arguments.keywords.iter().any(is_hidden)
                || nodes::last_name(&call.func) == Some("url_for")
                    && !call.arguments.args.first().is_some_and(Expr::is_string_literal_expr)
        };
        ["url_for", "reverse", "reverse_lazy", "redirect"]
            .iter()
            .any(|word| mentions(module.source.text(), word))
            && calls_in(module.tree().root())
                .into_iter()
                .filter(is_computed)
                .any(|call| self.is_link(module, call))
    }

    /// The name that `Blueprint("name", ...)` or `app_name` gives.
    fn namespace(&self, seen: &Sighting<'p>) -> Option<&'p str> {
        let value_of = |module: &'p Module, id| {
            nodes::assigned_value(&module.tree().path_to(module.scopes.bindings(id).next()?.range))
        };
        if seen.model.name.is_none() {
            return nodes::string_value(value_of(
                seen.module,
                seen.module.scopes.bound_in(ScopeId::MODULE, "app_name")?,
            )?);
        }
        let Meaning::Variable(owner) =
            self.cx.program.meaning_of(seen.module, &seen.callee.as_attribute_expr()?.value)?
        else {
            return None;
        };
        let made = value_of(owner.module, owner.id)?
            .as_call_expr()
            .filter(|call| nodes::last_name(&call.func).is_some_and(|class| class.ends_with("Blueprint")))?;
        Some(made.arguments.find_argument_value("name", 0).and_then(nodes::string_value).unwrap_or("?"))
    }
}

impl RouteName<'_> {
    /// Whether a link to `target` leads here. `is_at_home` says that the link stands in the route's file.
    fn grade(&self, target: &str, is_at_home: bool) -> Option<Grade> {
        let prefix = target
            .strip_suffix(self.own)
            .filter(|prefix| prefix.is_empty() || prefix.ends_with(['.', ':']))?;
        let doubt =
            || Some(Grade::Uncertain("this may be a route of the same name in another namespace".to_owned()));
        match (prefix.rsplit(['.', ':']).nth(1), self.namespace) {
            (None, None) => Some(Grade::Resolved),
            (Some(""), _) if is_at_home => Some(Grade::Resolved),
            (Some(named), Some(own)) if named == own => Some(Grade::Resolved),
            (Some(""), _) | (Some(_), Some("?")) => doubt(),
            // An include may give the app another namespace.
            (Some(_), _) if prefix.ends_with(':') => doubt(),
            _ => None,
        }
    }
}

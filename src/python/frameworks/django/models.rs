//! The fields of Django's models, where their relations lead, and which app they belong to.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::is_migration;
use crate::libraries::python::{Grammar, Model};
use crate::python::frameworks::{ClassVariable, Lineage, call_around, call_model, keyword_text};
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Types, Value};
use crate::python::{Module, Program};
use crate::text::{FilePath, word_ranges};

#[derive(Clone, Copy)]
pub(crate) struct Field<'p> {
    pub(crate) variable: ClassVariable<'p>,
    pub(crate) call: &'p ast::ExprCall,
    pub(crate) model: &'p Model,
}

impl<'p> Field<'p> {
    /// Its own or an inherited one.
    pub(crate) fn of(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Option<Self> {
        Self::at(types, ClassVariable::inherited(types, class, name)?)
    }

    pub(crate) fn at(types: &Types<'p>, variable: ClassVariable<'p>) -> Option<Self> {
        let call = variable.call()?;
        let model = call_model(types, variable.owner.module, call)?;
        let is_field = matches!(
            model.grammar?,
            Grammar::DjangoField | Grammar::ForeignKey | Grammar::OneToOne | Grammar::ManyToMany
        );
        is_field.then_some(Self { variable, call, model })
    }

    /// The relation of another model that `class` knows as `name`: in a query, or else as an attribute.
    pub(crate) fn reverse(
        types: &Types<'p>,
        class: SourceClass<'p>,
        name: &str,
        in_query: bool,
    ) -> Option<Self> {
        let mut named = Self::relations_named(types, name, in_query).into_iter();
        named.find(|field| field.target(types).is_some_and(|target| types.hierarchy(class).includes(target)))
    }

    /// The relations that their targets know as `name`.
    pub(crate) fn relations_named(types: &Types<'p>, name: &str, in_query: bool) -> Vec<Self> {
        let may_be_named = |variable: &ClassVariable<'p>| {
            name.trim_end_matches("_set").eq_ignore_ascii_case(variable.owner.name())
                || variable.owner.module.text(variable.owner.node).contains(name)
        };
        let classes = types.relation_modules().iter().flat_map(|&module| classes_of(module));
        let fields = classes
            .flat_map(ClassVariable::all)
            .filter(may_be_named)
            .filter_map(|variable| Self::at(types, variable));
        fields
            .filter(|field| field.is_relation() && field.reverse_name(field.variable.owner, in_query) == name)
            .collect()
    }

    pub(crate) fn is(self, grammar: Grammar) -> bool {
        self.model.grammar == Some(grammar)
    }

    pub(crate) fn is_relation(self) -> bool {
        !self.is(Grammar::DjangoField)
    }

    pub(crate) fn is_to_one(self) -> bool {
        self.is(Grammar::ForeignKey) || self.is(Grammar::OneToOne)
    }

    pub(crate) fn may_be_null(self) -> bool {
        self.call.arguments.find_keyword("null").is_some()
    }

    /// The name that the project has given to the way back.
    pub(crate) fn given_reverse_name(self, in_query: bool) -> Option<&'p str> {
        let default = || {
            nodes::string_value(
                ClassVariable::own(meta(self.variable.owner)?, "default_related_name")?.value?,
            )
        };
        let for_queries = keyword_text(self.call, "related_query_name").filter(|_| in_query);
        for_queries.or_else(|| keyword_text(self.call, "related_name")).or_else(default)
    }

    /// `owner` is the model that has the field, which may inherit it.
    pub(crate) fn reverse_name(self, owner: SourceClass<'p>, in_query: bool) -> String {
        let model = owner.name().to_lowercase();
        match self.given_reverse_name(in_query) {
            Some(name) => name.replace("%(class)s", &model),
            None if in_query || self.is(Grammar::OneToOne) => model,
            None => model + "_set",
        }
    }

    /// The model that a relation leads to.
    pub(crate) fn target(self, types: &Types<'p>) -> Option<SourceClass<'p>> {
        let (owner, to) = (self.variable.owner, self.call.arguments.find_argument_value("to", 0)?);
        match to {
            _ if !self.is_relation() => None,
            Expr::StringLiteral(name) if name.value.to_str() == "self" => Some(owner),
            Expr::StringLiteral(name) => labelled(types, name.value.to_str(), owner.module),
            _ if nodes::last_name(to) == Some("AUTH_USER_MODEL") => types.user_model(owner.module),
            _ => only_class(types, owner.module, to),
        }
    }

    /// The name that the database knows, and whether the field gives it explicitly. `None` if that is computed.
    pub(crate) fn column(self, name: &str) -> Option<(String, bool)> {
        match self.call.arguments.find_keyword("db_column") {
            Some(given) => Some((nodes::string_value(&given.value)?.to_owned(), true)),
            None => Some((if self.is_to_one() { format!("{name}_id") } else { name.to_owned() }, false)),
        }
    }
}

impl<'p> Types<'p> {
    /// The model that `AUTH_USER_MODEL` names, or else Django's own.
    pub(crate) fn user_model(&self, importer: &'p Module) -> Option<SourceClass<'p>> {
        let is_set = |text: &str, hit: crate::text::TextRange| {
            text[hit.end().to_usize()..].trim_start().starts_with('=')
        };
        let chosen =
            self.program.modules_where(&["AUTH_USER_MODEL"], is_set).into_iter().find_map(|module| {
                let binding = module
                    .scopes
                    .bindings(
                        module.scopes.bound_in(crate::python::scopes::ScopeId::MODULE, "AUTH_USER_MODEL")?,
                    )
                    .next()?;
                Some((module, nodes::assigned_value(&module.tree().path_to(binding.range))?))
            });
        match chosen {
            Some((module, label)) => labelled(self, nodes::string_value(label)?, module),
            None => self.installed_class(importer, "django.contrib.auth.models.User")?.source(),
        }
    }
}

/// The modules that may declare a relation.
pub(crate) fn relation_modules(program: &Program) -> Vec<&Module> {
    let mut files = program.files_where(&["ForeignKey", "OneToOneField", "ManyToManyField"], |_, _| true);
    files.retain(|path| !is_migration(path));
    files.iter().filter_map(|path| program.module(path).ok()).collect()
}

pub(crate) fn meta(class: SourceClass<'_>) -> Option<SourceClass<'_>> {
    let mut inner = class.node.body.iter().filter_map(Stmt::as_class_def_stmt);
    SourceClass::of_node(class.module, inner.find(|inner| inner.name.as_str() == "Meta")?)
}

/// The model that a view, a form, a serializer or an admin class is for.
pub(crate) fn served_model<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<SourceClass<'p>> {
    let named =
        |owner: SourceClass<'p>| only_class(types, owner.module, ClassVariable::own(owner, "model")?.value?);
    let of_rows = |owner: SourceClass<'p>| {
        types
            .row_classes(&types.of(owner.module, ClassVariable::own(owner, "queryset")?.value?))
            .first()
            .copied()
    };
    let by_form = |owner: SourceClass<'p>| {
        named(meta(only_class(types, owner.module, ClassVariable::own(owner, "form_class")?.value?)?)?)
    };
    let hierarchy = types.hierarchy(class);
    let mut own = hierarchy.sources().filter(|base| base.module.path().is_in_project());
    let declared = own.find_map(|base| {
        meta(base).and_then(named).or_else(|| named(base)).or_else(|| of_rows(base)).or_else(|| by_form(base))
    });
    declared.or_else(|| registered_for(types, class))
}

/// The folder of the app that a file would belong to.
pub(crate) fn app_folder(program: &Program, path: &FilePath) -> Option<FilePath> {
    let is_app = |folder: &FilePath| {
        let files = ["apps.py", "models.py", "models/__init__.py", "migrations/__init__.py"];
        files.iter().any(|file| program.snapshot.is_file(&folder.join(file)))
    };
    std::iter::successors(path.parent(), FilePath::parent).find(is_app)
}

pub(crate) fn app_label(program: &Program, class: SourceClass<'_>) -> Option<String> {
    match meta(class).and_then(|options| ClassVariable::own(options, "app_label")) {
        Some(given) => Some(nodes::string_value(given.value?)?.to_owned()),
        None => label_of_app(program, &app_folder(program, class.module.path())?),
    }
}

pub(super) fn label_of_app(program: &Program, folder: &FilePath) -> Option<String> {
    let config = Some(folder.join("apps.py")).filter(|path| program.snapshot.is_file(path));
    let classes = config.and_then(|path| program.module(&path).ok()).into_iter().flat_map(classes_of);
    match classes.filter_map(|config| ClassVariable::own(config, "label")).next() {
        Some(given) => Some(nodes::string_value(given.value?)?.to_owned()),
        None => Some(folder.file_name().to_owned()).filter(|name| !name.is_empty()),
    }
}

pub(crate) fn classes_of(module: &Module) -> impl Iterator<Item = SourceClass<'_>> {
    let statements = module.tree().body().iter().filter_map(Stmt::as_class_def_stmt);
    statements.filter_map(move |node| SourceClass::of_node(module, node))
}

/// The model that `app.Model`, or `Model` in the app of `module`, names.
pub(crate) fn labelled<'p>(types: &Types<'p>, text: &str, module: &'p Module) -> Option<SourceClass<'p>> {
    let program = types.program;
    let own = || label_of_app(program, &app_folder(program, module.path())?);
    let (label, name) =
        text.split_once('.').map_or_else(|| (own(), text), |(label, name)| (Some(label.to_owned()), name));
    let capitalised: String =
        name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect();
    let is_defined = |text: &str, hit: crate::text::TextRange| {
        text[..hit.start().to_usize()].trim_end_matches([' ', '\t', '\\', '\r', '\n']).ends_with("class")
    };
    let mut classes =
        program.modules_where(&[name, &capitalised], is_defined).into_iter().flat_map(classes_of);
    classes.find(|&class| {
        class.name().eq_ignore_ascii_case(name)
            && app_label(program, class) == label
            && Lineage::of(types, class).has(Grammar::DjangoModel)
    })
}

fn only_class<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> Option<SourceClass<'p>> {
    match types.of(module, value).values() {
        [Value::Class(Class::Source(class))] => Some(*class),
        _ => None,
    }
}

/// `@admin.register(Model)`, or `admin.site.register(Model, Class)` in its file.
fn registered_for<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<SourceClass<'p>> {
    let module = class.module;
    let decorators =
        class.node.decorator_list.iter().filter_map(|decorator| decorator.expression.as_call_expr());
    let later = word_ranges(module.source.text(), class.name()).filter_map(|word| call_around(module, word));
    let mut calls = decorators.chain(later).filter(|call| nodes::last_name(&call.func) == Some("register"));
    let call = calls.next().filter(|_| calls.next().is_none())?;
    let is_only =
        call.arguments.args.iter().skip(1).all(|other| nodes::last_name(other) == Some(class.name()));
    only_class(types, module, call.arguments.args.first().filter(|_| is_only)?)
}

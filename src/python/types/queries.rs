//! The types that models give to fields, relations, managers and the results of queries.
//!
//! A query is an instance of its library's class, with the type of its rows as the one argument.

use ruff_python_ast::{self as ast, Expr};

use super::{Class, SourceClass, Type, Types, Value};
use crate::libraries::python::{Gives, Grammar, Model};
use crate::python::Module;
use crate::python::frameworks::django::{self, Field};
use crate::python::frameworks::{self, ClassVariable, Lineage};
use crate::python::modules::Meaning;
use crate::python::syntax::nodes;

impl<'p> Types<'p> {
    /// The models whose rows a query has. A model and its instance stand for themselves.
    pub(crate) fn row_classes(&self, query: &Type<'p>) -> Vec<SourceClass<'p>> {
        let rows =
            query.values().iter().filter(|value| **value != Value::None).map(|value| self.rows_of(value));
        rows.collect::<Option<Vec<_>>>().unwrap_or_default().concat()
    }

    /// A template calls what it reads.
    pub(crate) fn called_if_callable(&self, found: &Type<'p>) -> Type<'p> {
        found.flat_map(|value| match value {
            Value::Function(..) | Value::Standard(..) => self.result(&value.clone().into(), None),
            other => other.clone().into(),
        })
    }

    /// What `receiver.name` or `receiver.name()` gives in a template.
    pub(crate) fn read_by_template(&self, receiver: &Type<'p>, name: &str) -> Type<'p> {
        let each = |value: &Value<'p>| {
            let model = self.query_method(value, name);
            let given = model.and_then(|model| self.made_of_rows(model, Some(value), self.rows_of(value)?));
            given.unwrap_or_else(|| self.called_if_callable(&self.attribute(&value.clone().into(), name)))
        };
        receiver.flat_map(each).or_unknown()
    }

    pub(crate) fn installed_class(&self, importer: &'p Module, dotted: &str) -> Option<Class<'p>> {
        let (home, name) = dotted.rsplit_once('.')?;
        let home = Meaning::Module(self.program.find_module(importer.path(), 0, home));
        self.attribute(&self.of_meaning(home), name).values().iter().find_map(Value::class)
    }

    pub(crate) fn remembered_lineage(
        &self,
        class: SourceClass<'p>,
        work_out: impl FnOnce() -> Lineage<'p>,
    ) -> Lineage<'p> {
        // The answer is kept, so it must not depend on how deep the question lies that first needs it.
        self.lineages.get(class, || self.effort.at_depth(0, work_out)).unwrap_or_default()
    }

    pub(crate) fn relation_modules(&self) -> &[&'p Module] {
        self.relation_modules.get_or_init(|| django::relation_modules(self.program))
    }

    /// `None` unless a model tells.
    pub(super) fn of_query(&self, module: &'p Module, expression: &'p Expr) -> Option<Type<'p>> {
        match expression {
            Expr::Call(call) => self.query_result(module, call),
            Expr::Attribute(read) => self.user_of_request(module, read),
            Expr::Await(awaited) => self.query_result(module, awaited.value.as_call_expr()?),
            Expr::Subscript(item) => {
                let query = self.of(module, &item.value);
                let [only] = query.values() else { return None };
                let row = self.query_row(only, "__getitem__")?;
                Some(if item.slice.is_slice_expr() { query } else { row })
            }
            _ => None,
        }
    }

    /// What the special `method` of a query gives, if that is one of its rows.
    pub(super) fn query_row(&self, query: &Value<'p>, method: &str) -> Option<Type<'p>> {
        self.made_of_rows(
            self.query_method(query, method).filter(|_| matches!(query, Value::Instance(..)))?,
            None,
            self.rows_of(query)?,
        )
    }

    /// A field, a relation or a manager of a model.
    pub(super) fn model_member(&self, receiver: &Value<'p>, name: &str) -> Option<Type<'p>> {
        let class = receiver.class()?.source().filter(|&class| self.has_library_base(class))?;
        let (lineage, is_instance) = (Lineage::of(self, class), matches!(receiver, Value::Instance(..)));
        if lineage.has(Grammar::DjangoModel) {
            return if is_instance {
                self.django_value(class, name)
            } else {
                self.django_manager(class, name)
            };
        }
        lineage.with(Grammar::Mapped)?;
        let Some(variable) = ClassVariable::inherited(self, class, name)
            .filter(|found| found.owner.module.path().is_in_project())
        else {
            let model = frameworks::member_model(self, class.into(), name)?;
            return self.query_of(model.holds.as_ref()?, &[class]);
        };
        let wrapped = variable
            .annotation?
            .as_subscript_expr()
            .filter(|generic| nodes::last_name(&generic.value) == Some("Mapped"))?;
        Some(if is_instance {
            self.annotation(variable.owner.module, &wrapped.slice).concrete()
        } else {
            Value::Foreign.into()
        })
    }

    fn has_library_base(&self, class: SourceClass<'p>) -> bool {
        let hierarchy = self.hierarchy(class);
        hierarchy.hidden_base.is_some() || hierarchy.sources().any(|base| !base.module.path().is_in_project())
    }

    /// The model of a method that no class of the project overrides.
    fn query_method(&self, receiver: &Value<'p>, name: &str) -> Option<&'p Model> {
        let class = receiver.class_or_super()?.source().filter(|&class| self.has_library_base(class))?;
        let hierarchy = self.hierarchy(class);
        let mut ancestors = hierarchy.sources().skip(usize::from(matches!(receiver, Value::Super(_))));
        let is_overridden =
            ancestors.any(|base| base.module.path().is_in_project() && base.member_variable(name).is_some());
        frameworks::member_model(self, class.into(), name)
            .filter(|model| model.gives.is_some() && !is_overridden)
    }

    fn query_result(&self, module: &'p Module, call: &'p ast::ExprCall) -> Option<Type<'p>> {
        if nodes::last_name(&call.func) == Some("get_user_model") {
            frameworks::named_model(self.program, module, &call.func)?;
            return Some(Value::Class(self.user_model(module)?.into()).into());
        }
        let of_argument = || match &*call.arguments.args {
            [first, rest @ ..]
                if rest.is_empty() || !matches!(nodes::last_name(&call.func), Some("select" | "query")) =>
            {
                let given = self.of(module, first);
                let is_source = |value: &Value<'p>| {
                    matches!(value, Value::Class(_))
                        || matches!(value, Value::Instance(_, rows) if !rows.is_empty())
                };
                Some(self.row_classes(&given))
                    .filter(|rows| !rows.is_empty() && given.values().iter().all(is_source))
            }
            _ => None,
        };
        if let Some(model) =
            frameworks::named_model(self.program, module, &call.func).filter(|model| model.gives.is_some())
        {
            return self.made_of_rows(model, None, of_argument()?);
        }
        let method = call.func.as_attribute_expr()?;
        let receiver = self.of(module, &method.value);
        let mut values = receiver.values().iter().filter(|value| **value != Value::None);
        let described = values.clone().map(|value| Some((value, self.query_method(value, &method.attr)?)));
        if let Some(all) = described.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
            let each = all.into_iter().map(|(value, model)| {
                self.made_of_rows(model, Some(value), self.rows_of(value).or_else(of_argument)?)
            });
            return each.collect();
        }
        // Whatever takes a mapped class or a statement by one of a session's methods is a session.
        let owners = ["sqlalchemy.orm.Session", "sqlmodel.Session", "flask_sqlalchemy.SQLAlchemy"];
        let is_open = values.any(|value| matches!(value, Value::Unknown | Value::Foreign));
        let may_be_query = call.arguments.args.first().is_some_and(|first| {
            let is_class = nodes::last_name(first).is_some_and(|name| name.starts_with(char::is_uppercase));
            is_class || method.attr.as_str() != "get" && !first.is_literal_expr()
        });
        let is_method = matches!(
            &*method.attr.id,
            "scalars"
                | "scalar"
                | "execute"
                | "exec"
                | "query"
                | "get"
                | "get_one"
                | "select"
                | "get_or_404"
                | "first_or_404"
        );
        let rows = (is_open && may_be_query && is_method).then(of_argument)??;
        Lineage::of(self, rows[0]).with(Grammar::Mapped)?;
        let mut models = owners.iter().filter_map(|owner| {
            self.program.environment().libraries.find(&format!("{owner}.{}", method.attr))
        });
        self.made_of_rows(models.find(|model| model.gives.is_some())?, None, rows)
    }

    fn made_of_rows(
        &self,
        model: &Model,
        receiver: Option<&Value<'p>>,
        rows: Vec<SourceClass<'p>>,
    ) -> Option<Type<'p>> {
        let row = instances(&rows);
        Some(match model.gives? {
            Gives::Row => row,
            Gives::RowOrNone => row.or(Value::None),
            Gives::RowAndFlag => Type::standard(":tuple", [row, Type::standard(":bool", [])]),
            Gives::List => Type::standard(":list", [row]),
            Gives::Rows if let Some(class) = &model.returns => self.query_of(class, &rows)?,
            Gives::Rows => {
                let class = receiver?.class_or_super()?.source()?;
                let lineage = Lineage::of(self, class);
                if [Grammar::Manager, Grammar::View, Grammar::Admin]
                    .into_iter()
                    .any(|grammar| lineage.has(grammar))
                {
                    self.query_of("django.db.models.QuerySet", &rows)?
                } else {
                    Value::Instance(class.into(), [row].into()).into()
                }
            }
        })
    }

    pub(super) fn query_of(&self, class: &str, rows: &[SourceClass<'p>]) -> Option<Type<'p>> {
        Some(
            Value::Instance(self.installed_class(rows.first()?.module, class)?, [instances(rows)].into())
                .into(),
        )
    }

    /// A query gains no rows of other kinds, so what is unknown beside a model is left out.
    fn rows_of(&self, query: &Value<'p>) -> Option<Vec<SourceClass<'p>>> {
        let class = query.class_or_super()?.source()?;
        let is_model = |&class: &SourceClass<'p>| {
            let lineage = Lineage::of(self, class);
            [Grammar::DjangoModel, Grammar::Mapped, Grammar::Schema]
                .into_iter()
                .any(|grammar| lineage.has(grammar))
        };
        let lineage = Lineage::of(self, class);
        let rows: Vec<_> = match query {
            _ if is_model(&class) => vec![class],
            Value::Instance(_, arguments) if let Some(rows) = arguments.first() => {
                rows.values().iter().filter_map(|row| row.class()?.source()).filter(is_model).collect()
            }
            _ if !class.module.path().is_in_project() => Vec::new(),
            _ if lineage.has(Grammar::Manager) || lineage.has(Grammar::QuerySet) => {
                self.models_managed_by(class)
            }
            _ => django::served_model(self, class).into_iter().collect(),
        };
        Some(rows).filter(|rows| !rows.is_empty())
    }

    fn models_managed_by(&self, manager: SourceClass<'p>) -> Vec<SourceClass<'p>> {
        let subclasses = self.subclasses(manager);
        let names: Vec<_> = subclasses.iter().chain([&manager]).map(|class| class.name()).collect();
        let classes =
            self.program.modules_where(&names, |_, _| true).into_iter().flat_map(django::classes_of);
        let has_it = |&class: &SourceClass<'p>| {
            ClassVariable::all(class)
                .filter_map(ClassVariable::call)
                .any(|call| nodes::names_any(call, &names))
        };
        classes.filter(has_it).filter(|&class| Lineage::of(self, class).has(Grammar::DjangoModel)).collect()
    }

    fn django_value(&self, class: SourceClass<'p>, name: &str) -> Option<Type<'p>> {
        let Some(field) = Field::of(self, class, name) else {
            let relation =
                self.definers(class, name).is_empty().then(|| Field::reverse(self, class, name, false))??;
            let owner = relation.variable.owner;
            return if relation.is(Grammar::OneToOne) {
                Some(instances(&[owner]))
            } else {
                self.default_manager(owner)
            };
        };
        let value = match field.target(self) {
            Some(target) if field.is_to_one() => instances(&[target]),
            Some(target) => return self.default_manager(target),
            // A subclass of a field may hold anything.
            None => {
                let class =
                    frameworks::named_model(self.program, field.variable.owner.module, &field.call.func)?
                        .holds
                        .as_ref()?;
                let is_enum = field.call.arguments.find_keyword("choices").is_some();
                Some(Value::instance(self.installed_class(field.variable.owner.module, class)?))
                    .filter(|_| !is_enum)?
                    .into()
            }
        };
        Some(if field.may_be_null() { value.or(Value::None) } else { value })
    }

    /// A relation's manager derives from the first that the model declares.
    fn default_manager(&self, class: SourceClass<'p>) -> Option<Type<'p>> {
        let hierarchy = self.hierarchy(class);
        let variables =
            hierarchy.sources().flat_map(ClassVariable::all).filter(|variable| variable.call().is_some());
        let mut others = variables.filter(|&variable| Field::at(self, variable).is_none());
        others
            .find_map(|variable| self.django_manager(class, &variable.name.id))
            .or_else(|| self.django_manager(class, "objects"))
    }

    fn django_manager(&self, class: SourceClass<'p>, name: &str) -> Option<Type<'p>> {
        let Some(variable) = ClassVariable::inherited(self, class, name) else {
            return matches!(name, "objects" | "_default_manager")
                .then(|| self.query_of("django.db.models.Manager", &[class]))?;
        };
        // `Manager()`, `QuerySet.as_manager()` or `Manager.from_queryset(QuerySet)()`.
        let (module, maker) = (variable.owner.module, &*variable.call()?.func);
        let named = match maker {
            Expr::Attribute(method) if method.attr.as_str() == "as_manager" => &method.value,
            Expr::Call(joined) if nodes::last_name(&joined.func) == Some("from_queryset") => {
                frameworks::named_model(self.program, module, &joined.func)?;
                joined.arguments.args.first()?
            }
            other => other,
        };
        let [Value::Class(Class::Source(manager))] = *self.of(module, named).values() else { return None };
        let lineage = Lineage::of(self, manager);
        lineage.with(Grammar::Manager).or(lineage.with(Grammar::QuerySet))?;
        Some(Value::Instance(manager.into(), [instances(&[class])].into()).into())
    }
}

fn instances<'p>(classes: &[SourceClass<'p>]) -> Type<'p> {
    classes.iter().map(|&class| Value::instance(class.into())).collect()
}

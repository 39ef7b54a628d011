//! The outside names that decorators make of the names of classes and members, and whether each is given explicitly.

use oxc_ast::AstKind;

use super::decorators::{self, Decoration};
use super::{is_named, names, option, text_of};
use crate::libraries::typescript::Column;
use crate::libraries::{Naming, Spelling};
use crate::typescript::modules::Model;
use crate::typescript::references::members::{Role, spellings};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Program, effects::callees};
use crate::workspace::FileKind;

/// One outside name of a class or a member.
pub(crate) struct Named<'p> {
    pub(crate) target: Node<'p>,
    pub(crate) naming: &'p Naming,
    pub(crate) model: &'p Model,
    /// The decorator that takes the pin, if there is one yet.
    pub(crate) carrier: Option<Decoration<'p>>,
    pub(crate) source: Decoration<'p>,
}

/// Whether the code gives the outside name itself.
pub(crate) enum Pin<'p> {
    Given(Node<'p>),
    Missing,
    /// Options that cannot be read may hold it.
    Hidden,
}

/// What a class or a member is called. A step that renames one answers with the new name.
pub(crate) type Called<'a, 'p> = &'a dyn Fn(Node<'p>) -> Option<String>;

/// The name as the code spells it now.
pub(crate) fn own_name(target: Node<'_>) -> Option<String> {
    match target.kind() {
        AstKind::Class(class) => Some(class.name()?.to_string()),
        _ => Some(target.member_name()?.0.into_owned()),
    }
}

/// Of a class or a member.
pub(crate) fn of<'p>(program: &'p Program, target: Node<'p>) -> Vec<Named<'p>> {
    let (own, is_class) = (decorators::on(program, target), target.kind().as_class().is_some());
    let mut sources = own.clone();
    // What decorates a member may name its class, and each class that inherits the member.
    for class in is_class.then(|| decorators::lineage(program, target)).into_iter().flatten() {
        sources.extend(decorators::heritage(program, class));
        sources.extend(decorators::members_of(class).flat_map(|member| decorators::on(program, member)));
    }
    let mut found: Vec<Named<'p>> = Vec::new();
    for source in sources {
        let Some(model) = source.model() else { continue };
        let embeds = source.applied.arguments().first().is_some_and(|first| first.unwrapped().is_function());
        let naming = match is_class {
            true => model.name.as_ref(),
            false => model.embedded.as_ref().filter(|_| embeds).or(model.fields.as_ref()),
        };
        let holds = model
            .when
            .as_ref()
            .is_none_or(|package| program.modelled_dependencies(target.module.path()).contains(package));
        if let Some(naming) =
            naming.filter(|naming| holds && found.iter().all(|known| known.naming.outside != naming.outside))
        {
            let carrier = match &naming.wrapper {
                Some(wrapper) => own.iter().find(|decoration| decoration.name() == wrapper).cloned(),
                None => Some(source.clone()),
            };
            found.push(Named { target, naming, model, carrier, source });
        }
    }
    found
}

/// The class that the first argument of a relation's decorator names.
pub(crate) fn related_class<'p>(program: &'p Program, member: Node<'p>) -> Option<Node<'p>> {
    decorators::on(program, member).iter().find_map(|decoration| {
        let results = decoration.applied.arguments().first()?.unwrapped().callable()?.results();
        callees::definition(program, *results.first()?).filter(|class| class.kind().as_class().is_some())
    })
}

pub(crate) fn is_primary<'p>(program: &'p Program, member: Node<'p>) -> bool {
    let mut models = decorators::on(program, member).into_iter().filter_map(|decoration| decoration.model());
    models.any(|model| model.column == Some(Column::Primary))
}

impl<'p> Named<'p> {
    pub(crate) fn pin(&self, program: &'p Program) -> Pin<'p> {
        let Some(carrier) = &self.carrier else { return Pin::Missing };
        let key = self.naming.pin.as_deref().unwrap_or_default();
        if self.model.history {
            let field = decorators::members_of(self.target).find(|member| is_named(*member, key));
            return field.and_then(Node::initializer).map_or(Pin::Missing, Pin::Given);
        }
        let mut pin = Pin::Missing;
        for (index, argument) in carrier.applied.arguments().into_iter().enumerate() {
            let value = names::constant(program, argument);
            let is_object = value.kind().as_object_expression().is_some();
            if let Some(given) = option(value, key) {
                return Pin::Given(given);
            } else if self.naming.position == Some(index) && text_of(value).is_some() {
                return Pin::Given(value);
            } else if !(value.is_literal() || value.is_function() || is_object)
                || is_object && value.children().any(|property| property.member_name().is_none())
            {
                pin = Pin::Hidden;
            }
        }
        pin
    }

    /// As the outside knows it. `None` if that cannot be told.
    pub(crate) fn spelled(&self, program: &'p Program, called: Called<'_, 'p>) -> Option<String> {
        match self.pin(program) {
            Pin::Given(value) => {
                Some(text_of(names::constant(program, value)).unwrap_or(value.text()).to_owned())
            }
            Pin::Hidden if self.naming.pin.is_some() || self.naming.position.is_some() => None,
            _ => self.derived(program, called),
        }
    }

    fn derived(&self, program: &'p Program, called: Called<'_, 'p>) -> Option<String> {
        let (name, class) = (called(self.target)?, self.target.owner());
        let respelling =
            self.model.respelled_by.as_ref().map_or(Some(None), |option| respelling(program, option))?;
        let is_embedded =
            self.model.embedded.as_ref().is_some_and(|naming| std::ptr::eq(naming, self.naming));
        match self.model.column {
            Some(Column::Foreign) => {
                let joined = format!("{name}_{}", called(self.referenced(program)?)?);
                Some(respelling.map_or_else(|| camel_case(&joined), |spelling| spelling.of(&joined)))
            }
            Some(Column::Junction) => {
                let table = |class: Node<'p>| of(program, class).first()?.spelled(program, called);
                let (first, second) = (table(class?)?, table(related_class(program, self.target)?)?);
                Some(Spelling::Snake.of(&format!("{first}_{name}_{second}")))
            }
            _ if self.naming.qualified => Some(format!("{}_{name}", called(class?)?)),
            _ => Some(respelling.filter(|_| !is_embedded).unwrap_or(self.naming.spelling).of(&name)),
        }
    }

    /// The member of the other class that a foreign key refers to.
    pub(crate) fn referenced(&self, program: &'p Program) -> Option<Node<'p>> {
        let options = self.carrier.iter().flat_map(|carrier| carrier.applied.arguments());
        let named = options.filter_map(|options| option(options, REFERENCED)).find_map(text_of);
        let classes = decorators::lineage(program, related_class(program, self.target)?);
        let mut members = classes.into_iter().flat_map(decorators::members_of).filter(|member| match named {
            Some(name) => is_named(*member, name),
            None => is_primary(program, *member),
        });
        members.next().filter(|_| members.next().is_none())
    }
}

/// The option of a foreign key that names the member that it refers to.
pub(crate) const REFERENCED: &str = "referencedColumnName";

/// How the project's value for `option` spells names, if it has one. `None` if that cannot be told.
fn respelling(program: &Program, option: &str) -> Option<Option<Spelling>> {
    let mut values = Vec::new();
    for module in program.modules_mentioning(&[option]).ok()? {
        for spelling in spellings(module, option) {
            let value = spelling.node.initializer().filter(|_| spelling.role == Role::Declaration)?;
            values.push(names::plain_model_of_call(program, names::constant(program, value))?.spells?);
        }
    }
    let is_set_elsewhere = !program.snapshot.files_mentioning(FileKind::Configuration, &[option]).is_empty();
    (!is_set_elsewhere && values.windows(2).all(|pair| pair[0] == pair[1])).then(|| values.first().copied())
}

fn camel_case(text: &str) -> String {
    let (mut camel, mut letters) = (String::new(), text.chars().peekable());
    camel.extend(letters.next_if(char::is_ascii_uppercase).map(|first| first.to_ascii_lowercase()));
    while let Some(letter) = letters.next() {
        let next = letters.next_if(|next| letter == '_' && (next.is_ascii_alphanumeric() || *next == '_'));
        camel.push(next.map_or(letter, |next| next.to_ascii_uppercase()));
    }
    camel
}

/// Where a question about the name of a class or a member points.
pub(crate) fn place_of(target: Node<'_>) -> crate::report::Place {
    let class_name = target.kind().as_class().and_then(|class| Some(class.id.as_ref()?.range()));
    target.module.place(class_name.or_else(|| Some(target.member_name()?.1)).unwrap_or(target.range()))
}

//! Writes the types and values that a step gives, with the imports that their names need.
//!
//! A name means what it means where it is written. Failing that, it is a top-level name of the step's own file, a
//! global, or the project's only export or file of that name. Any other is left for a later step to bind.

use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingIdentifier, IdentifierReference};
use oxc_ast_visit::Visit;
use oxc_parser::Parser;
use oxc_span::SourceType;

use crate::report::{Code, Refusal};
use crate::text::{TextRange, TextSize};
use crate::typescript::imports::{Binding, Entry, Importer, Usage};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::TOP;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Space, Spanned};

/// Where the text goes.
#[derive(Clone, Copy)]
pub(crate) struct Given<'p> {
    pub(crate) program: &'p Program,
    /// The file that the step names.
    pub(crate) home: &'p Module,
    pub(crate) at: Node<'p>,
}

#[derive(Default)]
struct Names {
    read: Vec<TextRange>,
    declared: Vec<String>,
}

impl<'p> Given<'p> {
    /// A literal or a dotted name.
    pub(crate) fn value(self, importer: &mut Importer<'p>, text: &str) -> Result<String, Refusal> {
        self.respelled(importer, "x = ", text, false)
    }

    pub(crate) fn annotation(self, importer: &mut Importer<'p>, text: &str) -> Result<String, Refusal> {
        self.respelled(importer, "let x: ", text, true)
    }

    /// `lead` makes a statement of the text.
    fn respelled(
        self,
        importer: &mut Importer<'p>,
        lead: &str,
        text: &str,
        is_type: bool,
    ) -> Result<String, Refusal> {
        let (code, allocator, mut names) = (format!("{lead}{text}"), Allocator::default(), Names::default());
        names.visit_program(&Parser::new(&allocator, &code, SourceType::ts()).parse().program);
        let mut spelled = code.clone();
        for range in names.read.into_iter().rev().filter(|range| range.start().to_usize() >= lead.len()) {
            let (before, name, after) =
                (&code[..range.start().into()], &code[range], &code[range.end().to_usize()..]);
            let member = after
                .strip_prefix('.')
                .and_then(|rest| rest.split(|letter| !crate::text::is_word_char(letter)).next());
            let space = match member {
                _ if !is_type || before.trim_end().ends_with("typeof") => Space::VALUE,
                Some(_) => Space::NAMESPACE,
                None => Space::TYPE,
            };
            if !names.declared.iter().skip(usize::from(is_type)).any(|own| own == name) {
                let usage = Usage { module: self.at.module, at: self.position(), space, is_erased: is_type };
                spelled.replace_range(
                    std::ops::Range::<usize>::from(range),
                    &self.name(importer, name, member, usage)?,
                );
            }
        }
        Ok(spelled.split_off(lead.len()))
    }

    /// In a header, its parameters and type parameters are in sight.
    fn position(self) -> TextSize {
        self.at.header().map_or(self.at.start(), |header| header.parameters.end() - TextSize::new(1))
    }

    fn name(
        self,
        importer: &mut Importer<'p>,
        name: &str,
        member: Option<&str>,
        usage: Usage<'p>,
    ) -> Result<String, Refusal> {
        let (program, module) = (self.program, usage.module);
        let top = |module: &'p Module| {
            let symbol = module.symbol(module.scopes.binding(TOP, name)?);
            symbol.declared().space().meets(usage.space).then_some(symbol)
        };
        let own = module.scopes.lookup_at(usage.at, name, usage.space).map(|id| module.symbol(id));
        // A type is the same in every file that it is written into.
        let at_home = top(self.home).filter(|_| own.is_none_or(|own| usage.is_erased && own.is_top_level()));
        if let Some(symbol) = at_home.or(own.filter(|own| own.import().is_some())) {
            return importer.name_for(symbol, usage);
        } else if let Some(own) = own {
            let is_early = !usage.is_erased
                && own.frame() == self.at.frame()
                && !self.at.is_function()
                && !own.flags().is_function()
                && own
                    .definition()
                    .is_some_and(|definition| definition.end() > usage.at && !definition.is_frame());
            let message = format!("`{name}` has no value yet when this runs; move its definition up first");
            return if is_early {
                Err(Refusal::new(Code::UnboundName, message).at(self.at.place()))
            } else {
                Ok(name.to_owned())
            };
        } else if name == "undefined" || program.is_known_global(name) {
            return Ok(name.to_owned());
        }
        let modules = program.modules_mentioning(&[member.unwrap_or(name), name])?;
        let exported = modules.iter().filter_map(|&other| top(other));
        let exported: Vec<_> =
            exported.filter(|symbol| symbol.import().is_none() && symbol.declared().is_exported()).collect();
        let has_member = |other: &&&'p Module| {
            other.path().module_word() == name
                && member.is_some_and(|member| {
                    program.export(Exporter::file(other), member, Space::ALL) != Meaning::Missing
                })
        };
        match (&exported[..], &modules.iter().filter(has_member).collect::<Vec<_>>()[..]) {
            (&[only], []) => importer.name_for(only, usage),
            ([], [only]) => {
                let (specifier, is_type_only) = (
                    importer.specifier(module, only.path())?,
                    usage.is_erased && importer.marks_types(module),
                );
                importer.bind(
                    Entry::new(
                        importer.verb(module),
                        specifier,
                        Binding::Namespace(name.to_owned()),
                        is_type_only,
                    ),
                    usage,
                )
            }
            _ => Ok(name.to_owned()),
        }
    }
}

impl<'a> Visit<'a> for Names {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.read.push(name.span.range());
    }

    fn visit_binding_identifier(&mut self, name: &BindingIdentifier<'a>) {
        self.declared.push(name.name.to_string());
    }
}

//! What each action may change, judging by its fields alone. No other file of the guards tells actions apart.
//!
//! It is kept out of the atoms on purpose: a guard that shared their reasoning would share their bugs.

use crate::atoms::Selection;
use crate::plan::Action;
use crate::text::{TextRange, all_words};

/// The default allows nothing.
#[derive(Default)]
pub(super) struct AllowedChanges<'a> {
    pub(super) reach: Reach<'a>,
    /// Code may change if it mentions one of these, which may be qualified.
    pub(super) users_of: Vec<&'a str>,
    /// Or the function that holds this selection of that file.
    pub(super) users_of_selected: Option<(&'a str, Selection)>,
    /// Or if it is, or lies in, a definition of one of these names.
    pub(super) definitions: Vec<&'a str>,
    /// Or if it overlaps this, before the step.
    pub(super) selection: Option<Selection>,
    /// Whether a selection of a part of an `if` statement stands for all of it.
    pub(super) selects_whole_chain: bool,
    pub(super) edits_every_function: bool,
    /// A function is also called through aliases, wrappers and its class, which the instruction does not name.
    pub(super) edits_any_arguments: bool,
    /// For a pattern without a word, which any code may match.
    pub(super) edits_any_expression: bool,
    pub(super) adds_base_class: bool,
    /// Whether it writes code in place of what may change. That code can be anything.
    pub(super) writes_code: bool,
    pub(super) imports: Imports,
    pub(super) loading: Loading,
    /// Only in a rename is a word that replaces another the same name still.
    pub(super) renames_to: Option<&'a str>,
    /// The file that its definitions leave, and the one that they go to, which may be new.
    pub(super) moves_definitions: Option<[&'a str; 2]>,
    /// The file or folder that moves, and where to.
    pub(super) moves_files: Option<[&'a str; 2]>,
    /// Whether all the code of the first of those goes.
    pub(super) merges: bool,
    pub(super) edits_mentions: bool,
    /// The file that may go.
    pub(super) deletes: Option<&'a str>,
    /// Whether the links to what moves may follow it.
    pub(super) changes_outside: bool,
    pub(super) new_definition: Option<&'a str>,
    /// The ending of the name of a second new definition, which starts as the first does.
    pub(super) names_after_definition: Option<&'a str>,
    pub(super) parameters: Vec<&'a str>,
    pub(super) new_callee: Option<&'a str>,
    /// Whether it may leave it to a later step to bind a name. All others keep the program whole.
    pub(super) may_leave_unbound: bool,
    /// Whether all code stays in its place and its form, as the compiler of a component needs it to.
    pub(super) keeps_form: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Reach<'a> {
    #[default]
    Nothing,
    File(&'a str),
    Project,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Imports {
    #[default]
    Kept,
    /// They follow the code that needs them.
    Follow,
    /// A name that meant nothing known may get a meaning.
    Added,
    /// A name may fall back on a builtin, until a later step binds it or replaces its uses.
    Removed,
}

/// What becomes of the order in which modules load.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Loading {
    /// Each import leads to the same file as before, which the binding guard sees to.
    Same,
    /// It may differ, as long as nothing can tell.
    #[default]
    Unnoticed,
    /// The step is meant to load other things, or at another time.
    Deliberate,
}

impl<'a> AllowedChanges<'a> {
    pub(super) fn of(action: &'a Action) -> Self {
        let anywhere = Self {
            reach: Reach::Project,
            imports: Imports::Follow,
            edits_mentions: action.mentions(),
            ..Self::default()
        };
        let in_file = |file| Self { reach: Reach::File(file), ..Self::default() };
        let selecting = |file, start, end| Self {
            selection: Some(Selection { start, end }),
            writes_code: true,
            ..in_file(file)
        };
        match action {
            Action::RenameSymbol(step) => Self {
                users_of: vec![&step.old_name, &step.new_name],
                renames_to: Some(&step.new_name),
                loading: Loading::Same,
                keeps_form: true,
                ..anywhere
            },
            Action::ExtractFunction(step) => Self {
                users_of: vec![&step.function_name],
                definitions: vec![&step.function_name],
                new_definition: Some(&step.function_name),
                imports: Imports::Follow,
                ..selecting(
                    &step.target_file,
                    (step.start_line, step.start_column),
                    (step.end_line, step.end_column),
                )
            },
            Action::ExtractVariable(step) => {
                let (start, end) =
                    ((step.start_line, Some(step.start_column)), (step.end_line, Some(step.end_column)));
                let name = step.variable_name.as_str();
                Self {
                    users_of: vec![name],
                    definitions: Vec::from_iter(step.scope.map(|_| name)),
                    new_definition: Some(name),
                    ..selecting(&step.target_file, start, end)
                }
            }
            Action::ConvertToMatchCase(step) => Self {
                selects_whole_chain: true,
                ..selecting(&step.target_file, (step.start_line, None), (step.end_line, None))
            },
            Action::InlineVariable(step) => {
                Self { users_of: vec![&step.variable_name], writes_code: true, ..anywhere }
            }
            Action::InlineFunction(step) => Self {
                users_of: vec![&step.function_name],
                definitions: vec![&step.function_name],
                writes_code: true,
                ..anywhere
            },
            Action::MoveSymbol(step) => Self {
                users_of: step.names(),
                definitions: step.names(),
                moves_definitions: Some([&step.source_file, &step.target_file]),
                ..anywhere
            },
            Action::MergeModules(step) => Self {
                moves_definitions: Some([&step.source_file, &step.target_file]),
                merges: true,
                deletes: Some(&step.source_file),
                ..anywhere
            },
            Action::MoveFile(step) => Self {
                changes_outside: step.outside == crate::plan::Outside::Change,
                moves_files: Some([&step.source_file, &step.target_file]),
                loading: Loading::Same,
                keeps_form: true,
                ..anywhere
            },
            Action::MergeFunctions(step) => Self {
                users_of: vec![&step.function_name, &step.into_name],
                definitions: vec![&step.function_name],
                ..anywhere
            },
            Action::MethodToFunction(step) => Self {
                users_of: vec![&step.function_name, step.name()],
                definitions: vec![&step.function_name, step.name()],
                new_definition: Some(step.name()),
                ..anywhere
            },
            Action::FunctionToMethod(step) => {
                let names = || {
                    step.function_names
                        .iter()
                        .chain([&step.class_name])
                        .chain(&step.method_name)
                        .map(String::as_str)
                        .collect()
                };
                Self { users_of: names(), definitions: names(), ..anywhere }
            }
            Action::MoveMember(step) => {
                let names = || step.member_names.iter().chain([&step.to_class]).map(String::as_str).collect();
                Self { users_of: names(), definitions: names(), ..anywhere }
            }
            Action::IntroduceParameter(step) => Self {
                users_of: vec![&step.parameter_name],
                users_of_selected: Some((
                    &step.target_file,
                    Selection {
                        start: (step.start_line, step.start_column),
                        end: (step.end_line, step.end_column),
                    },
                )),
                parameters: vec![&step.parameter_name],
                edits_any_arguments: true,
                ..anywhere
            },
            Action::IntroduceParameterObject(step) => {
                let named = step.function_names.iter().chain(&step.parameters);
                Self {
                    users_of: named
                        .chain([&step.parameter_name, &step.class_name])
                        .map(String::as_str)
                        .collect(),
                    definitions: vec![&step.class_name],
                    parameters: vec![&step.parameter_name],
                    edits_any_arguments: true,
                    ..anywhere
                }
            }
            Action::ExtractType(step) => Self {
                users_of: vec![&step.type_name],
                definitions: vec![&step.type_name],
                new_definition: Some(&step.type_name),
                imports: Imports::Follow,
                ..selecting(
                    &step.target_file,
                    (step.start_line, step.start_column),
                    (step.end_line, step.end_column),
                )
            },
            Action::ExtractComponent(step) => Self {
                users_of: vec![&step.component_name],
                definitions: vec![&step.component_name],
                new_definition: Some(&step.component_name),
                names_after_definition: Some("Props"),
                imports: Imports::Follow,
                ..selecting(
                    &step.target_file,
                    (step.start_line, step.start_column),
                    (step.end_line, step.end_column),
                )
            },
            Action::ConvertExport(step) => Self {
                users_of: vec![&step.symbol_name, "default"],
                definitions: vec![&step.symbol_name],
                ..anywhere
            },
            Action::SplitClass(step) => Self {
                users_of: vec![&step.class_name, &step.new_class_name],
                definitions: step
                    .methods_to_move
                    .iter()
                    .chain([&step.new_class_name])
                    .map(String::as_str)
                    .collect(),
                new_definition: Some(&step.new_class_name),
                adds_base_class: true,
                ..anywhere
            },
            Action::ChangeSignature(step) => Self {
                users_of: vec![&step.function_name],
                parameters: step.parameters.iter().map(|parameter| parameter.name.as_str()).collect(),
                edits_any_arguments: true,
                may_leave_unbound: true,
                keeps_form: true,
                ..anywhere
            },
            Action::RemoveDeadCode(step) => Self {
                users_of: Vec::from_iter(step.symbol_name.as_deref()),
                definitions: Vec::from_iter(step.name()),
                deletes: step.whole_file.then_some(&step.target_file),
                ..anywhere
            },
            Action::ReplaceCall(step) => Self {
                users_of: vec![&step.old_call, &step.new_call],
                new_callee: Some(&step.new_call),
                ..in_file(&step.target_file).meant_to_differ(Imports::Kept)
            },
            Action::AddImport(step) => in_file(&step.target_file).meant_to_differ(Imports::Added),
            // Those who took the name from the file import it themselves now.
            Action::RemoveImport(_) => anywhere.meant_to_differ(Imports::Removed),
            Action::AddTypeHints(step) => Self {
                definitions: Vec::from_iter(step.function_name.as_deref()),
                edits_every_function: step.function_name.is_none(),
                imports: Imports::Follow,
                ..in_file(&step.target_file)
            },
            Action::RewritePattern(step) => {
                let words = |text: &'a str| {
                    let is_hole = |word: &TextRange| text[..word.start().into()].ends_with('$');
                    all_words(text).filter(|word| !is_hole(word)).map(|word| &text[word]).collect::<Vec<_>>()
                };
                Self {
                    users_of: [words(&step.pattern), words(&step.replacement)].concat(),
                    edits_any_expression: words(&step.pattern).is_empty(),
                    loading: Loading::Deliberate,
                    writes_code: true,
                    ..anywhere
                }
            }
            Action::Noop(_) => Self::default(),
        }
    }

    /// Whether the instruction gives `name` to something.
    pub(super) fn chooses(&self, name: &str) -> bool {
        [self.renames_to, self.new_definition].contains(&Some(name)) || self.parameters.contains(&name)
    }

    /// For the actions that change what a file uses, and that a plan combines to keep the program whole.
    fn meant_to_differ(self, imports: Imports) -> Self {
        Self { imports, loading: Loading::Deliberate, may_leave_unbound: true, ..self }
    }
}

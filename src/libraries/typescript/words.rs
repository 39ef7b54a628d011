//! The words that only TypeScript's models use.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::libraries::{Naming, Spelling};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Words {
    // These describe a package, under the key `package#`.
    /// What its users call it.
    pub(crate) title: String,
    /// It goes by no name that its types do not spell, and does nothing as it loads.
    pub(crate) known: bool,
    /// Its functions do not go by the name of a class or a function that they are given.
    pub(crate) ignores_names: bool,
    /// Its exports that need no import.
    pub(crate) globals: Vec<String>,
    /// The strings that it is given may name a class or a member that it decorates.
    pub(crate) queries: bool,
    /// Functions whose names start so are hooks: each render has to call the same ones, in the same order.
    pub(crate) hooks: Option<String>,
    /// It tells hooks and components from other functions by their names, and compiles them.
    pub(crate) compiles_hooks: bool,
    /// Its components run once, or track what they read themselves, so values cannot be handed to them as props.
    pub(crate) tracks_reads: bool,
    /// It builds the code below `"use client"` for the browser, and the rest for the server.
    pub(crate) boundary: bool,
    /// Its snapshots show the names of classes and functions.
    pub(crate) snapshots: bool,
    /// Its methods that hand out a class or a function, whose `name` the project may read.
    pub(crate) reflects: Vec<String>,
    /// The class by which its settings are read.
    pub(crate) settings: Option<String>,
    /// Its rules for files hold only if this file of the package names it.
    pub(crate) enabled_in: Option<String>,
    pub(crate) routes: Routes,
    pub(crate) generated: Option<Generated>,

    // These describe a name.
    /// It goes by the members of its arguments only as their types say.
    pub(crate) by_types: bool,
    /// It only compares the elements of a list that it is given.
    pub(crate) compares: bool,
    /// It does not call its callback while the module loads.
    pub(crate) defers: bool,
    /// Its callback imports a module, whose default export it takes. In place of the module it also takes this.
    pub(crate) loads: Option<Loaded>,
    /// It makes one decorator of several.
    pub(crate) combines: bool,
    /// It fills parameters by their decorators or their types, in whatever order they stand.
    pub(crate) supplies: bool,
    /// A class that it is given only says what to inject. The framework constructs it.
    pub(crate) tokens: bool,
    /// It goes by how many parameters a function has.
    pub(crate) counts_parameters: bool,
    /// What it is given only labels its output.
    pub(crate) label: bool,
    /// Its namings hold only if the project depends on this package.
    pub(crate) when: Option<String>,
    /// The option by which a project spells its namings otherwise.
    pub(crate) respelled_by: Option<String>,
    /// As the value of such an option, it spells them so.
    pub(crate) spells: Option<Spelling>,
    /// The option whose patterns of paths may be how it finds a class.
    pub(crate) found_by: Option<String>,
    /// In place of `fields`, if it is given a function that names a class to embed.
    pub(crate) embedded: Option<Naming>,
    pub(crate) column: Option<Column>,
    /// The strings in its lists are members of the class that it decorates.
    pub(crate) lists_members: bool,
    /// Its string names an alias, for what the argument before it or else its receiver stands for.
    pub(crate) aliases: bool,
    /// The keys of its first argument are members. Those of later ones are the query's parameters.
    pub(crate) criteria: bool,
    /// Its strings hold outside names, and none of the code's.
    pub(crate) sql: bool,
    /// A class that implements it is history, and is not edited.
    pub(crate) history: bool,
    /// The first argument that it serialises.
    pub(crate) payload: usize,
    /// The kind of outside name that the keys of each of its type arguments are. An empty one is none.
    pub(crate) wire: Vec<String>,
    /// It makes an instance of its first argument from the members of its second that have the same names.
    pub(crate) copies: bool,
    /// Its first argument is a dotted path into the settings.
    pub(crate) path: bool,
    /// It is given functions that make settings: in this option, or if that is empty, after the name of their part.
    pub(crate) configures: Option<String>,
    /// It defines a store, whose members are the keys of the objects that it is given.
    pub(crate) store: Option<Store>,
    /// Its first argument is the path of a route that it defines.
    pub(crate) route: bool,
    /// Its argument is a URL of the project.
    pub(crate) link: bool,
    /// It can be imported only on this side.
    pub(crate) side: Option<Side>,
    /// A call of it runs before the imports.
    pub(crate) hoisted: Option<Hoisted>,
}

/// How a framework loads routes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Routes {
    /// URLs start below the first of these.
    pub(crate) folders: Vec<String>,
    /// The stems of files that stand for their folder. `*` stands for any text.
    pub(crate) indexes: Vec<String>,
    /// A dot in a name parts a URL too.
    pub(crate) flat: bool,
    /// The stems of files that may export nothing but what it looks for.
    pub(crate) closed: Vec<String>,
    /// The exports that it reads from the source, without running it.
    pub(crate) literals: Vec<String>,
    /// The arguments whose keys the outside chooses, each with their kind.
    pub(crate) props: BTreeMap<String, String>,
    /// The option that loads a route's module, and the exports that it then looks for.
    pub(crate) lazy: Option<(String, Vec<String>)>,
}

/// A client that is generated from a schema.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Generated {
    /// One of these is in the path, or in the first lines, of each file.
    pub(crate) marks: Vec<String>,
    /// That of the schema's files.
    pub(crate) ending: String,
    pub(crate) advice: String,
}

/// The part that a member plays in the names of other columns and tables.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Column {
    Primary,
    /// Named after the member and the member that it refers to.
    Foreign,
    /// A table, named after the member and the tables that it joins.
    Junction,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Store {
    /// The options that hold its members.
    pub(crate) parts: Vec<String>,
    /// Its members that stand for its state, or take a part of that.
    pub(crate) views: Vec<String>,
    /// The option that has it stored under its keys.
    pub(crate) stored_by: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Loaded {
    /// Any object with a `default`.
    Object,
    /// The export itself.
    Value,
}

/// What the factory of a hoisted call may use of its file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Hoisted {
    /// The variables whose names start so.
    pub(crate) prefix: Option<String>,
    pub(crate) functions: bool,
}

//! The users of each declaration whose contract a diff changes. A plan needs none of this: the guards have checked them.

mod python;
mod typescript;

use std::collections::BTreeSet;

use super::{Cause, Needs, USERS_GATE, left_behind};
use crate::analysis::Limit;
use crate::report::{Place, Refusal};
use crate::text::{FilePath, TextRange, word_ranges};
use crate::verify::change::{Change, File, Side, serves_tests};
use crate::verify::contracts::{self, Declaration, Effect, Fate, Kind};
use crate::verify::coverage_map::{CoverageMap, Nature, language_of};
use crate::workspace::FileKind;

const MOST_SEARCHES: Limit = Limit::new(400);

/// What a search for one declaration finds.
#[derive(Default)]
struct Uses {
    sites: Vec<Use>,
    /// What it could not look into, each with the reason.
    unseen: Vec<(Place, String)>,
}

struct Use {
    path: FilePath,
    range: TextRange,
    role: Role,
    is_certain: bool,
    /// Why it can no longer work, if that is proved.
    misfit: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Call,
    /// The function is handed to other code, which may call it.
    Handover,
    /// Another definition that the same calls may reach.
    Override,
    Annotation,
    /// It is returned or stored as it is, so whoever gets it from there uses it too.
    Forwarded,
    Other,
}

/// Which users a test has to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    /// The calls are proved to fit.
    AllButCalls,
    /// The declaration is new, so only what is sure to mean it now can be affected.
    Certain,
    /// It has not changed itself, but a class has gained or lost it.
    Inherited,
    All,
    /// That a function was handed over does not show that its callers still fit.
    EveryCall,
}

struct Search<'c> {
    change: &'c Change<'c>,
    needs: &'c mut Needs,
    pending: Vec<(Declaration, Demand)>,
    done: BTreeSet<(FilePath, u32, Demand)>,
}

pub(super) fn add(change: &Change<'_>, fates: &[Fate], needs: &mut Needs) -> Result<(), Refusal> {
    let mut search = Search { change, needs, pending: Vec::new(), done: BTreeSet::new() };
    for file in &change.files {
        search.lost_names(file);
        search.locals(file);
    }
    let owns =
        |owner: Option<&Declaration>, member: &Declaration| owner.is_some_and(|it| is_member(member, it));
    for Fate { old, new, effect } in fates {
        // What these offer has no name here to search for.
        let offer = old.as_ref().or(new.as_ref()).filter(|it| matches!(it.own_name(), "*" | "__all__"));
        if let Some(offer) = offer {
            let only_adds = old.is_none() && (offer.is_import() || !change.snapshot().is_file(&offer.path));
            if *effect != Effect::None && !only_adds {
                let doubt =
                    format!("{} may offer fewer names than before, to code that no search finds", offer.path);
                search.needs.doubt(USERS_GATE, doubt);
            }
            continue;
        }
        match (old, new) {
            (None, Some(new)) if fates.iter().any(|it| it.old.is_none() && owns(it.new.as_ref(), new)) => {}
            (None, Some(new)) => search.pending.push((new.clone(), Demand::Certain)),
            (Some(_), Some(new)) if *effect == Effect::Compatible => {
                search.pending.push((new.clone(), Demand::AllButCalls))
            }
            (Some(old), Some(new)) if *effect == Effect::Incompatible => {
                search.ancestors(old, new);
                search.pending.push((new.clone(), Demand::EveryCall));
            }
            _ => {}
        }
        let Some(old) = old else { continue };
        let is_in_place = |new: &Declaration| {
            old.own_name() == new.own_name()
                && (new.is_exported || !old.is_exported)
                && *change.renames.path(&old.path) == *new.path
        };
        if !new.as_ref().is_some_and(is_in_place)
            && !fates.iter().any(|it| it.new.is_none() && owns(it.old.as_ref(), old))
        {
            search.survivors(old, new.as_ref())?;
        }
    }
    while let Some((declaration, demand)) = search.pending.pop() {
        search.users(&declaration, demand)?;
    }
    for gap in Side::BOTH
        .map(|it| change.programs(it))
        .iter()
        .flat_map(|it| [it.python.gaps.all(), it.typescript.gaps.all()].concat())
    {
        search.unseen(&gap.place, &gap.reason);
    }
    Ok(())
}

fn is_member(member: &Declaration, owner: &Declaration) -> bool {
    member.path == owner.path && member.name.strip_prefix(&owner.name).is_some_and(|it| it.starts_with('.'))
}

impl Search<'_> {
    fn users(&mut self, declaration: &Declaration, demand: Demand) -> Result<(), Refusal> {
        let Declaration { path, name, name_range, .. } = declaration;
        if !self.done.insert((path.clone(), name_range.start().into(), demand)) {
            return Ok(());
        }
        let Some(uses) = self.find(Side::After, declaration)? else { return Ok(()) };
        let map = self.change.map_of(Side::After, path);
        let hands_over =
            |role| role == Role::Handover || role == Role::Forwarded && declaration.kind == Kind::Function;
        let is_handed_over = uses.sites.iter().any(|site| hands_over(site.role));
        match &declaration.kind {
            _ if demand == Demand::Inherited => {}
            Kind::Function if demand != Demand::AllButCalls || is_handed_over => {
                self.require_call(map, declaration.range, name)
            }
            _ => self.unnamed_readers(Side::After, declaration, &uses),
        }
        uses.unseen
            .iter()
            .filter(|_| demand >= Demand::Inherited)
            .for_each(|(place, reason)| self.unseen(place, reason));
        for site in uses.sites {
            let map = self.change.map_of(Side::After, &site.path);
            match (site.role, demand) {
                (_, Demand::Certain) if !site.is_certain => {}
                (Role::Call, Demand::AllButCalls) => {}
                (Role::Override, Demand::EveryCall) => self.require_call(map, site.range, name),
                (Role::Override, _) => {}
                (role, Demand::EveryCall) if hands_over(role) => {
                    let place = Place::new(&map.source, site.range).in_file();
                    self.needs.doubt(
                        USERS_GATE,
                        format!("{place} hands `{name}` to code whose calls of it cannot be seen"),
                    );
                }
                _ => self.require(site, name),
            }
        }
        Ok(())
    }

    /// A framework reads a setting or a field without a line of the project that names it.
    fn unnamed_readers(&mut self, side: Side, declaration: &Declaration, uses: &Uses) {
        let Declaration { path, name, name_range, kind, .. } = declaration;
        let map = self.change.map_of(side, path);
        if matches!(kind, Kind::Value | Kind::Class(_))
            && uses.sites.is_empty()
            && !self.is_for_tests(map, *name_range)
        {
            let place = Place::new(&map.source, *name_range).in_file();
            self.needs.doubt(
                USERS_GATE,
                format!("no code uses `{name}` at {place}, so no test shows what its change does"),
            );
        }
        // It gets at a field through the class.
        if *kind == Kind::Value && declaration.is_reflected {
            let all = contracts::declarations(&self.change.after, path).into_iter();
            self.pending.extend(all.filter(|it| is_member(declaration, it)).map(|it| (it, Demand::All)));
        }
    }

    /// The later reads of each variable that a changed statement in a function sets.
    fn locals(&mut self, file: &File<'_>) {
        let (programs, source) = (&self.change.after, &file.new.source);
        let changed = file
            .differing(Side::After)
            .map(|it| it.1)
            .filter(|it| it.is_in_function && it.nature == Nature::Executable);
        for statement in changed.filter(|_| !serves_tests(&source.path)) {
            let reads = match source.is_python() {
                true => python::later_reads(&programs.python, &source.path, statement.range),
                false => typescript::later_reads(&programs.typescript, &source.path, statement.range),
            };
            for range in reads {
                let site = Use {
                    path: source.path.clone(),
                    range,
                    role: Role::Other,
                    is_certain: true,
                    misfit: None,
                };
                self.require(site, &source[range]);
            }
        }
    }

    /// The uses of a declaration that has lost its name or its place, as far as the change leaves them as they are.
    fn survivors(&mut self, old: &Declaration, new: Option<&Declaration>) -> Result<(), Refusal> {
        let Some(uses) = self.find(Side::Before, old)? else { return Ok(()) };
        let keeps_name = new.is_some_and(|it| it.own_name() == old.own_name());
        if !keeps_name && !old.is_import() && !old.is_local {
            self.unnamed_readers(Side::Before, old, &uses);
            left_behind::add_old_name(self.change, &old.path, &old.name, self.needs);
        }
        let followers =
            new.map(|it| self.find(Side::After, it)).transpose()?.flatten().unwrap_or_default().sites;
        for (place, reason) in &uses.unseen {
            let is_left = |it: &Place| self.change.file_at(Side::Before, &it.source.path).is_none();
            if is_left(place) {
                self.unseen(place, reason);
            }
        }
        for site in uses.sites.into_iter().filter(|it| it.role != Role::Override) {
            let Some((path, range)) = self.place_after(&site) else { continue };
            if !followers.iter().any(|it| it.path == path && it.range == range && it.is_certain) {
                let (after, source) = (&self.change.after, &self.change.map_of(Side::After, &path).source);
                let is_lost = match () {
                    () if !site.is_certain => false,
                    () if source.is_python() => python::is_lost_attribute(&after.python, &path, range),
                    () => {
                        // To read a member that is gone is no error there, so a run shows nothing.
                        if typescript::is_member(&after.typescript, &path, range) {
                            let place = Place::new(source, range).in_file();
                            self.needs.doubt(
                                USERS_GATE,
                                format!("{place} still uses `{}`, which the change takes away", old.name),
                            );
                        }
                        typescript::is_lost_export(&after.typescript, &path, range)
                    }
                };
                let misfit = is_lost.then(|| format!("`{}` is no longer there", old.name));
                self.require(Use { path, range, misfit, ..site }, &old.name);
            }
        }
        Ok(())
    }

    /// A class that gains or loses an ancestor gains or loses its members, and passes for one of it or no longer does.
    fn ancestors(&mut self, old: &Declaration, new: &Declaration) {
        let (Kind::Class(before), Kind::Class(after)) = (&old.kind, &new.kind) else { return };
        for (name, home) in
            before.iter().chain(after).filter(|it| !before.contains(it) || !after.contains(it))
        {
            let Some(home) = home else {
                let doubt =
                    format!("`{}` gains or loses the base `{name}`, whose users cannot be listed", new.name);
                self.needs.doubt(USERS_GATE, doubt);
                continue;
            };
            let all = contracts::declarations(&self.change.after, home).into_iter();
            let own = all.filter(|it| it.name.split('.').any(|it| it == name) && !it.is_local);
            self.pending.extend(own.map(|it| (it, Demand::Inherited)));
        }
    }

    /// The names that a file reads and no longer binds.
    fn lost_names(&mut self, file: &File<'_>) {
        let [before, after] = Side::BOTH.map(|side| {
            let (programs, source) = (self.change.programs(side), &file.map_of(side).source);
            match file.source(side).and_then(language_of) {
                Some(FileKind::Python) => python::names(&programs.python, &source.path),
                Some(_) => typescript::names(&programs.typescript, &source.path),
                None => Vec::new(),
            }
        });
        let spelled = |side, range: TextRange| &file.map_of(side).source[range];
        let named =
            |is_bound| before.iter().filter(move |it| it.1 == is_bound).map(|it| spelled(Side::Before, it.0));
        let (bound, unbound): (BTreeSet<_>, BTreeSet<_>) = (named(true).collect(), named(false).collect());
        for (range, _) in after.into_iter().filter(|it| !it.1) {
            let name = spelled(Side::After, range);
            if bound.contains(name) && !unbound.contains(name) {
                let (path, misfit) =
                    (file.new.source.path.clone(), Some(format!("`{name}` is no longer bound")));
                self.require(Use { path, range, role: Role::Other, is_certain: true, misfit }, name);
            }
        }
    }

    fn require(&mut self, site: Use, name: &str) {
        let map = self.change.map_of(Side::After, &site.path);
        let place = || Place::new(&map.source, site.range).in_file();
        let Some(index) = map.statement_at(site.range) else {
            // What is certain and lies in no statement is for the type checker alone.
            if !site.is_certain {
                self.needs
                    .doubt(USERS_GATE, format!("{} may use `{name}`, and no test can show that", place()));
            }
            return;
        };
        self.needs.require(Side::After, map, index, site.range, Cause::Use(name.to_owned(), site.misfit));
        let is_for_tests = self.is_for_tests(map, site.range);
        if is_for_tests && (site.role != Role::Forwarded || serves_tests(&site.path)) {
            return;
        }
        let all = contracts::declarations(&self.change.after, &site.path).into_iter();
        if is_for_tests {
            let function = map.definition_around(site.range).map(|it| it.name_range);
            let is_stored_in =
                |it: &Declaration| it.kind == Kind::Value && map.statement_at(it.name_range) == Some(index);
            let holders = all.filter(|it| is_stored_in(it) || Some(it.name_range) == function);
            self.pending.extend(holders.max_by_key(|it| it.name_range.start()).map(|it| (it, Demand::All)));
            return;
        }
        // Loading a module does not test it: what is made of the use there has changed in its turn.
        match all
            .filter(|it| it.range.contains_range(site.range) && !it.is_local)
            .min_by_key(|it| it.range.len())
        {
            Some(owner) if site.role == Role::Annotation && !owner.is_reflected => {}
            Some(owner) => self.pending.push((owner, Demand::All)),
            None => self.needs.doubt(
                USERS_GATE,
                format!("{} uses `{name}` as its module loads, and no test shows to what effect", place()),
            ),
        }
    }

    /// Whether to run the code at `range` is to test it.
    fn is_for_tests(&self, map: &CoverageMap, range: TextRange) -> bool {
        serves_tests(&map.source.path) || !map.statement_at(range).is_some_and(|it| map.runs_on_load(it))
    }

    /// Of the function that is declared at `range`.
    fn require_call(&mut self, map: &CoverageMap, range: TextRange, name: &str) {
        let ends = map.statements.iter().enumerate().filter_map(|(index, it)| match it.nature {
            Nature::Parameters(end) if it.range.end() >= range.start() => Some((index, it.range, end)),
            _ => None,
        });
        let ends: Vec<_> = ends.collect();
        // A decorator's arguments may hold functions too.
        let own = ends
            .iter()
            .filter(|it| it.1.start() <= range.end())
            .max_by_key(|it| (it.2, std::cmp::Reverse(it.0)));
        if let Some(&(index, range, _)) = own.or(ends.first()) {
            self.needs.require(Side::After, map, index, range, Cause::Use(name.to_owned(), None));
        }
    }

    /// `None`, and a doubt, if it cannot be searched for.
    fn find(&mut self, side: Side, declaration: &Declaration) -> Result<Option<Uses>, Refusal> {
        let (programs, name) = (self.change.programs(side), declaration.own_name());
        if self.done.len() > MOST_SEARCHES.get() {
            self.needs.doubt(
                USERS_GATE,
                "the change alters too many declarations for all their users to be found".to_owned(),
            );
            return Ok(None);
        }
        let language = programs.snapshot().kind_of(&declaration.path).unwrap_or(FileKind::Python);
        let found = match language {
            FileKind::Python => python::uses(&programs.python, declaration),
            _ => typescript::uses(&programs.typescript, declaration),
        };
        programs.snapshot().check_cancelled()?;
        let found = found.inspect_err(|refusal| {
            self.needs
                .doubt(USERS_GATE, format!("the users of `{}` cannot be found: {refusal}", declaration.name));
        });
        Ok(found.ok().map(|mut uses| {
            uses.unseen.extend(programs.snapshot().unseen(language, &[name]));
            uses
        }))
    }

    fn unseen(&mut self, place: &Place, reason: &str) {
        self.needs.doubt(USERS_GATE, format!("no test can show what {} means: {reason}", place.in_file()));
    }

    /// `None` if its statement is edited or gone.
    fn place_after(&self, site: &Use) -> Option<(FilePath, TextRange)> {
        let Some(file) = self.change.file_at(Side::Before, &site.path) else {
            return Some((site.path.clone(), site.range));
        };
        let index = file.old.statement_at(site.range)?;
        let (was, now) =
            (file.old.statements[index].range, file.new.statements[file.matching.successors[index]?].range);
        let word = &file.old.source[site.range];
        let rank = word_ranges(&file.old.source[was], word).position(|it| it + was.start() == site.range);
        let range = rank.and_then(|it| word_ranges(&file.new.source[now], word).nth(it));
        Some((file.new.source.path.clone(), range.map_or(now, |it| it + now.start())))
    }
}

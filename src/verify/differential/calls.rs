//! The same calls of a function for both sides of a change, each in that side's names and order.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::examples::{Constants, Kind, combinations};
use super::{Form, Function, Parameter, Passing, python, typescript};
use crate::plan::Action;
use crate::text::mentions;
use crate::verify::change::{Change, Side};
use crate::verify::renames::words;
use crate::verify::review::Symbol;

const MOST_INPUTS: usize = 320;
/// With fewer, a result that is left to chance might repeat.
const FEWEST_INPUTS: usize = 8;
const MOST_TEST_CALLS: usize = 40;

#[derive(Serialize)]
pub(super) struct Calls {
    /// The file of each name that the inputs mention.
    pub(super) names: BTreeMap<String, String>,
    pub(super) inputs: Vec<Input>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Input {
    /// Code for the receiver and the arguments, in the order that they have before the change.
    values: Vec<String>,
    /// It refers to them as `v[0]`, `v[1]` and so on.
    call: String,
}

/// A literal argument in a test: its keyword, if it has one, and its code.
pub(super) type Literal = (Option<String>, String);

/// A value for the receiver, if there is one, and for each old parameter that is not left out. Each is code for both sides.
type Row = Vec<Option<[String; 2]>>;

/// Where a parameter gets its argument.
enum Origin {
    /// From this column of a row.
    Column(usize),
    Fixed(String),
    Default,
}

/// The error says why there are none.
pub(super) fn for_both(change: &Change<'_>, old: Symbol<'_>, new: Symbol<'_>) -> Result<[Calls; 2], String> {
    let in_python = old.source.path.is_python();
    let read = |side, it: Symbol<'_>| match in_python {
        true => python::function(&change.programs(side).python, &it.source.path, it.definition),
        false => typescript::function(&change.programs(side).typescript, &it.source.path, it.definition),
    };
    let (before, after) = (read(Side::Before, old)?, read(Side::After, new)?);
    if before.receiver.is_some() != after.receiver.is_some() {
        return Err("it is no longer called in the same way".to_owned());
    }
    let first = usize::from(before.receiver.is_some());
    let origins = [
        (first..first + before.parameters.len()).map(Origin::Column).collect(),
        origins(change, &before, &after, first)?,
    ];

    let name = words(&old.definition.name)
        .filter(|it| !matches!(*it, "__init__" | "constructor"))
        .last()
        .unwrap_or_default();
    let mut tested = if in_python {
        python::calls_in_tests(&change.before.python, name)
    } else {
        typescript::calls_in_tests(&change.before.typescript, name)
    };
    // Such a literal may have to be spelled otherwise afterwards.
    tested
        .retain(|call| call.iter().all(|it| change.renames.names.keys().all(|name| !mentions(&it.1, name))));
    let tested: Vec<_> =
        tested.iter().filter_map(|it| by_parameter(it, &before.parameters)).take(MOST_TEST_CALLS).collect();

    let columns = columns(change, [&before, &after], &origins[1], &tested)?;
    let picked = |picks: Vec<usize>| {
        picks.iter().zip(&columns).map(|(&pick, column)| column[pick].clone()).collect::<Row>()
    };
    let from_test = |(index, call): (usize, &Vec<Option<String>>)| {
        let receiver = columns[..first].iter().map(|it| it[index % it.len()].clone());
        receiver.chain(call.iter().map(|it| it.clone().map(|it| [it.clone(), it]))).collect::<Row>()
    };
    let made =
        combinations(&columns.iter().map(Vec::len).collect::<Vec<_>>(), MOST_INPUTS).into_iter().map(picked);
    let rows: Vec<_> = tested.iter().enumerate().map(from_test).chain(made).collect();
    let inputs = rows.iter().filter_map(|row| {
        Some([
            input(&before, &origins[0], row, 0, in_python)?,
            input(&after, &origins[1], row, 1, in_python)?,
        ])
    });
    let inputs: Vec<_> = inputs.collect();

    let names = [before.names, after.names];
    Ok([0, 1].map(|side| {
        let inputs: Vec<_> =
            inputs.iter().cycle().take(inputs.len().max(FEWEST_INPUTS)).map(|it| it[side].clone()).collect();
        let is_used = |name: &str| {
            inputs.iter().any(|it| {
                it.values.iter().chain([&it.call]).any(|code| mentions(code, name) || code.contains('$'))
            })
        };
        let names = names[side]
            .iter()
            .filter(|it| is_used(it.0))
            .map(|(name, path)| (name.clone(), path.to_string()));
        Calls { names: names.collect(), inputs }
    }))
}

impl Calls {
    /// Drops the inputs that have no outcome.
    pub(super) fn keep(&mut self, outcomes: &[Option<String>]) {
        let mut outcomes = outcomes.iter();
        self.inputs.retain(|_| outcomes.next().is_some_and(Option::is_some));
    }

    pub(super) fn distinct(&self) -> usize {
        self.inputs.iter().collect::<BTreeSet<_>>().len()
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = self.call.split("v[");
        formatter.write_str(pieces.next().unwrap_or_default())?;
        pieces.try_for_each(|piece| {
            match piece
                .split_once(']')
                .and_then(|(index, rest)| Some((self.values.get(index.parse::<usize>().ok()?)?, rest)))
            {
                Some((value, rest)) => write!(formatter, "{value}{rest}"),
                None => write!(formatter, "v[{piece}"),
            }
        })
    }
}

/// For each new parameter: the old one of its name, or what the plan passes, or the old one in its place.
fn origins(
    change: &Change<'_>,
    before: &Function,
    after: &Function,
    first: usize,
) -> Result<Vec<Origin>, String> {
    let steps = || change.plan.into_iter().flat_map(|it| &it.instructions);
    let given = steps().filter_map(|it| {
        if let Action::ChangeSignature(it) = &it.action { Some(&it.parameters) } else { None }
    });
    let given: Vec<_> = given.flatten().collect();
    let place = |name: &str, among: &[Parameter]| {
        let is_alike =
            |it: &Parameter| change.renames.applied_to(&it.name) == change.renames.applied_to(name);
        among.iter().position(|it| it.name == name).or_else(|| among.iter().position(is_alike))
    };
    let origin = |(index, new): (usize, &Parameter)| {
        let mut values = given
            .iter()
            .filter(|it| change.renames.applied_to(&it.name) == change.renames.applied_to(&new.name))
            .filter_map(|it| it.value.clone());
        let is_replaced =
            before.parameters.get(index).is_some_and(|old| place(&old.name, &after.parameters).is_none());
        match (place(&new.name, &before.parameters), values.next()) {
            (Some(old), _) => Ok(Origin::Column(first + old)),
            (_, Some(value)) => Ok(Origin::Fixed(value)),
            _ if is_replaced && given.is_empty() => Ok(Origin::Column(first + index)),
            _ if new.is_optional => Ok(Origin::Default),
            _ => Err(format!("it has a new parameter `{}`, and nothing says what to pass", new.name)),
        }
    };
    after.parameters.iter().enumerate().map(origin).collect()
}

/// The values to pick from, for the receiver and for each old parameter.
fn columns(
    change: &Change<'_>,
    [before, after]: [&Function; 2],
    origins: &[Origin],
    tested: &[Vec<Option<String>>],
) -> Result<Vec<Row>, String> {
    let constants = Constants {
        numbers: [&before.constants.numbers[..], &after.constants.numbers].concat(),
        texts: [&before.constants.texts[..], &after.constants.texts].concat(),
    };
    let examples = |old: &Kind, new: &Kind| -> Row {
        let is_alike =
            change.renames.applied_to(&format!("{old:?}")) == change.renames.applied_to(&format!("{new:?}"));
        if !is_alike && before.names.keys().any(|it| old.mentions(it)) {
            return Vec::new();
        }
        let new = if is_alike { new } else { old };
        old.examples(&constants)
            .into_iter()
            .zip(new.examples(&constants))
            .map(|(old, new)| Some([old, new]))
            .collect()
    };
    let mut columns: Vec<Row> =
        before.receiver.iter().zip(&after.receiver).map(|(old, new)| examples(old, new)).collect();
    if columns.iter().any(Vec::is_empty) {
        return Err("no object of its class could be made".to_owned());
    }
    for (index, old) in before.parameters.iter().enumerate() {
        let successor =
            origins.iter().position(|it| matches!(it, Origin::Column(column) if *column == columns.len()));
        let seen: BTreeSet<_> = tested.iter().filter_map(|it| it[index].as_ref()).take(8).collect();
        let mut column: Row = old.is_optional.then_some(None).into_iter().collect();
        column.extend(examples(&old.kind, successor.map_or(&old.kind, |it| &after.parameters[it].kind)));
        column.extend(seen.into_iter().map(|it| Some([it.clone(), it.clone()])));
        if column.is_empty() {
            return Err(format!("no value could be made for `{}`", old.name));
        }
        columns.push(column);
    }
    Ok(columns)
}

/// `None` if the call does not fit.
fn by_parameter(call: &[Literal], parameters: &[Parameter]) -> Option<Vec<Option<String>>> {
    let mut values = vec![None; parameters.len()];
    for (index, (keyword, code)) in call.iter().enumerate() {
        let place =
            keyword.as_ref().map_or(Some(index), |name| parameters.iter().position(|it| it.name == *name))?;
        parameters.get(place).filter(|it| it.passing != Passing::Spread)?;
        values[place] = Some(code.clone());
    }
    values.iter().zip(parameters).all(|(value, it)| value.is_some() || it.is_optional).then_some(values)
}

/// `None` if the arguments that are there cannot be passed without those that are not.
fn input(function: &Function, origins: &[Origin], row: &Row, side: usize, in_python: bool) -> Option<Input> {
    let reference = |column: usize| {
        row[column].as_ref().map(|_| format!("v[{}]", row[..column].iter().flatten().count()))
    };
    let (mut arguments, mut gaps) = (Vec::new(), 0);
    for (parameter, origin) in function.parameters.iter().zip(origins) {
        let code = match origin {
            Origin::Column(column) => reference(*column),
            Origin::Fixed(code) => Some(code.clone()),
            Origin::Default => None,
        };
        let Some(code) = code else {
            parameter.is_optional.then_some(())?;
            gaps += 1;
            continue;
        };
        if !in_python {
            arguments.extend(std::iter::repeat_n("undefined".to_owned(), std::mem::take(&mut gaps)));
        }
        arguments.push(match parameter.passing {
            Passing::ByPosition | Passing::EitherWay if gaps == 0 => code,
            Passing::Spread if gaps == 0 => format!("{}{code}", if in_python { "*" } else { "..." }),
            Passing::ByName | Passing::EitherWay => format!("{}={code}", parameter.name),
            Passing::ByPosition | Passing::Spread => return None,
        });
    }
    let receiver = if function.receiver.is_some() { "v[0]" } else { "" };
    let call = match &function.form {
        Form::Call(callee) => format!("{receiver}{callee}({})", arguments.join(", ")),
        Form::Read(member) => format!("{receiver}{member}"),
    };
    Some(Input { values: row.iter().flatten().map(|it| it[side].clone()).collect(), call })
}

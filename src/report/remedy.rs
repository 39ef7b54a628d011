//! The ways forward that each front end has its own words for.
//!
//! A refusal's message has them in the terms of a plan and of the command line, and [`Refusal::message_for`] in others.

use std::fmt;

use super::{Code, Refusal};

/// A front end whose users write no plan.
#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Editor,
    Console,
    /// A short command, whose flags stand for the fields of its one step.
    Terminal,
}

/// It displays in the terms of a plan.
pub(crate) struct Remedy {
    plan: &'static str,
    editor: &'static str,
    console: &'static str,
}

/// Where the console's words are left out, they are the editor's.
macro_rules! remedies {
    ($($name:ident: $plan:literal, $editor:literal $(, $console:literal)?;)*) => {
        impl Remedy {
            $(pub(crate) const $name: Self = Self { plan: $plan, editor: $editor, console: [$($console,)? $editor][0] };)*
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

remedies! {
    DECIDE_SITES:
        "decide with `include_sites` and `exclude_sites`, or pass `--uncertain include` or `--uncertain skip`",
        "this editor cannot ask about that first, so add type annotations, or use resect's command line",
        "choose Edit or Leave for each";
    REMOVE_INSTEAD:
        "use `remove_dead_code` to remove it",
        "remove it instead, from the menu at its definition",
        "say “remove” and its name instead";
    NAME_A_DEFINITION:
        "name the file that defines it, and give a definition of any kind as `symbol_name`",
        "remove it from the file that defines it";
    BY_MOVING_THE_FILE: "with `move_file`", "in the editor's list of files", "by saying “move PATH to PATH”";
    BY_SPLITTING_THE_CLASS:
        "with `split_class`",
        "with “Split class”",
        "by saying “split CLASS into NEW with METHOD”";
    PICK_ONE:
        "qualify it, or give `line` and `column`",
        "put the cursor on the one that you mean",
        "qualify it, as in `Cart.total`";
    GIVE_AN_ALIAS: "give the import an `alias`", "write the import yourself, under another name";
    KEEP_THE_PARAMETER: "to keep it, give it no `value`", "to keep it, write its name alone";
    GIVE_A_VALUE:
        "give a new parameter a `value` or a `default`",
        "write a new parameter as `name = default`, or as `name <- value` to pass that at each call";
    GIVE_A_TYPE: "give it a `type`", "write it as `name: type`";
    REPLACE_DUPLICATES: "`duplicates` replaces it too", "it stays as it is";
    SELECT_CODE:
        "select the code first; on the command line, with `--files FILE:LINE-LINE`",
        "select the code first",
        "that needs a selection, so paste a plan with the lines, or use an editor";
    POINT_AT_A_SYMBOL:
        "name the symbol, or point at it with `--files FILE:LINE`",
        "put the cursor on a name, or name the symbol in the sentence",
        "name the symbol in the sentence";
    NAME_THE_MODEL:
        "name the model with `--model` or RESECT_MODEL",
        "name the model in resect's setting `model`",
        "name the model when you start the console, with `--model`";
    CHOOSE_THE_ROOT:
        "or choose another root with `--path`",
        "or open a folder that holds both",
        "or choose a repository that holds both";
}

/// The remedies that name a field or an action, in the terms of a short command.
const AS_FLAGS: [(Remedy, &str); 11] = [
    (
        Remedy::DECIDE_SITES,
        "go through them with `--uncertain ask`, let the tests answer with `--uncertain trace`, or decide with \
         `--include-site` and `--exclude-site`, which take a site, `group:ID` or a glob",
    ),
    (Remedy::REMOVE_INSTEAD, "use `resect remove-dead-code` to remove it"),
    (Remedy::NAME_A_DEFINITION, "name the file that defines it, and leave `--class` out"),
    (Remedy::BY_MOVING_THE_FILE, "with `resect move-file`"),
    (Remedy::BY_SPLITTING_THE_CLASS, "with `resect split-class`"),
    (Remedy::PICK_ONE, "qualify it, or point at it as FILE:LINE:COLUMN"),
    (Remedy::GIVE_AN_ALIAS, "give the import an `--alias`"),
    (Remedy::KEEP_THE_PARAMETER, "to keep it, write its name alone"),
    (Remedy::GIVE_A_VALUE, "write a new parameter as NAME=DEFAULT, or add `--value NAME=VALUE`"),
    (Remedy::GIVE_A_TYPE, "write it as NAME:TYPE"),
    (Remedy::REPLACE_DUPLICATES, "`--duplicates` replaces it too"),
];

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.plan)
    }
}

impl Refusal {
    pub(crate) fn message_for(&self, audience: Audience) -> String {
        let message = Remedy::ALL.iter().fold(self.message.clone(), |message, remedy| match audience {
            Audience::Editor => message.replace(remedy.plan, remedy.editor),
            Audience::Console => message.replace(remedy.plan, remedy.console),
            Audience::Terminal => match AS_FLAGS.iter().find(|(known, _)| known.plan == remedy.plan) {
                Some((_, flags)) => message.replace(remedy.plan, flags),
                None => message,
            },
        });
        match self.code {
            Code::InvalidPlan => without_field_name(&message).unwrap_or(message),
            _ => message,
        }
    }
}

/// "`new_name` must be" becomes "the new name must be".
fn without_field_name(message: &str) -> Option<String> {
    let (head, rule) = message.split_once("` must ")?;
    let (lead, field) = head.rsplit_once('`')?;
    Some(format!("{lead}the {} must {rule}", field.replace('_', " ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_remedy_is_taken_for_another() {
        for remedy in Remedy::ALL {
            let refusal = Refusal::new(Code::NotApplicable, format!("no; {remedy}"));
            assert_eq!(refusal.message_for(Audience::Editor), format!("no; {}", remedy.editor));
            assert_eq!(refusal.message_for(Audience::Console), format!("no; {}", remedy.console));
        }
    }
}

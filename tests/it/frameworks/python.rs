//! Python's frameworks. Each application has a probe, which prints all that the outside sees of it.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::Application;
use crate::support::{Project, files_below, repository, tool};

/// An application, and the command that probes it.
fn application(name: &str) -> (Application, String) {
    let folder = repository("fixtures/python-applications").join(name);
    let project = Project::new(files_below(&folder.join("project")));
    symlink(tool("libraries"), project.root().join(".venv")).unwrap();
    std::fs::copy(folder.join("probe.py"), project.root().join("../probe.py")).unwrap();
    (Application(project), "libraries/bin/python -B ../probe.py".to_owned())
}

#[track_caller]
fn looks_the_same_after(name: &str, seen: &str, commands: &[&str]) -> Application {
    let (application, probe) = application(name);
    let before = application.runs(&probe);
    assert!(before.contains(seen), "{before}");
    for command in commands {
        assert_eq!(application.does(command)["outside"], json!([]), "{command}");
    }
    assert_eq!(application.runs(&probe), before);
    application
}

#[test]
fn django_keeps_its_tables_pages_and_commands() {
    let application = looks_the_same_after(
        "django",
        "12 kg on 1, 1 inside",
        &[
            "rename shop/models.py Crate.caption headline",
            "rename shop/models.py Crate.weight mass",
            "rename shop/models.py Crate.state phase",
            "rename shop/models.py Crate.shelf rack",
            "rename shop/models.py Shelf.label title",
            "rename shop/models.py CrateQuerySet.heavy massive",
            "rename shop/models.py Shelf Ledge",
            "rename shop/views.py shelf_page ledge_page",
            "rename shop/views.py ledge_page.number key",
            "rename shop/templatetags/units.py pounds in_pounds",
            "rename shop/receivers.py shout raise_voice",
            "rename shop/api.py BottleViewSet.volume capacity",
            "move-symbol shop/views.py CrateDetail shop/details.py",
            "move-file shop/receivers.py shop/signals.py",
        ],
    );
    application.has("shop/models.py", "db_column=\"weight\"");
    application.has("shop/management/commands/weigh.py", "mass__gte");
    application
        .stops("move-file shop/management/commands/weigh.py shop/management/commands/tally.py", "command");
}

#[test]
fn a_column_that_is_meant_to_change_gets_a_migration() {
    let (application, probe) = application("django");
    let before = application.runs(&probe);
    let report = application.does("rename shop/models.py Shelf.label title --outside change");
    assert_eq!(report["outside"], json!([{"kind": "column", "old": "label", "new": "title"}]));
    assert_eq!(application.runs(&probe), before.replace("'label'", "'title'"));
}

#[test]
fn fastapi_keeps_its_keys_tables_variables_and_tasks() {
    looks_the_same_after(
        "fastapi",
        "ELY by Ann",
        &[
            "rename post/web.py listing.least minimum",
            "rename post/web.py paging.skip offset",
            "rename post/web.py send.x_clerk sender",
            "rename post/web.py one.number key",
            "rename post/web.py listing all_parcels",
            "rename post/schemas.py Order.town city",
            "rename post/tables.py Parcel.describe summary",
            "rename post/tables.py Parcel.town place",
            "rename post/tables.py Sack.contents parcels",
            "rename post/tables.py Parcel Packet",
            "rename post/tables.py Visit Call",
            "rename post/config.py Settings.rate price",
            "rename post/jobs.py announce proclaim",
            "move-file post/jobs.py post/tasks.py",
            "move-file post/web.py post/api.py",
        ],
    );
}

#[test]
fn flask_keeps_its_pages_forms_tables_and_commands() {
    looks_the_same_after(
        "flask",
        "sticky_note",
        &[
            "rename notes.py show display",
            "rename notes.py display.number key",
            "rename notes.py StickyNote.preview teaser",
            "rename notes.py StickyNote.wording body",
            "rename notes.py StickyNote Memo",
            "rename notes.py NoteForm.heading title",
            "rename app.py loudly shouted",
            "rename app.py count_notes.at_most limit",
            "rename app.py count_notes tally",
        ],
    );
}

#[test]
fn command_lines_keep_their_commands_and_options() {
    looks_the_same_after(
        "commands",
        "AnnAnn",
        &[
            "rename with_click.py say_hello.how_often times",
            "rename with_click.py say_hello greet",
            "rename with_typer.py add_up.start_at offset",
            "rename with_typer.py add_up total",
            "rename with_typer.py Tally._count _sum",
            "rename with_argparse.py report.least_grams minimum",
            "rename with_argparse.py report.floor bound",
        ],
    );
}

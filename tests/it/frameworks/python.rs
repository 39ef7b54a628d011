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
            "rename shop/views.py ledge_page.offset step",
            "rename shop/management/commands/weigh.py Command.add_arguments.parser options",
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
            "rename post/schemas.py Signup.nickname handle",
            "change-signature post/web.py sign_up sack session signup",
            "rename post/tables.py Visit.remarks notes",
            "rename post/tables.py Parcel.describe summary",
            "rename post/tables.py Parcel.town place",
            "rename post/tables.py Sack.contents parcels",
            "rename post/tables.py Parcel Packet",
            "rename post/tables.py Visit Call",
            "rename post/config.py Settings.rate price",
            "rename post/jobs.py announce proclaim",
            "move-file post/jobs.py post/tasks.py",
            "move-file post/web.py post/api.py",
            "move-symbol post/api.py one post/single.py",
        ],
    );
}

/// Each row is a file that is added, a command, and what then stops it. Without a reason, it is done.
#[track_caller]
fn with_each_file(name: &str, path: &str, header: &str, rows: &[(&str, &str, Option<&str>)]) {
    let (application, _) = application(name);
    for (code, command, reason) in rows {
        application.0.write(path, format!("{header}\n\n{code}\n"));
        match reason {
            Some(reason) => application.stops(command, reason),
            None => drop(application.0.call(command).ended(0, "")),
        }
    }
}

#[test]
fn fastapi_asks_where_a_pin_does_not_reach() {
    let header = "from pydantic import BaseModel, Field\nfrom sqlalchemy import insert, select\n\
        from post.schemas import Receipt\nfrom post.tables import Parcel\nfrom post.web import app";
    let (cents, town) =
        ("rename post/schemas.py Receipt.cents due", "rename post/tables.py Parcel.town place");
    with_each_file(
        "fastapi",
        "post/more.py",
        header,
        &[
            (
                "def patch(old: Receipt, new: Receipt): return old.model_copy(update=new.model_dump())",
                cents,
                Some("computed here"),
            ),
            (
                "@app.get('/a', response_model_exclude={'cents'})\ndef a() -> Receipt: ...",
                cents,
                Some("by this string"),
            ),
            ("@app.get('/a', tags=['cents'])\ndef a() -> Receipt: ...", cents, None),
            (
                "@app.get('/a', response_model_by_alias=False)\ndef a() -> Receipt: ...",
                cents,
                Some("key that this writes"),
            ),
            (
                "class Till(BaseModel):\n    last: Receipt = Field(discriminator='cents')",
                cents,
                Some("by this string"),
            ),
            ("def keys(): return list(Receipt.model_fields)", cents, Some("makes data")),
            ("def pairs(one: Receipt): return [pair for pair in one]", cents, Some("makes data")),
            (
                "def fill(session): session.execute(insert(Parcel), [{'town': 'Ely'}])",
                town,
                Some("may name the field"),
            ),
            ("def fill(session, row): session.query(Parcel).update(row)", town, Some("computed here")),
            (
                "def rows(session): return session.execute(select(Parcel.town)).mappings()",
                town,
                Some("key of these rows"),
            ),
            (
                "from post.web import Database, Depends, paging\n@app.get('/a')\ndef a(*, session: Database, start=Depends(paging)): ...",
                "change-signature post/more.py a * start session",
                Some("its parameters"),
            ),
        ],
    );
}

#[test]
fn an_extracted_function_takes_no_marker_along() {
    let (application, _) = application("fastapi");
    application.does("extract-function post/web.py 29 add_parcel");
    application.has("post/web.py", "x_clerk: str");
}

#[test]
fn django_asks_where_a_field_is_read_without_its_model() {
    let header = "from django.contrib.auth.decorators import user_passes_test\nfrom django.db.models import F\n\
        from django.urls import path\nfrom django.utils import timezone\nfrom rest_framework import serializers\n\
        from shop.models import Bottle, Crate";
    let weight = "rename shop/models.py Crate.weight mass";
    let plain = "class Load(serializers.Serializer):\n    weight = serializers.IntegerField()\ndef load(it): return Load";
    let view = "def may(user): ...\n@user_passes_test(may)\ndef page(request, a, b): return request.state\n\
        urls = [path('<a>/<b>/', page)]";
    with_each_file(
        "django",
        "shop/more.py",
        header,
        &[
            (&format!("{plain}(it).data"), weight, Some("may read this field")),
            (&format!("{plain}(data=it).is_valid()"), weight, None),
            (
                "class Deep(serializers.ModelSerializer):\n    class Meta:\n        model = Bottle\n        fields = ['crate']\n        depth = 1",
                weight,
                Some("JSON key"),
            ),
            (
                "def page(request): return Crate.objects.order_by(request.GET.get('sort'))",
                weight,
                Some("computed here"),
            ),
            (
                "def page():\n    key = F('state').desc()\n    return Crate.objects.order_by(key)",
                weight,
                None,
            ),
            (
                "class Checked(Crate):\n    def clean(self):\n        from django.core.exceptions import ValidationError\n        raise ValidationError({'weight': 'no'})",
                weight,
                Some("by this string"),
            ),
            (&format!("{view}\nclass Job:\n    state = 1"), "rename shop/models.py Crate.state phase", None),
            (
                "from django.db.models import Manager\nclass Due(Manager):\n    def by(self, day): ...",
                "rename shop/more.py Due.by.day date",
                None,
            ),
            (view, "rename shop/more.py may is_allowed", None),
            (view, "change-signature shop/more.py page request b a", None),
            (view, "change-signature shop/more.py page a request b", Some("this decorator")),
            (
                "def pair(job):\n    now = timezone.now()\n    return job.due, now",
                "inline-variable shop/more.py pair.now",
                None,
            ),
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

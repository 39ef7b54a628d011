//! Express, axios, zod, pinia, React Router and Prisma.

use super::{Application, TSC};

const MAIN: &str = "node/node_modules/.bin/tsx main.ts";

#[test]
fn stores_handlers_and_both_ends_of_the_wire_follow() {
    let application = Application::new("clients");
    let before = application.runs(MAIN);
    assert_eq!(before, "8 8 4 10\nloaded\n[ 4, 'Elm', 'failed: ZodError' ]\n");
    for command in [
        "rename stores.ts count items --line 4",
        "rename stores.ts double twice",
        "rename stores.ts bump add",
        "move-symbol report.ts loader loading.ts",
        "rename server.ts Parcel.grams mass --outside change --uncertain include",
        "rename server.ts Paging.limit most --outside change --uncertain include",
        "rename server.ts street road --outside change --uncertain include",
        "change-signature server.ts onFailure error response --uncertain include",
    ] {
        application.does(command);
    }
    assert_eq!(application.runs(MAIN), before);
}

#[test]
fn the_keys_on_the_wire_are_asked_about() {
    let application = Application::new("clients");
    application.0.edit("stores.ts", "count: 10 })", "count: 10 }), persist: true");
    for (command, text) in [
        ("rename server.ts Parcel.grams mass", "the JSON key `grams` would become `mass`"),
        ("rename server.ts Parcel.grams mass --outside change", "may be the same at the other end"),
        ("rename server.ts Paging.limit most", "the query key `limit` would become `most`"),
        ("rename server.ts street road", "the schema key `street` would become `road`"),
        ("rename api.ts Weighed.grams mass", "the JSON key `grams`"),
        ("rename api.ts Options.limit most", "the JSON key `limit`"),
        ("rename stores.ts count times --line 14", "the stored key `count`"),
        ("rename report.ts loader load", "React Router looks up an export called `loader`"),
    ] {
        application.stops(command, text);
    }
}

#[test]
fn the_names_of_a_generated_client_are_those_of_its_schema() {
    let application = Application::new("prisma");
    application.runs("applications/node_modules/.bin/prisma generate");
    application.stops("rename members.ts Signup.nick handle", "a field of the schema");
    application.stops("rename members.ts nick handle --line 12", "Prisma generates `nick` from its schema");
    application.stops("rename generated/client.ts Member Person", "keep the column or the table with `@map`");
    application.does("rename members.ts Signup Joining");
    application.runs(&format!("{TSC} --noEmit --strict --skipLibCheck --module preserve members.ts"));
}

#[test]
fn helpers_for_class_names_find_no_file_but_show_keys() {
    let application = Application::new("clients");
    application.0.write(
        "badge.ts",
        "import { cva, type VariantProps } from \"class-variance-authority\";\n\
         import { clsx } from \"clsx\";\n\
         const looks = cva(\"badge\", { variants: { tone: { calm: \"grey\" } } });\n\
         type Props = VariantProps<typeof looks> & { round: boolean };\n\
         export function badge({ round, tone }: Props) {\n  \
           const states = { pill: round };\n  \
           return clsx(looks({ tone }), states);\n\
         }\n",
    );
    application.does("rename badge.ts round curved --line 4");
    application.has("badge.ts", "{ curved: boolean }");
    application.stops("rename badge.ts pill capsule --line 6", "uncertain_sites");
}

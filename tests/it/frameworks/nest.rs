//! NestJS with TypeORM, class-validator, its settings and its OpenAPI document.

use serde_json::json;

use super::{Application, TSC};

/// The answers to some requests, the schema, the rows and the OpenAPI document.
fn surface(application: &Application) -> String {
    let built = application.0.root().join("../built");
    let _ = std::fs::remove_dir_all(&built);
    application.runs(TSC);
    std::os::unix::fs::symlink(application.0.root().join("node_modules"), built.join("node_modules"))
        .unwrap();
    application.runs("node ../built/main.js")
}

#[test]
fn the_schema_the_routes_and_the_document_outlast_many_steps() {
    let application = Application::new("nest");
    let before = surface(&application);
    assert!(before.contains("Sums / Ada / top") && before.contains("\"writerId\" integer"), "{before}");
    for command in [
        "rename src/library/author.entity.ts Author.penName alias",
        "rename src/library/author.entity.ts Author.id key",
        "rename src/library/author.entity.ts Author.home address",
        "rename src/library/author.entity.ts Author.books works",
        "rename src/library/author.entity.ts Address.town city",
        "rename src/library/author.entity.ts Author Person",
        "rename src/library/book.entity.ts Book.heading title",
        "rename src/library/book.entity.ts Book.pages extent",
        "rename src/library/book.entity.ts Book.writer owner",
        "rename src/library/book.entity.ts Book.editors helpers",
        "rename src/library/book.entity.ts BookCopy.id code",
        "rename src/library/book.entity.ts BookCopy Item",
        "move-symbol src/library/book.entity.ts Item src/library/item.ts",
        "rename src/library/book.dto.ts NewBook Draft",
        "rename src/library/books.service.ts BooksService Catalogue",
        "rename src/library/books.controller.ts list lookUp",
        "rename src/library/books.controller.ts StaffGuard Doorman",
        "change-signature src/library/books.controller.ts create extra book",
        "change-signature src/library/books.service.ts Catalogue config books authors shelves",
        "rename src/settings.ts display.separator joint",
        "rename src/settings.ts greeting welcome",
        "move-file src/library/shelves.service.ts src/shelves.ts",
    ] {
        assert_eq!(application.does(command)["outside"], json!([]), "{command}");
    }
    // The decorator that pins an operation's id also gives it an empty summary.
    assert_eq!(surface(&application).replace(r#""summary":"","#, ""), before);
}

#[test]
fn a_naming_strategy_spells_the_pins() {
    let application = Application::new("nest");
    application.0.edit(
        "src/main.ts",
        "type: 'sqljs',",
        "type: 'sqljs', namingStrategy: new SnakeNamingStrategy(),",
    );
    application.0.edit(
        "src/main.ts",
        "import settings",
        "import { SnakeNamingStrategy } from 'typeorm-naming-strategies';\nimport settings",
    );
    let before = surface(&application);
    application.does("rename src/library/author.entity.ts Author.penName alias");
    application.does("rename src/library/book.entity.ts Book.writer owner");
    assert_eq!(surface(&application), before);
    application.0.edit(
        "src/main.ts",
        "new SnakeNamingStrategy()",
        "Object.create(new SnakeNamingStrategy())",
    );
    application.stops(
        "rename src/library/book.entity.ts Book.heading title",
        "the column that is made of `heading` may change",
    );
}

#[test]
fn what_cannot_be_pinned_is_asked_in_the_words_of_the_framework() {
    let application = Application::new("nest");
    application.0.write("nest-cli.json", r#"{"compilerOptions": {"plugins": ["@nestjs/swagger"]}}"#);
    for (command, text) in [
        ("rename src/library/book.dto.ts NewBook.length size", "the body key `length` would become `size`"),
        ("rename src/library/book.dto.ts BookView.label text", "the JSON key `label` would become `text`"),
        ("rename src/library/book.dto.ts Search.prefix start", "the query key `prefix` would become `start`"),
        ("rename src/library/book.entity.ts Size.heightMm height", "the stored key `heightMm`"),
        ("rename src/library/books.controller.ts BooksController Books", "the prefix of the operation ids"),
        ("rename src/library/books.service.ts onModuleInit start", "a framework may call it by its name"),
        (
            "rename src/library/shelves.service.ts place onModuleDestroy",
            "may call a member named `onModuleDestroy`",
        ),
        ("remove-dead-code src/library/books.controller.ts list", "is called by the framework"),
        (
            "move-symbol src/library/shelves.service.ts ShelvesService src/library/books.service.ts",
            "import_cycle",
        ),
        ("move-file src/main.ts src/start.ts", "uncertain_sites"),
        ("move-file src/library/book.dto.ts src/library/shapes.ts", "@nestjs/swagger goes by the name"),
    ] {
        application.stops(command, text);
    }
    application.0.write("nest-cli.json", "{}");
    application.stops(
        "move-file src/library/author.entity.ts src/library/author.ts",
        "would not find it in its new place",
    );
}

#[test]
fn outside_names_change_on_request() {
    let application = Application::new("nest");
    let before = surface(&application);
    let report = application
        .does("rename src/library/book.dto.ts Search.prefix opening --outside change --uncertain include");
    assert_eq!(report["outside"], json!([{"kind": "query key", "old": "prefix", "new": "opening"}]));
    let report = application.does("rename src/library/book.entity.ts Book.heading title --outside change");
    assert_eq!(report["outside"], json!([{"kind": "column", "old": "heading", "new": "title"}]));
    assert_eq!(surface(&application), before.replace("heading", "title"));
}

#[test]
fn a_diff_that_changes_an_outside_name_is_not_safe() {
    let application = Application::new("nest");
    application.0.write(
        "package.json",
        application
            .0
            .read("package.json")
            .replace("\"private\": true", r#""scripts": {"test": "node --test idle.test.js"}"#),
    );
    application.0.write("idle.test.js", "require('node:test')('passes', () => {});\n");
    let verdict = application.verdict_on(&[
        ("src/library/author.entity.ts", "town:", "city:"),
        ("src/library/books.controller.ts", "@Get()", "@Get('all')"),
        ("src/library/book.dto.ts", "label:", "text:"),
        ("src/library/books.service.ts", "label:", "text:"),
    ]);
    for text in [
        "the column `town` becomes `city`",
        "the URL `/books` becomes `/books/all`",
        "the JSON key `label` becomes `text`",
    ] {
        assert!(verdict.contains(text), "{text}: {verdict}");
    }
}

//! The frameworks that make routes of files: Next.js, with React and CSS modules, and SvelteKit.

use serde_json::json;

use super::Application;

#[test]
fn next_builds_the_same_pages_after_many_steps() {
    let application = Application::new("next");
    for command in [
        "move-symbol app/layout.tsx Layout parts/frame.tsx",
        "move-symbol app/orders/[id]/route.ts GET parts/order.ts",
        "rename parts/counter.tsx Props.start first",
        "rename parts/counter.tsx round oval --line 17",
        "rename parts/counter.tsx wide broad --line 17",
        "move-file app/orders app/(shop)/orders",
    ] {
        assert_eq!(application.does(command)["outside"], json!([]), "{command}");
    }
    let report = application
        .does("move-file app/(shop)/orders app/(shop)/purchases --outside change --uncertain include");
    assert_eq!(report["outside"][1], json!({"kind": "URL", "old": "/orders", "new": "/purchases"}));
    application.runs("applications/node_modules/.bin/next build --no-lint");
    application.has(".next/app-path-routes-manifest.json", "\"/purchases/[id]\"");
    application.has(".next/server/middleware-manifest.json", "/purchases/:path*");
    application.has(".next/prerender-manifest.json", "\"initialRevalidateSeconds\": 60");
    for text in [
        "aria-label=\"Corner shop\"",
        "href=\"/purchases\"",
        "href=\"/purchases/1\"",
        "counter_oval",
        "counter_broad",
        "2 EUR",
    ] {
        application.has(".next/server/app/index.html", text);
    }
    application.has(
        "parts/counter.module.css",
        "/* .round is the default */\n.oval,\n.oval:hover > :global(.round)",
    );
    application.has("parts/counter.module.css", ".roundish {\n  composes: broad;");
}

#[test]
fn next_keeps_its_files_its_exports_and_its_two_sides() {
    let application = Application::new("next");
    application.0.write("app/(plain)/layout.tsx", "export { default } from \"../layout\";\n");
    for (command, text) in [
        ("move-file app/orders app/purchases", "the URL `/orders` would become `/purchases`"),
        ("move-file app/orders app/(plain)/orders", "applies to this route in only one of its two places"),
        (
            "move-file app/orders/[id] app/orders/[key] --outside change",
            "the code that reads them does not follow",
        ),
        ("move-file app/page.tsx app/home.tsx", "the URL `/` would be gone"),
        ("move-file parts/format.ts pages/format.ts", "the file would become the URL `/format`"),
        ("move-file middleware.ts parts/middleware.ts", "Next.js goes by the name or the place"),
        ("rename app/layout.tsx metadata details", "Next.js looks up an export called `metadata`"),
        ("rename app/orders/page.tsx Filter.status state", "the query key `status`"),
        ("rename app/orders/[id]/route.ts Order.weight mass", "the JSON key `weight`"),
        ("move-symbol app/page.tsx revalidate parts/format.ts", "has to stay there as a literal"),
        ("extract-variable middleware.ts 3:33-3:51 guarded", "has to stay there as a literal"),
        (
            "move-symbol parts/format.ts price app/orders/page.tsx",
            "does not expect app/orders/page.tsx to export `price`",
        ),
        ("move-symbol parts/format.ts price parts/visitor.ts", "would need `next/headers`"),
        ("move-symbol parts/format.ts price parts/use-count.ts", "would need `useState`"),
        ("inline-function parts/actions.ts save", "would no longer hold"),
    ] {
        application.stops(command, text);
    }
}

#[test]
fn a_function_that_calls_a_hook_should_be_named_as_one() {
    let application = Application::new("next");
    let command = "rename parts/use-count.ts useCount counted";
    application
        .0
        .call(command)
        .ended(0, "`counted` calls the hook `useState`, so its name should start with `use`");
    application.0.edit("package.json", "\"next\"", "\"babel-plugin-react-compiler\": \"*\", \"next\"");
    application.stops(command, "React Compiler may skip the call");
}

#[test]
fn sveltekit_renders_the_same_page_after_its_loader_has_moved() {
    let application = Application::new("svelte");
    application.stops("move-file src/routes/news src/routes/today", "the URL `/news` would become `/today`");
    application
        .stops("rename src/routes/news/+page.js load fill", "SvelteKit looks up an export called `load`");
    application.stops("rename src/routes/news/+page.js headline title", "the framework loads this");
    application.does("move-symbol src/routes/news/+page.js load src/lib/news.js");
    application.runs("applications/node_modules/.bin/vite build --configLoader native");
    application.has(".svelte-kit/output/prerendered/pages/news.html", "<h1>Good morning</h1>");
}

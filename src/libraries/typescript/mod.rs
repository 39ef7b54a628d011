//! The models of TypeScript's libraries, and the words that only they use.
//!
//! A resolved name is a specifier, `#`, and the export with any members: `@nestjs/common#Controller`. A default import
//! and a namespace are `#default`, their members count as exports, and `()` stands for a call: `axios#create().get`. A
//! member that is found by its type has the name of that: `typeorm#Repository.save`. `package#` is the package itself.

mod words;

use std::sync::LazyLock;

use super::catalogue::{BuiltIn, Vocabulary};

pub(crate) use words::{Column, Generated, Loaded, Side, Store, Words};

pub(crate) type Libraries = super::Libraries<Words>;

static BUILT_IN: LazyLock<Vec<BuiltIn<Words>>> = LazyLock::new(|| {
    vec![
        BuiltIn::new(
            &["react", "react-dom", "babel-plugin-react-compiler", "server-only", "client-only"],
            include_str!("react.toml"),
        ),
        BuiltIn::new(&["next"], include_str!("next.toml")),
        BuiltIn::new(
            &[
                "react-router",
                "react-router-dom",
                "@react-router/dev",
                "@react-router/fs-routes",
                "@remix-run/react",
            ],
            include_str!("react-router.toml"),
        ),
        BuiltIn::new(&["vue", "pinia"], include_str!("vue.toml")),
        BuiltIn::new(&["svelte", "@sveltejs/kit"], include_str!("svelte.toml")),
        BuiltIn::new(&["astro"], include_str!("astro.toml")),
        BuiltIn::new(
            &[
                "@nestjs/common",
                "@nestjs/config",
                "@nestjs/core",
                "@nestjs/passport",
                "@nestjs/testing",
                "@nestjs/typeorm",
            ],
            include_str!("nest.toml"),
        ),
        BuiltIn::new(&["@nestjs/swagger"], include_str!("swagger.toml")),
        BuiltIn::new(&["class-transformer", "class-validator"], include_str!("classes.toml")),
        BuiltIn::new(&["typeorm", "typeorm-naming-strategies"], include_str!("typeorm.toml")),
        BuiltIn::new(&["@prisma/client"], include_str!("prisma.toml")),
        BuiltIn::new(&["zod"], include_str!("zod.toml")),
        BuiltIn::new(&["express", "express-serve-static-core"], include_str!("express.toml")),
        BuiltIn::new(&["axios"], include_str!("axios.toml")),
        BuiltIn::new(&["@jest/globals", "jest", "vitest"], include_str!("tests.toml")),
        BuiltIn::new(
            &[
                "@builder.io/qwik",
                "@loadable/component",
                "@stencil/core",
                "mobx-react",
                "mobx-react-lite",
                "preact",
                "solid-js",
            ],
            include_str!("views.toml"),
        ),
        BuiltIn::new(&["class-variance-authority", "clsx", "node", "rxjs"], include_str!("plain.toml")),
    ]
});

impl Vocabulary for Words {
    const LANGUAGE: &'static str = "typescript";

    fn built_in() -> &'static [BuiltIn<Self>] {
        &BUILT_IN
    }

    fn package_of(name: &str) -> &str {
        let specifier = name.split('#').next().unwrap_or(name);
        let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        end.map_or(specifier, |(slash, _)| &specifier[..slash])
    }
}

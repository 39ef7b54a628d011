//! Which formatter and import sorter a file's project has chosen, and how it has set them. Settings are read, never run.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use toml::Value;

use crate::atoms::Programs;
use crate::text::{FilePath, is_word_char, mentions, word_ranges};

pub(crate) struct Settings<'a> {
    programs: &'a Programs,
    python: RefCell<FxHashMap<FilePath, Rc<PythonTools>>>,
    typescript: RefCell<FxHashMap<FilePath, Rc<TypeScriptTools>>>,
}

#[derive(Default)]
pub(crate) struct PythonTools {
    /// Where the settings are.
    pub(crate) folder: FilePath,
    /// The table of each tool that is in use.
    pub(crate) ruff: Option<Value>,
    pub(crate) black: Option<Value>,
    pub(crate) has_isort: bool,
}

#[derive(Clone, Default)]
pub(crate) struct TypeScriptTools {
    pub(crate) folder: FilePath,
    pub(crate) has_prettier: bool,
    pub(crate) has_biome: bool,
    /// The settings as they are written, in any format, and then those of `.editorconfig`.
    text: String,
    /// Whether more settings come from elsewhere.
    pub(super) is_partial: bool,
    pub(super) is_prettier_2: bool,
}

const PRETTIER_FILES: [&str; 14] = [
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.json5",
    ".prettierrc.toml",
    ".prettierrc.js",
    ".prettierrc.cjs",
    ".prettierrc.mjs",
    ".prettierrc.ts",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
    "prettier.config.ts",
];

impl<'a> Settings<'a> {
    pub(crate) fn new(programs: &'a Programs) -> Self {
        Self { programs, python: RefCell::default(), typescript: RefCell::default() }
    }

    /// Those of the nearest folder above `path` that has any.
    pub(crate) fn python(&self, path: &FilePath) -> Rc<PythonTools> {
        let Some(folder) = path.parent() else { return Rc::default() };
        if let Some(known) = self.python.borrow().get(&folder) {
            return known.clone();
        }
        let found = self.python_in(&folder).map_or_else(|| self.python(&folder), Rc::new);
        self.python.borrow_mut().insert(folder, found.clone());
        found
    }

    pub(crate) fn typescript(&self, path: &FilePath) -> Rc<TypeScriptTools> {
        let Some(folder) = path.parent() else { return Rc::default() };
        if let Some(known) = self.typescript.borrow().get(&folder) {
            return known.clone();
        }
        let above = self.typescript(&folder);
        let found = self.typescript_in(&folder, &above).map_or(above, Rc::new);
        self.typescript.borrow_mut().insert(folder, found.clone());
        found
    }

    fn python_in(&self, folder: &FilePath) -> Option<PythonTools> {
        let table = |name: &str| Some(Value::Table(self.text(folder, name)?.parse().ok()?));
        let (project, hooks) =
            (table("pyproject.toml"), self.text(folder, ".pre-commit-config.yaml").unwrap_or_default());
        let tool = |name: &str, hook: &str| {
            let is_hooked = hooks.lines().any(|line| line.trim_end().ends_with(&format!("id: {hook}")));
            let own = project.as_ref().and_then(|project| project.get("tool")?.get(name).cloned());
            own.or(is_hooked.then(|| Value::Table(toml::Table::new())))
        };
        let has_section = |name: &str| self.text(folder, name).is_some_and(|text| text.contains("isort]"));
        let tools = PythonTools {
            folder: folder.clone(),
            ruff: table(".ruff.toml").or_else(|| table("ruff.toml")).or_else(|| tool("ruff", "ruff-format")),
            black: tool("black", "black"),
            has_isort: tool("isort", "isort").is_some()
                || self.text(folder, ".isort.cfg").is_some()
                || ["setup.cfg", "tox.ini"].into_iter().any(has_section),
        };
        (tools.ruff.is_some() || tools.black.is_some() || tools.has_isort).then_some(tools)
    }

    /// A package that only depends on the tool goes by the settings `above` it.
    fn typescript_in(&self, folder: &FilePath, above: &TypeScriptTools) -> Option<TypeScriptTools> {
        let manifest = self.programs.typescript.json(&folder.join("package.json")).unwrap_or_default();
        let version = |name: &str| {
            ["devDependencies", "dependencies"].iter().find_map(|list| manifest[list][name].as_str())
        };
        let first = |names: &[&str]| names.iter().find_map(|name| self.text(folder, name));
        let prettier = manifest.get("prettier").map(ToString::to_string).or_else(|| first(&PRETTIER_FILES));
        let biome = first(&["biome.json", "biome.jsonc"]);
        let has_prettier = prettier.is_some() || biome.is_none() && version("prettier").is_some();
        let has_biome = biome.is_some() || version("@biomejs/biome").is_some();
        let own = match prettier.or(biome) {
            None if above.has_prettier || above.has_biome || !has_prettier && !has_biome => return None,
            own => own.unwrap_or_default(),
        };
        let general = own.split("overrides").next().unwrap_or_default().to_owned() + "\n";
        let text = general + &self.text(folder, ".editorconfig").unwrap_or_default();
        let is_setting = |line: &&str| !line.trim_start().starts_with(['/', '#', '*']);
        Some(TypeScriptTools {
            folder: folder.clone(),
            has_prettier,
            has_biome,
            text: text.lines().filter(is_setting).collect::<Vec<_>>().join("\n"),
            is_partial: own.starts_with('"') && !own.contains(':')
                || own
                    .lines()
                    .filter(is_setting)
                    .any(|line| ["require", "import", "extends"].iter().any(|word| mentions(line, word))),
            is_prettier_2: version("prettier")
                .is_some_and(|range| range.trim_start_matches(['^', '~']).starts_with("2.")),
        })
    }

    fn text(&self, folder: &FilePath, name: &str) -> Option<String> {
        let (snapshot, path) = (self.programs.snapshot(), folder.join(name));
        snapshot.is_file(&path).then(|| Some(snapshot.read_file(&path).ok()?.text().to_owned()))?
    }
}

impl PythonTools {
    /// Whether ruff's rules include the order of imports.
    pub(crate) fn ruff_sorts(&self) -> bool {
        let tables = self.ruff.iter().flat_map(|ruff| [Some(ruff), ruff.get("lint")]).flatten();
        let lists = tables.flat_map(|table| [table.get("select"), table.get("extend-select")]).flatten();
        lists
            .filter_map(Value::as_array)
            .flatten()
            .any(|rule| matches!(rule.as_str(), Some("I" | "I001" | "ALL")))
    }
}

impl TypeScriptTools {
    /// The word after the first of `keys` that is set. JSON, YAML, TOML and JavaScript all write that alike.
    pub(super) fn value(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| {
            let rest = &self.text[word_ranges(&self.text, key).next()?.end().to_usize()..];
            let value = rest.trim_start_matches(['"', '\'', ':', '=', ' ']);
            value.split(|character| !is_word_char(character)).next()
        })
    }
}

//! What the editor can do, and what its user has asked for.

use lsp_types::{InitializeParams, PositionEncodingKind, ResourceOperationKind};
use serde::Deserialize;
use serde_json::Value;

use crate::planner::ModelOptions;
use crate::text::Columns;

#[derive(Clone)]
pub(super) struct Editor {
    pub(super) brand: Brand,
    pub(super) columns: Columns,
    /// It takes `documentChanges`, which carry versions.
    pub(super) takes_versions: bool,
    pub(super) file_operations: Vec<ResourceOperationKind>,
    /// It asks its user before it applies an edit that needs confirmation.
    pub(super) confirms: bool,
    pub(super) resolves_actions: bool,
    pub(super) shows_disabled_actions: bool,
    pub(super) shows_progress: bool,
    pub(super) serves_settings: bool,
    pub(super) plugin: Plugin,
}

/// What a plug-in of ours announces under `capabilities.experimental.resect`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Plugin {
    /// It has the command `resect.prompt`, which asks an order's questions.
    pub(super) prompts: bool,
    /// It shows `resect/showPreview` whole.
    pub(super) previews: bool,
    /// The editor has a preview of its own for edits that need confirmation. The plug-in answers `resect/showPreview`
    /// with a decision on its sites.
    pub(super) refactor_preview: bool,
    /// It shows `resect/showVerdict`.
    pub(super) verdicts: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Previewing {
    /// For several files, a model's plan, and uncertain sites.
    #[default]
    Auto,
    Always,
    Never,
}

/// The editors whose habits their capabilities do not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Brand {
    Neovim,
    Helix,
    Other,
}

#[derive(Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    pub(super) rename: bool,
    pub(super) update_imports_on_move: bool,
    pub(super) progress_after_ms: u64,
    pub(super) verify: bool,
    pub(super) preview: Previewing,
    /// If not, no code of the project is run.
    pub(super) trusted: bool,
    #[serde(flatten)]
    pub(super) model: ModelOptions,
}

impl Editor {
    pub(super) fn new(params: &InitializeParams) -> Self {
        let capabilities = params.capabilities.clone();
        let brand = match params.client_info.as_ref().map(|it| it.name.as_str()) {
            Some("Neovim") => Brand::Neovim,
            Some("helix") => Brand::Helix,
            _ => Brand::Other,
        };
        let workspace = capabilities.workspace.unwrap_or_default();
        let edits = workspace.workspace_edit.unwrap_or_default();
        let documents = capabilities.text_document.unwrap_or_default();
        let (actions, rename) =
            (documents.code_action.unwrap_or_default(), documents.rename.unwrap_or_default());
        let encodings = capabilities.general.and_then(|it| it.position_encodings).unwrap_or_default();
        let file_operations = edits.resource_operations.unwrap_or_default();
        // Neovim takes them without saying so, but file operations can travel no other way.
        let takes_versions = edits.document_changes.unwrap_or(!file_operations.is_empty());
        Self {
            brand,
            columns: [Columns::Utf8, Columns::CodePoints]
                .into_iter()
                .find(|&columns| encodings.contains(&encoding_name(columns)))
                .unwrap_or(Columns::Utf16),
            takes_versions,
            file_operations: if takes_versions { file_operations } else { Vec::new() },
            confirms: takes_versions
                && edits.change_annotation_support.is_some()
                && [rename.honors_change_annotations, actions.honors_change_annotations]
                    .contains(&Some(true)),
            resolves_actions: actions.data_support != Some(false)
                && actions.resolve_support.is_some_and(|it| it.properties.iter().any(|it| it == "edit")),
            shows_disabled_actions: actions.disabled_support == Some(true),
            shows_progress: capabilities.window.is_some_and(|it| it.work_done_progress == Some(true)),
            serves_settings: workspace.configuration == Some(true),
            plugin: capabilities
                .experimental
                .and_then(|it| Plugin::deserialize(&it["resect"]).ok())
                .unwrap_or_default(),
        }
    }

    /// Whether the server can show a diff there, and wait for the user's word.
    pub(super) fn holds_previews(&self) -> bool {
        self.plugin.previews || self.brand != Brand::Other
    }

    pub(super) fn encoding(&self) -> PositionEncodingKind {
        encoding_name(self.columns)
    }
}

impl Default for Editor {
    fn default() -> Self {
        Self::new(&InitializeParams::default())
    }
}

impl Settings {
    pub(super) const SECTION: &str = "resect";

    /// Reads the settings, bare or in their section. `None` if `value` says nothing.
    pub(super) fn read(value: &Value) -> Option<Result<Self, serde_json::Error>> {
        let settings = value.get(Self::SECTION).unwrap_or(value);
        settings.as_object().is_some_and(|it| !it.is_empty()).then(|| Self::deserialize(settings))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rename: true,
            update_imports_on_move: true,
            progress_after_ms: 300,
            verify: false,
            preview: Previewing::Auto,
            trusted: true,
            model: ModelOptions::default(),
        }
    }
}

fn encoding_name(columns: Columns) -> PositionEncodingKind {
    match columns {
        Columns::Utf8 => PositionEncodingKind::UTF8,
        Columns::Utf16 => PositionEncodingKind::UTF16,
        Columns::CodePoints => PositionEncodingKind::UTF32,
    }
}

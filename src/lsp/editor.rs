//! What the editor can do.

use lsp_types::{InitializeParams, PositionEncodingKind, ResourceOperationKind};
use serde::Deserialize;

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
    pub(super) shows_documents: bool,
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
    /// It wants each changed file's text, before and after, in a preview.
    pub(super) texts: bool,
    /// It answers a preview that has open sites with a decision on all of them, and shows no diff until then.
    asks_first: bool,
    /// The editor has a preview of its own for edits that need confirmation. The plug-in asks first.
    pub(super) refactor_preview: bool,
    /// It shows `resect/status`.
    pub(super) status: bool,
    /// It shows the error that `textDocument/prepareRename` fails with.
    pub(super) explains_renames: bool,
    /// It shows `resect/showVerdict`.
    pub(super) verdicts: bool,
    /// It puts a button under a refusal that can be accepted.
    pub(super) offers_anyway: bool,
}

/// The editors whose habits their capabilities do not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Brand {
    Neovim,
    Helix,
    Other,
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
        let window = capabilities.window.unwrap_or_default();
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
            shows_progress: window.work_done_progress == Some(true),
            shows_documents: brand == Brand::Helix || window.show_document.is_some_and(|show| show.support),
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

    /// Whether it has uncertain sites decided before it shows anything else.
    pub(super) fn asks_first(&self) -> bool {
        self.plugin.asks_first || self.plugin.refactor_preview
    }

    /// What a column counts for its user.
    pub(super) fn shown_columns(&self) -> Columns {
        if self.brand == Brand::Helix { Columns::CodePoints } else { self.columns }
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

fn encoding_name(columns: Columns) -> PositionEncodingKind {
    match columns {
        Columns::Utf8 => PositionEncodingKind::UTF8,
        Columns::Utf16 => PositionEncodingKind::UTF16,
        Columns::CodePoints => PositionEncodingKind::UTF32,
    }
}

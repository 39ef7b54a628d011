//! What the server announces that it can do.

use lsp_types::*;

use super::editor::Editor;
use super::settings::Settings;
use super::{actions, commands};

pub(super) fn of(editor: &Editor, settings: &Settings) -> ServerCapabilities {
    let filter = |glob: &str, kind| FileOperationFilter {
        scheme: Some("file".into()),
        pattern: FileOperationPattern { glob: glob.into(), matches: Some(kind), options: None },
    };
    let filters = vec![
        filter(
            "**/*.{py,pyi,ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,astro}",
            FileOperationPatternKind::File,
        ),
        filter("**", FileOperationPatternKind::Folder),
    ];
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(actions::FAMILIES.map(CodeActionKind::from).to_vec()),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        position_encoding: Some(editor.encoding()),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
        rename_provider: settings.rename.then_some(OneOf::Right(rename)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.map(Into::into).into(),
            ..Default::default()
        }),
        references_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: settings.update_imports_on_move.then(|| {
                WorkspaceFileOperationsServerCapabilities {
                    will_rename: Some(FileOperationRegistrationOptions { filters }),
                    ..Default::default()
                }
            }),
        }),
        ..Default::default()
    }
}

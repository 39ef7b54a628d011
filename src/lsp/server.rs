//! The protocol's methods.
//!
//! Invariant: a handler changes the session, or takes its [`View`], before its first `await`. Only that far
//! do handlers run in the order of their messages.

use std::sync::Arc;

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::{Client, LanguageServer};

use super::edit::{Asking, Proposal};
use super::editor::Editor;
use super::messages::{Answer, one_line};
use super::order::{Order, Wish};
use super::preview::{Preview, PreviewParams};
use super::session::SharedSession;
use super::view::View;
use super::{actions, capabilities, edit, file_moves, symbols, trials, work};
use crate::plan::Plan;
use crate::report::{Audience, Code, Refusal};
use crate::text::FilePath;

type Attempt<T> = std::result::Result<T, Refusal>;

#[derive(Clone)]
pub(super) struct Server {
    pub(super) client: Client,
    pub(super) session: SharedSession,
}

impl Server {
    pub(super) async fn preview(&self, params: PreviewParams) -> Result<Preview> {
        let uri = self.project_uri(params.uri)?;
        let preview = self.attempt("Refactoring", &uri, |view| Preview::of(view, params.plan)).await;
        Ok(preview.unwrap_or_else(Preview::refused))
    }

    /// What is wrong with an order's answers, for an input box to show.
    pub(super) async fn check(&self, order: Order) -> Result<Option<String>> {
        let uri = self.project_uri(order.uri.clone())?;
        Ok(self.attempt("Checking", &uri, |view| Ok(trials::fault_of(view, order))).await.unwrap_or_default())
    }

    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let ProgressToken::String(name) = params.token {
            self.session.lock().cancels.get(&name).inspect(|it| it.cancel());
        }
    }

    pub(super) async fn miss_message(&self) {
        self.session.lock().doubt_documents();
        self.say(MessageType::ERROR, "skipped a message that is larger than the limit of 64 MiB").await;
    }

    pub(super) fn project_uri(&self, given: Option<Url>) -> Result<Url> {
        let uri = given.or_else(|| self.session.lock().default_uri());
        uri.ok_or_else(|| Error::invalid_params("no folder is open; name the project with `uri`"))
    }

    pub(super) fn wants_gates(&self) -> bool {
        self.session.lock().wants_gates()
    }

    /// The edit for a request that waits for one. `None` if it is refused, or has to go through a preview or the gates.
    async fn edit(
        &self,
        title: &'static str,
        uri: &Url,
        plan: impl FnOnce(&View) -> Attempt<Plan> + Send + 'static,
    ) -> Option<WorkspaceEdit> {
        let view = self.view(uri).await?;
        if self.session.lock().runs_tools() {
            let (server, verifies) = (self.clone(), self.wants_gates());
            tokio::spawn(
                async move { server.carry_out(view, verifies, |view| plan(view).map(Wish::Plan)).await },
            );
            return None;
        }
        let job = |view: &View| {
            let proposal = Proposal::new(view, plan(view)?, None, Asking::AlsoInAPreview);
            let may_go_ahead = proposal.outcome.refusal.as_ref().is_some_and(|refusal| refusal.acceptable);
            if may_go_ahead || proposal.waits(view) { Ok(Err(proposal)) } else { proposal.edit(view).map(Ok) }
        };
        let attempt = match work::run(&self.client, Some(title), view.clone(), job).await {
            Ok(Err(waiting)) => {
                if !self.offer_anyway(&view, &waiting).await {
                    self.open_preview(view, waiting).await;
                }
                return None;
            }
            Ok(Ok(answer)) => Ok(answer),
            Err(refusal) => Err(refusal),
        };
        self.present(&view, attempt).await
    }

    /// It shows no messages.
    async fn attempt<T: Send + 'static>(
        &self,
        title: &'static str,
        uri: &Url,
        job: impl FnOnce(&View) -> Attempt<T> + Send + 'static,
    ) -> Attempt<T> {
        work::run(&self.client, Some(title), View::take(&self.session, uri)?, job).await
    }

    /// `None` if it is refused, which the user is told.
    async fn answer<T: Send + 'static>(
        &self,
        title: &'static str,
        uri: &Url,
        job: impl FnOnce(&View) -> Attempt<Answer<T>> + Send + 'static,
    ) -> Option<T> {
        let view = self.view(uri).await?;
        self.present(&view, work::run(&self.client, Some(title), view.clone(), job).await).await
    }

    /// It waits only if it has to say why there is none.
    async fn view(&self, uri: &Url) -> Option<Arc<View>> {
        match View::take(&self.session, uri) {
            Ok(view) => Some(view),
            Err(refusal) => {
                self.say(MessageType::WARNING, &refusal.message_for(Audience::Editor)).await;
                None
            }
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let editor = Editor::new(&params);
        self.session.lock().editor = editor.clone();
        match params.workspace_folders.filter(|folders| !folders.is_empty()) {
            Some(folders) => folders.iter().for_each(|folder| self.session.lock().add_folder(&folder.uri)),
            None => params.root_uri.iter().for_each(|root| self.session.lock().add_folder(root)),
        }
        self.configure(&params.initialization_options.unwrap_or_default()).await;
        let info = ServerInfo { name: "resect".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult {
            capabilities: capabilities::of(&editor, &self.settings()),
            server_info: Some(info),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.fetch_settings();
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.reconfigure(&params.settings).await;
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let mut session = self.session.lock();
        let removed: Vec<_> = params.event.removed.iter().map(|it| session.remove_folder(&it.uri)).collect();
        params.event.added.iter().for_each(|folder| session.add_folder(&folder.uri));
        tokio::task::spawn_blocking(move || drop(removed));
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session.lock().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session.lock().change(&params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session.lock().note_saved(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session.lock().close(&params.text_document.uri);
    }

    /// Editors ask unprompted, so a file that cannot be refactored has no actions and no message.
    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document: TextDocumentIdentifier { uri }, range, context, .. } = params;
        // Helix also sends every diff that it opens, which belongs to no project.
        let is_code = FilePath::new(uri.path()).is_code();
        let listed = if is_code && actions::may_match(context.only.as_deref().filter(|it| !it.is_empty())) {
            let listed = self
                .attempt("Listing refactorings", &uri, move |view| actions::list(view, range, &context))
                .await;
            listed.inspect_err(|refusal| tracing::debug!("no actions: {refusal}")).ok()
        } else {
            self.scratch_actions(&uri)
        };
        Ok(Some(listed.into_iter().flatten().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let order: Order =
            serde_json::from_value(data).map_err(|it| Error::invalid_params(it.to_string()))?;
        let uri = self.project_uri(order.uri.clone())?;
        let plan = |view: &View| match order.wish(view)? {
            Wish::Plan(plan) => Ok(plan),
            Wish::Intent(_) => {
                Err(Refusal::new(Code::InvalidCall, "an intent needs the command `resect.ai`"))
            }
        };
        Ok(CodeAction { edit: self.edit("Refactoring", &uri, plan).await, ..action })
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        if !self.settings().rename {
            return Ok(None);
        }
        let (uri, title) = (&params.text_document.uri, "Finding the symbol");
        let prepare = move |view: &View| symbols::prepare_rename(view, params.position);
        if self.session.lock().editor.plugin.explains_renames {
            let refused =
                |refusal: Refusal| Error::invalid_params(one_line(&refusal.message_for(Audience::Editor)));
            return self.attempt(title, uri, prepare).await.map_err(refused);
        }
        Ok(self.answer(title, uri, move |view| prepare(view).map(Answer::plain)).await.flatten())
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        if !self.settings().rename {
            return Ok(None);
        }
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let plan = move |view: &View| symbols::rename(view, position, &params.new_name);
        let edit = self.edit("Renaming", &text_document.uri, plan).await;
        Ok(Some(edit.unwrap_or_else(|| edit::empty(self.session.lock().editor.takes_versions))))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.execute(params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let find = move |view: &View| symbols::references(view, position, params.context.include_declaration);
        Ok(self.answer("Finding references", &text_document.uri, find).await)
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        let moves = self.session.lock().own_moves.others(&params.files);
        let first = moves.first().filter(|_| self.settings().update_imports_on_move);
        let Some(uri) = first.map(|it| it.uri.clone()) else { return Ok(None) };
        let update = move |view: &View| file_moves::update_imports(view, &moves);
        Ok(self.answer("Updating imports", &uri, update).await.flatten())
    }
}

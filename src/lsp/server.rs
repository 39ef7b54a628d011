//! The protocol's methods.
//!
//! Invariant: a handler changes the session, or takes its [`View`], before its first `await`. Only that far
//! do handlers run in the order of their messages.

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::{Client, LanguageServer};

use super::edit::{Asking, Proposal};
use super::editor::{Editor, Settings};
use super::messages::{self, Answer};
use super::order::{Order, Wish};
use super::preview::{Preview, PreviewParams};
use super::session::SharedSession;
use super::view::View;
use super::{actions, capabilities, edit, file_moves, symbols, work};
use crate::plan::Plan;
use crate::report::{Code, Refusal};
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

    /// Whether the next refactoring is to be verified. A wish for only the next one is used up.
    pub(super) fn takes_gates(&self) -> bool {
        let mut session = self.session.lock();
        let wants_gates = session.wants_gates();
        session.verifies_next = false;
        wants_gates
    }

    /// The edit for a request that waits for one. `None` if it is refused, or has to go through a preview.
    async fn edit(
        &self,
        title: &'static str,
        uri: &Url,
        plan: impl FnOnce(&View) -> Attempt<Plan> + Send + 'static,
    ) -> Option<WorkspaceEdit> {
        let attempt = async {
            let view = View::take(&self.session, uri)?;
            let job = |view: &View| {
                let proposal = Proposal::new(view, plan(view)?, None, Asking::AlsoInAPreview);
                if proposal.waits(view) { Ok(Err(proposal)) } else { proposal.edit(view).map(Ok) }
            };
            match work::run(&self.client, Some(title), view.clone(), job).await? {
                Ok(answer) => Ok(answer.map(Some)),
                Err(waiting) => {
                    self.open_preview(view, waiting).await;
                    Ok(Answer::plain(None))
                }
            }
        };
        self.present(attempt.await).await.flatten()
    }

    async fn attempt<T: Send + 'static>(
        &self,
        title: &'static str,
        uri: &Url,
        job: impl FnOnce(&View) -> Attempt<T> + Send + 'static,
    ) -> Attempt<T> {
        work::run(&self.client, Some(title), View::take(&self.session, uri)?, job).await
    }

    /// Shows the warnings, or the refusal. A message is the one form that every editor shows: some swallow
    /// an error, and some hand the request to another server.
    pub(super) async fn present<T>(&self, attempt: Attempt<Answer<T>>) -> Option<T> {
        match attempt {
            Ok(Answer { value, warnings }) => {
                if !warnings.is_empty() {
                    self.say(MessageType::WARNING, &warnings.join("; ")).await;
                }
                Some(value)
            }
            Err(refusal) => {
                self.complain(&refusal).await;
                None
            }
        }
    }

    pub(super) async fn complain(&self, refusal: &Refusal) {
        let kind = if refusal.code == Code::Internal { MessageType::ERROR } else { MessageType::WARNING };
        self.say(kind, &messages::explain(refusal)).await;
    }

    pub(super) async fn say(&self, kind: MessageType, text: &str) {
        tracing::info!("{text}");
        self.client.show_message(kind, messages::one_line(text)).await;
    }

    /// Whether `value` held settings.
    async fn configure(&self, value: &Value) -> bool {
        match Settings::read(value) {
            Some(Ok(settings)) => self.session.lock().settings = settings,
            Some(Err(error)) => self.say(MessageType::ERROR, &format!("ignored the settings: {error}")).await,
            None => return false,
        }
        true
    }

    /// In a task of its own, so that no cancellation drops a request to the editor.
    fn fetch_settings(&self) {
        if self.session.lock().editor.serves_settings {
            let server = self.clone();
            tokio::spawn(async move {
                let section = ConfigurationItem { scope_uri: None, section: Some(Settings::SECTION.into()) };
                for value in server.client.configuration(vec![section]).await.unwrap_or_default() {
                    server.configure(&value).await;
                }
            });
        }
    }

    pub(super) fn settings(&self) -> Settings {
        self.session.lock().settings.clone()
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
        if !self.configure(&params.settings).await {
            self.fetch_settings();
        }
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
        let prepare = move |view: &View| symbols::prepare_rename(view, params.position).map(Answer::plain);
        let attempt = self.attempt("Finding the symbol", &params.text_document.uri, prepare).await;
        Ok(self.present(attempt).await.flatten())
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        if !self.settings().rename {
            return Ok(None);
        }
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let plan = move |view: &View| symbols::rename(view, position, &params.new_name);
        let edit = if self.takes_gates()
            && let Ok(view) = View::take(&self.session, &text_document.uri)
        {
            let server = self.clone();
            tokio::spawn(async move {
                server.carry_out(view, true, move |view| plan(view).map(Wish::Plan)).await
            });
            None
        } else {
            self.edit("Renaming", &text_document.uri, plan).await
        };
        Ok(Some(edit.unwrap_or_else(|| edit::empty(self.session.lock().editor.takes_versions))))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.execute(params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let find = move |view: &View| symbols::references(view, position, params.context.include_declaration);
        Ok(self.present(self.attempt("Finding references", &text_document.uri, find).await).await)
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        let moves = self.session.lock().own_moves.others(&params.files);
        let first = moves.first().filter(|_| self.settings().update_imports_on_move);
        let Some(uri) = first.map(|it| it.uri.clone()) else { return Ok(None) };
        let attempt =
            self.attempt("Updating imports", &uri, move |view| file_moves::update_imports(view, &moves));
        Ok(self.present(attempt.await).await.flatten())
    }
}

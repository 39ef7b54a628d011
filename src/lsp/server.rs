//! The protocol's methods.
//!
//! Invariant: a handler changes the session, or takes its [`View`], before its first `await`. Only that far
//! do handlers run in the order of their messages.

use lsp_types::*;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::{Client, LanguageServer};

use super::actions::{self, Ticket};
use super::edit::Proposal;
use super::editor::{Editor, Settings};
use super::gates::{self, Order};
use super::messages::{self, Answer};
use super::preview::{Preview, PreviewParams};
use super::session::SharedSession;
use super::view::View;
use super::{edit, file_moves, symbols, work};
use crate::plan::Plan;
use crate::report::{Code, Refusal, Report};

type Attempt<T> = std::result::Result<T, Refusal>;

#[derive(Clone)]
pub(super) struct Server {
    client: Client,
    session: SharedSession,
}

impl Server {
    pub(super) fn new(client: Client) -> Self {
        Self { client, session: SharedSession::default() }
    }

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

    fn project_uri(&self, given: Option<Url>) -> Result<Url> {
        let uri = given.or_else(|| self.session.lock().default_uri());
        uri.ok_or_else(|| Error::invalid_params("no folder is open; name the project with `uri`"))
    }

    async fn verify(&self, order: Order) -> Result<Report> {
        let uri = match &order {
            Order::Action(ticket) => ticket.uri.clone(),
            Order::Plan(params) => self.project_uri(params.uri.clone())?,
        };
        let view = View::take(&self.session, &uri).map_err(|it| Error::invalid_params(it.message))?;
        let _cancel = work::CancelOnDrop(view.cancel.clone());
        let plan = |view: &View| match order {
            Order::Action(ticket) => ticket.plan(view),
            Order::Plan(params) => Plan::from_value(params.plan),
        };
        tokio::spawn(gates::verify_and_apply(self.client.clone(), view, plan))
            .await
            .map_err(|_| Error::internal_error())
    }

    async fn attempt<T: Send + 'static>(
        &self,
        title: &'static str,
        uri: &Url,
        job: impl FnOnce(&View) -> Attempt<T> + Send + 'static,
    ) -> Attempt<T> {
        work::run(&self.client, title, View::take(&self.session, uri)?, job).await
    }

    /// Shows the warnings, or the refusal. A message is the one form that every editor shows: some swallow
    /// an error, and some hand the request to another server.
    async fn present<T>(&self, attempt: Attempt<Answer<T>>) -> Option<T> {
        match attempt {
            Ok(Answer { value, warnings }) => {
                if !warnings.is_empty() {
                    self.say(MessageType::WARNING, &warnings.join("; ")).await;
                }
                Some(value)
            }
            Err(refusal) => {
                let kind =
                    if refusal.code == Code::Internal { MessageType::ERROR } else { MessageType::WARNING };
                self.say(kind, &messages::explain(&refusal)).await;
                None
            }
        }
    }

    async fn say(&self, kind: MessageType, text: &str) {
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

    fn settings(&self) -> Settings {
        self.session.lock().settings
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
        Ok(InitializeResult { capabilities: capabilities(&editor, self.settings()), server_info: Some(info) })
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
        let only = params.context.only.filter(|only| !only.is_empty());
        if !actions::may_match(only.as_deref()) {
            return Ok(Some(Vec::new()));
        }
        let list = move |view: &View| actions::list(view, params.range, only.as_deref());
        let listed = self.attempt("Listing refactorings", &params.text_document.uri, list).await;
        let listed =
            listed.inspect_err(|refusal| tracing::debug!("no actions: {refusal}")).unwrap_or_default();
        Ok(Some(listed.into_iter().map(CodeActionOrCommand::CodeAction).collect()))
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let ticket: Ticket =
            serde_json::from_value(data).map_err(|it| Error::invalid_params(it.to_string()))?;
        let uri = ticket.uri.clone();
        let attempt =
            self.attempt("Refactoring", &uri, |view| Proposal::new(view, &ticket.plan(view)?).edit());
        Ok(CodeAction { edit: self.present(attempt.await).await, ..action })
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
        let wants_gates = self.session.lock().wants_gates();
        let edit = if wants_gates && let Ok(view) = View::take(&self.session, &text_document.uri) {
            tokio::spawn(gates::verify_and_apply(self.client.clone(), view, plan));
            None
        } else {
            let rename = move |view: &View| Proposal::new(view, &plan(view)?).edit();
            self.present(self.attempt("Renaming", &text_document.uri, rename).await).await
        };
        Ok(Some(edit.unwrap_or_else(|| edit::empty(self.session.lock().editor.takes_versions))))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        match params.command.as_str() {
            gates::VERIFY_NEXT => {
                self.session.lock().verifies_next = true;
                self.say(MessageType::INFO, "the next refactoring will be verified").await;
                Ok(None)
            }
            gates::VERIFY => {
                let order = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default());
                let report = self.verify(order.map_err(|it| Error::invalid_params(it.to_string()))?).await?;
                Ok(serde_json::to_value(report).ok())
            }
            other => Err(Error::invalid_params(format!("there is no command `{other}`"))),
        }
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

fn capabilities(editor: &Editor, settings: Settings) -> ServerCapabilities {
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
            commands: [gates::VERIFY, gates::VERIFY_NEXT].map(Into::into).into(),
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

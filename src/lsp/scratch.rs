//! A preview for an editor without a plug-in: a temporary diff file, decided by code actions in Helix and by a
//! question in Neovim.

use std::io::{self, Write};

use lsp_types::{
    CodeAction, CodeActionKind, Command, ExecuteCommandParams, MessageActionItem, MessageType, Range,
    ShowDocumentParams, Url,
};
use serde_json::{Value, json};
use tempfile::TempPath;

use super::commands::{APPLY, DECIDE, DISCARD, TRACE};
use super::editor::Brand;
use super::messages;
use super::pending::{Shown, ShownSite};
use super::server::Server;
use super::view::View;
use crate::text::{counted, shortened};
use crate::workspace::RealPath;

/// Each entry carries the list of all included sites.
const MOST_SINGLE_SITES: usize = 200;

/// Each has a new name, since an editor goes on showing the old text of an open file.
pub(super) struct ScratchFile {
    pub(super) uri: Url,
    _path: TempPath,
}

impl ScratchFile {
    pub(super) fn new(shown: &Shown, brand: Brand) -> io::Result<Self> {
        let mut lines = vec![shown.summary.clone()];
        lines.extend(
            (brand == Brand::Helix)
                .then(|| "Nothing has changed yet. Press Space a to apply or discard this.".to_owned()),
        );
        lines.extend(shown.notes.iter().cloned());
        if !shown.sites.is_empty() {
            lines.extend([
                String::new(),
                "These may or may not mean the symbol. Only those with [x] are changed.".to_owned(),
            ]);
        }
        for group in &shown.groups {
            let row = |site: &ShownSite| {
                format!("[{}] {}: {}", if site.included { 'x' } else { ' ' }, site.place.label, site.text)
            };
            match group.count {
                1 => lines
                    .extend(shown.sites_of(group).map(|site| format!("{}  ({})", row(site), site.reason))),
                _ => lines.extend(
                    [format!("{}: {}", group.heading, group.reason)]
                        .into_iter()
                        .chain(shown.sites_of(group).map(|site| format!("  {}", row(site)))),
                ),
            }
        }
        let header: String = lines.iter().map(|it| format!("# {it}").trim_end().to_owned() + "\n").collect();
        let mut file = tempfile::Builder::new().prefix("resect-preview-").suffix(".diff").tempfile()?;
        write!(file, "{header}\n{}", shown.diff.replace("\r\n", "\n"))?;
        let uri =
            Url::from_file_path(file.path().real()?).map_err(|()| io::Error::other("it has no address"))?;
        Ok(Self { uri, _path: file.into_temp_path() })
    }
}

/// What the user can do with a preview.
fn choices(shown: &Shown) -> Vec<Command> {
    let command = |title: String, name: &str, more: Option<Value>| {
        Command::new(title, name.to_owned(), Some([json!(shown.id)].into_iter().chain(more).collect()))
    };
    let apply = match shown.sites.iter().filter(|it| !it.included).count() {
        0 => "Apply".to_owned(),
        left => format!("Apply, and leave {} unchanged", counted(left, "uncertain site")),
    };
    let mut choices = vec![command(apply, APPLY, None), command("Discard".to_owned(), DISCARD, None)];
    if shown.sites.iter().filter(|it| !it.included).count() > 1 {
        choices.push(command(
            "Include all sites".to_owned(),
            DECIDE,
            Some(shown.sites.iter().map(|it| it.site.as_str()).collect()),
        ));
    }
    let verb = |includes: bool| if includes { "Include" } else { "Leave out" };
    for group in shown.groups.iter().filter(|group| group.count > 1 && shown.groups.len() > 1) {
        let includes = shown.sites_of(group).any(|site| !site.included);
        let title = format!("{} {}: {}", verb(includes), group.heading, shortened(&group.reason, 60));
        choices.push(command(
            title,
            DECIDE,
            Some(json!(shown.included_after(includes, |site| site.group == group.id))),
        ));
    }
    choices.extend(shown.sites.iter().take(MOST_SINGLE_SITES).map(|site| {
        let title = format!("{} {}: {}", verb(!site.included), site.place.label, shortened(&site.text, 60));
        command(
            title,
            DECIDE,
            Some(json!(shown.included_after(!site.included, |other| other.site == site.site))),
        )
    }));
    choices.extend(
        shown.can_trace.then(|| command("Run the tests to decide the sites".to_owned(), TRACE, None)),
    );
    choices
}

impl Server {
    /// `None` unless `uri` is the open preview's file.
    pub(super) fn scratch_actions(&self, uri: &Url) -> Option<Vec<CodeAction>> {
        let session = self.session.lock();
        let pending =
            session.pending.as_ref().filter(|it| it.file.as_ref().is_some_and(|it| it.uri == *uri))?;
        let action = |it: Command| CodeAction {
            title: it.title.clone(),
            kind: Some(CodeActionKind::REFACTOR),
            command: Some(it),
            ..CodeAction::default()
        };
        Some(choices(&pending.shown).into_iter().map(action).collect())
    }

    pub(super) fn show_scratch(&self, uri: Url, shown: Shown, brand: Brand) {
        let server = self.clone();
        tokio::spawn(async move {
            server.show(uri, None).await;
            if brand == Brand::Neovim {
                server.ask(&shown).await;
            }
        });
    }

    /// Goes back to the file that the refactoring started from.
    pub(super) async fn leave_scratch(&self, file: Option<ScratchFile>, view: &View) {
        if let Some(uri) = file.and(view.version(&view.path)).and(view.uri(&view.path).ok()) {
            self.show(uri, None).await;
        }
    }

    /// To dismiss the question discards the preview.
    async fn ask(&self, shown: &Shown) {
        let choices = choices(shown);
        let items = choices
            .iter()
            .map(|it| MessageActionItem { title: it.title.clone(), properties: Default::default() });
        let answer = self.client.show_message_request(
            MessageType::INFO,
            messages::one_line(&shown.summary),
            Some(items.collect()),
        );
        let picked = answer
            .await
            .ok()
            .flatten()
            .and_then(|answer| choices.into_iter().find(|it| it.title == answer.title));
        let Command { command, arguments, .. } = picked
            .unwrap_or_else(|| Command::new(String::new(), DISCARD.to_owned(), Some(vec![json!(shown.id)])));
        let params =
            ExecuteCommandParams { command, arguments: arguments.unwrap_or_default(), ..Default::default() };
        if let Err(error) = self.execute(params).await {
            tracing::warn!("the answer to a preview has failed: {error}");
        }
    }

    pub(super) async fn show(&self, uri: Url, selection: Option<Range>) {
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
        if let Err(error) = self.client.show_document(params).await {
            tracing::warn!("the editor has not shown a file: {error}");
        }
    }
}

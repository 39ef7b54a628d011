//! Helix in tmux, with nothing but `editors/helix`.

use std::fs;
use std::time::{Duration, Instant};

use super::{editor, home, pictures, scene};
use crate::support::{Project, repository, run};

struct Helix<'a>(&'a Project);

impl<'a> Helix<'a> {
    fn start(project: &'a Project, model: &str) -> Self {
        let (helix, settings) = (Self(project), home(project).join("helix"));
        fs::create_dir_all(&settings).unwrap();
        for file in ["languages.toml", "config.toml"] {
            fs::copy(repository("editors/helix").join(file), settings.join(file)).unwrap();
        }
        let command = format!("RESECT_BASE_URL={model} COLORTERM=truecolor hx -v shop/cart.py");
        helix.tmux(&["new", "-d", "-x", "150", "-y", "36", &command]);
        helix.await_servers("cart.py");
        helix
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = editor(self.0, "tmux");
        run(tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.scratch().join("tmux")).args(arguments), "")
            .stdout
    }

    /// Words are tmux's names of keys, and `<...>` holds literal text.
    fn keys(&self, keys: &str) {
        for (index, part) in keys.split(['<', '>']).enumerate() {
            match index % 2 {
                0 => part.split_whitespace().for_each(|it| _ = self.tmux(&["send-keys", it])),
                _ => _ = self.tmux(&["send-keys", "-l", part]),
            }
        }
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn() -> bool) {
        let deadline = Instant::now()
            + Duration::from_secs(std::env::var("PATIENCE_SECONDS").map_or(120, |it| it.parse().unwrap()));
        while !holds() {
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn see(&self, part: &str) {
        self.until(part, || self.screen().contains(part));
    }

    /// Helix clears its status line when any server's progress ends, so the keys may have to be typed again.
    #[track_caller]
    fn refuses(&self, keys: &str, reason: &str) {
        self.until(reason, || {
            self.keys(keys);
            (0..100).any(|_| {
                std::thread::sleep(Duration::from_millis(50));
                self.screen().contains(reason)
            })
        });
    }

    fn await_servers(&self, file: &str) {
        let log = || fs::read_to_string(home(self.0).join("helix/helix.log")).unwrap_or_default();
        let has_it =
            |server| log().lines().any(|it| [server, "didOpen", file].iter().all(|part| it.contains(part)));
        self.until("both servers", || has_it("resect ->") && has_it("pyright ->"));
    }

    /// Picks the entry of the menu of code actions that is `down` rows below the one titled `first`.
    #[track_caller]
    fn act(&self, first: &str, down: usize, picture: &str) {
        self.keys("Space a");
        self.see(first);
        self.keys(&"Down ".repeat(down));
        fs::write(pictures().join(format!("helix-{picture}.ansi")), self.tmux(&["capture-pane", "-p", "-e"]))
            .unwrap();
        self.keys("Enter");
    }

    #[track_caller]
    fn saves(&self, path: &str, part: &str) {
        self.until(part, || {
            self.keys("<:wa> Enter");
            fs::read_to_string(self.0.root().join(path)).is_ok_and(|it| it.contains(part))
        });
    }
}

impl Drop for Helix<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn comments_and_commands_give_the_input_and_a_diff_the_preview() {
    let (project, model) = scene();
    let helix = Helix::start(&project, &model.url);

    helix.keys("<2GO# resect: extract as reduced>");
    helix.see("# resect: extract as reduced");
    helix.keys("Escape");
    helix.see("NOR");
    helix.keys("<xxxx>");
    helix.act("Refactor with AI: extract as reduced", 0, "menu");
    helix.see("amount = reduced(");
    helix.saves("shop/cart.py", "def reduced(");
    assert!(!project.read("shop/cart.py").contains("resect"));

    helix.refuses("<gg> Space <irename reduced to total> Enter", "resect: `total` is already");

    helix.keys("<:lsp-workspace-command resect.verify \"rename reduced to net\"> Enter");
    helix.see("resect: SAFE");
    helix.saves("shop/cart.py", "def net(");

    helix.keys("Space <imake it clearer> Enter");
    helix.see("# Name the shouting");
    assert!(project.read("shop/cart.py").contains("def untested"));
    helix.act("Discard", 0, "ai");
    helix.see("shop/cart.py [+]");
    helix.saves("shop/cart.py", "def shout(");

    helix.keys("Space <imove shout to shop/text.py> Enter");
    helix.see("+++ b/shop/text.py");
    helix.act("Discard", 0, "move");
    helix.see("[+]");
    helix.saves("shop/text.py", "def shout(");

    helix.keys("<:open shop/bills.py> Enter");
    helix.await_servers("bills.py");
    helix.refuses("<4G> Space <irename to nothing> Enter", "put the cursor on a name");
    helix.keys("<2Gfp> \\; Space r");
    helix.see("rename-to:");
    helix.keys("C-u <settle> Enter");
    helix.see("[ ] shop/desk.py:5:32");
    helix.see("+    return Bill().settle() + item.pay()");
    helix.act("Apply, and leave 1 uncertain site unchanged", 2, "rename");
    helix.see("[x] shop/desk.py:5:32");
    helix.act("Leave out shop/desk.py:5:32", 0, "included");
    helix.see("shop/bills.py [+]");
    helix.saves("shop/desk.py", "Bill().settle() + item.settle()");
}

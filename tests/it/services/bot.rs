//! `resect bot`.

use base64::Engine;

use super::*;
use crate::support::tool;

const TOKEN: &str = "ghs_0123456789abcdef";
const BRANCH: &str = "resect-bot/issue-5";

fn issue(title: &str, body: Option<&str>, role: &str) -> Reply {
    Reply::new(200, "", json!({"title": title, "body": body, "state": "open", "author_association": role}))
}

fn repository() -> Reply {
    Reply::new(200, "", json!({"default_branch": "main"}))
}

fn pull(status: u16) -> Reply {
    Reply::new(status, "", json!({"number": 9, "html_url": "https://github.test/pull/9"}))
}

fn empty(status: u16) -> Reply {
    Reply::new(status, "", "[]")
}

fn remote(more: &[(&str, &str)]) -> Project {
    shop(&[more, &[(".gitignore", ".venv\n")]].concat()).committed().with_remote()
}

/// The run, which must leave no clone and show the token to no one, and what GitHub was asked.
#[track_caller]
fn bot(
    project: &Project,
    replies: Vec<Reply>,
    variables: &[(&str, &str)],
    flags: &[&str],
) -> (Run, Vec<(String, Value)>) {
    let github = Server::new(replies);
    let mut command = project.resect(&["bot", "--issue=5", "--repo=acme/shop", "--no-differential"]);
    command
        .args(flags)
        .env("GITHUB_API_URL", &github.url)
        .env("GITHUB_TOKEN", TOKEN)
        .env("RESECT_LOG", "debug");
    command.env("GITHUB_SERVER_URL", format!("file://{}/../remotes", project.root().display()));
    let run = run(command.env("VIRTUAL_ENV", tool("python")).envs(variables.iter().copied()), "");
    assert_eq!(std::fs::read_dir(project.scratch()).unwrap().count(), 0);
    let requests = github.requests();
    assert!(requests.iter().all(|it| it.headers["authorization"] == format!("Bearer {TOKEN}")));
    let asked: Vec<_> =
        requests.into_iter().map(|it| (it.line.replace("/repos/acme/shop", ""), it.body)).collect();
    assert!(!format!("{run:?}{asked:?}").contains(TOKEN), "{run:#?}");
    (run, asked)
}

fn lines(asked: &[(String, Value)]) -> Vec<&str> {
    asked.iter().map(|it| it.0.trim()).collect()
}

#[test]
fn an_issue_becomes_a_pull_request_that_a_rerun_updates() {
    let spy = "import glob, os, pathlib\n\n\ndef test_no_token():\n    assert 'ghs_0' not in str(os.environ)\n    \
        configs = glob.glob(os.environ['CLONES'] + '/resect-bot-*/.git/config')\n    assert configs\n    \
        assert all('extraheader' not in pathlib.Path(it).read_text().lower() for it in configs)\n";
    let project = remote(&[("tests/test_spy.py", spy)]);
    let replies = vec![issue("rename total to due", None, "MEMBER"), repository(), empty(200), pull(201)];
    let scratch = project.scratch();
    let variables =
        [("SECOND_NAME", TOKEN), ("CLONES", scratch.to_str().unwrap()), ("RESECT_BOT_GIT_NAME", "Robo")];
    let (run, asked) = bot(&project, replies, &variables, &["--no-confine"]);
    run.ended(0, "https://github.test/pull/9");
    assert_eq!(
        lines(&asked),
        ["GET /issues/5", "GET", "GET /pulls?state=open&head=acme%3Aresect-bot%2Fissue-5", "POST /pulls"]
    );
    let body = asked[3].1["body"].as_str().unwrap();
    assert!(body.starts_with("Closes #5\n\n## SAFE") && body.contains("3 tests"), "{body}");
    assert_eq!([&asked[3].1["head"], &asked[3].1["base"]], [BRANCH, "main"]);
    assert_eq!(
        project.remote_git(&["log", "--format=%an: %s", BRANCH]),
        "Robo: Rename total to due\nAda: Start"
    );

    let open = Reply::new(200, "", json!([{"number": 9, "html_url": ""}]));
    let replies =
        vec![issue("A better name", Some("rename total to owed"), "OWNER"), repository(), open, pull(200)];
    assert_eq!(bot(&project, replies, &variables, &[]).1[3].0, "PATCH /pulls/9");
    assert_eq!(project.remote_git(&["log", "--format=%s", BRANCH]), "Rename total to owed\nStart");

    project.git(&["push", "--quiet", "--force", "origin", &format!("main:{BRANCH}")]);
    let replies = vec![issue("rename total to due", None, "OWNER"), repository(), empty(201), empty(200)];
    bot(&project, replies, &[], &[]).0.ended(1, "someone else has committed");
    assert_eq!(project.remote_git(&["log", "--format=%s", BRANCH]), "Start");
}

#[test]
fn a_failure_pushes_nothing_and_its_text_stays_text() {
    let hostile = "```\n@everyone <img src=x> closes #1\n```";
    let test = format!(
        "import pathlib\n\n\ndef test_text():\n    assert 'f tot' in pathlib.Path('shop/cart.py').read_text(), {hostile:?}\n"
    );
    let project = remote(&[("tests/test_text.py", &test)]);
    let step = json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total", "new_name": "due"});
    let model = Server::new([Reply::planning(hostile, step)]);
    let replies = vec![issue("Tidy up", Some(hostile), "COLLABORATOR"), empty(201), empty(200), empty(200)];
    let variables = [
        ("RESECT_BASE_URL", model.url.as_str()),
        ("RESECT_BOT_MAX_ATTEMPTS", "1"),
        ("RESECT_BOT_BASE_BRANCH", "main"),
        ("RESECT_BOT_FAILURE_LABEL", "stuck"),
        ("RESECT_BOT_CLOSE_ISSUE", "true"),
    ];
    let (run, asked) = bot(&project, replies, &variables, &[]);
    run.ended(1, "UNSAFE");
    assert_eq!(lines(&asked)[1..], ["POST /issues/5/comments", "POST /issues/5/labels", "PATCH /issues/5"]);
    assert_eq!([&asked[2].1["labels"][0], &asked[3].1["state"]], ["stuck", "closed"]);
    assert!(model.requests().len() == 1 && model.requests()[0].said().contains(hostile));
    assert_eq!(project.remote_git(&["branch", "--format=%(refname:short)"]), "main");

    let render = "import re, sys, markdown_it\nhtml = markdown_it.MarkdownIt().render(sys.stdin.read())\n\
        assert '@everyone' in html\nprint(re.sub('(?s)<code.*?</code>', '', html))";
    let mut python = project.command(tool("packaging/bin/python").to_str().unwrap());
    let outside_code = super::run(python.args(["-c", render]), asked[1].1["body"].as_str().unwrap());
    assert!(
        !["@", "img", "#1"].iter().any(|it| outside_code.ended(0, "UNSAFE").stdout.contains(it)),
        "{outside_code:#?}"
    );
}

#[test]
fn a_pull_request_that_cannot_be_opened_takes_the_push_back() {
    let project = Project::new([("a.py", "def total(): ...\n")]).committed().with_remote();
    let step =
        json!({"action": "rename_symbol", "target_file": "a.py", "old_name": "total", "new_name": "due"});
    let model = Server::new([Reply::planning("Tell @ada, fixes #1", step)]);
    let replies = vec![
        issue("Tidy up", None, "OWNER"),
        repository(),
        empty(200),
        Reply::new(502, "", "Bad gateway"),
        empty(201),
        empty(200),
    ];
    let (run, asked) = bot(
        &project,
        replies,
        &[("RESECT_BASE_URL", &model.url), ("RESECT_BOT_BRANCH_PREFIX", "robo/")],
        &[],
    );
    run.ended(1, "status 502");
    assert_eq!(lines(&asked)[3..], ["POST /pulls", "POST /issues/5/comments", "POST /issues/5/labels"]);
    assert_eq!(
        [&asked[3].1["title"], &asked[3].1["head"]],
        ["Tell @\u{200b}ada, fixes #\u{200b}1", "robo/issue-5"]
    );
    assert_eq!(asked[5].1, json!({"labels": ["needs-human"]}));
    assert_eq!(project.remote_git(&["branch", "--format=%(refname:short)"]), "main");
}

#[test]
fn it_acts_only_for_the_repositorys_people_and_over_https() {
    let project = Project::new([("a.py", "")]);
    for role in ["CONTRIBUTOR", "NONE", ""] {
        let (run, asked) =
            bot(&project, vec![issue("rename a to b", None, role)], &[], &["--close-on-failure"]);
        run.ended(1, "not by an owner");
        assert_eq!(asked.len(), 1);
    }
    let of_pull =
        Reply::new(200, "", json!({"title": "", "author_association": "OWNER", "pull_request": {}}));
    bot(&project, vec![of_pull], &[], &[]).0.ended(1, "is a pull request");
    for name in ["GITHUB_API_URL", "GITHUB_SERVER_URL"] {
        bot(&project, Vec::new(), &[(name, "http://github.invalid")], &[])
            .0
            .ended(2, "must start with https://");
    }
    run(&mut project.resect(&["bot", "--issue=1", "--repo=../x"]), "").ended(2, "OWNER/NAME");
}

#[test]
fn it_waits_out_a_short_rate_limit_and_explains_other_errors() {
    let project = Project::new([("a.py", "")]);
    let limited = |headers: &str| Reply::new(403, headers, json!({"message": "API rate limit exceeded"}));
    let replies = vec![
        limited("Retry-After: 0\r\n"),
        limited("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: 1\r\n"),
        Reply::new(503, "Retry-After: 0\r\n", ""),
        issue("", None, "NONE"),
    ];
    bot(&project, replies, &[], &[]).0.ended(1, "not by an owner");
    for (reply, text) in [
        (limited("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: 99999999999\r\n"), "try again in"),
        (
            Reply::new(401, "", json!({"message": format!("Bad credentials {TOKEN}")})),
            "GITHUB_TOKEN is not valid",
        ),
        (Reply::new(404, "", "{}"), "does not exist"),
        (Reply::new(301, "Location: /elsewhere\r\n", "{}"), "has moved"),
        (Reply::new(200, "", "<html>"), "not as expected"),
    ] {
        let (run, asked) = bot(&project, vec![reply], &[], &[]);
        run.ended(1, text);
        assert_eq!(asked.len(), 1);
    }
}

#[test]
fn git_gets_the_token_in_a_header() {
    let (project, server) = (Project::new([("a.py", "")]), Server::new([Reply::new(404, "", "")]));
    let replies = vec![issue("rename a to b", None, "OWNER"), repository(), empty(201), empty(200)];
    bot(&project, replies, &[("GITHUB_SERVER_URL", &server.url), ("NO_PROXY", "*"), ("no_proxy", "*")], &[])
        .0
        .ended(1, "not found");
    let (request, credentials) = (
        &server.requests()[0],
        base64::engine::general_purpose::STANDARD.encode(format!("x-access-token:{TOKEN}")),
    );
    assert_eq!(request.line, "GET /acme/shop.git/info/refs?service=git-upload-pack");
    assert_eq!(request.headers["authorization"], format!("Basic {credentials}"));
}

#[test]
fn it_installs_the_locked_packages_and_opens_nothing_if_the_tests_cannot_run() {
    let manifest = json!({"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": format!("file:{}", tool("node/node_modules/vitest").display())}});
    let test = "import { expect, test } from 'vitest';\nimport { total } from './cart';\ntest('one', () => expect(total()).toBe(1));\n";
    let files = [
        ("package.json", &*manifest.to_string()),
        ("cart.js", "export const total = () => 1;\n"),
        ("cart.test.js", test),
    ];
    let project = Project::new(files).committed().with_remote();
    let asking = || vec![issue("rename total to due", None, "MEMBER"), repository()];
    let (refused, asked) =
        bot(&project, asking().into_iter().chain([empty(201), empty(200)]).collect(), &[], &[]);
    refused.ended(1, "tests could not be run");
    assert!(!lines(&asked).contains(&"POST /pulls"));

    // A lock has relative paths, so it is made as deep down as the clone will lie.
    let script = "mkdir inner; cp package.json inner; cd inner; npm install --package-lock-only --offline; mv *lock.json ..; rm -r ../inner";
    run(project.command("sh").args(["-ec", script]), "").ended(0, "");
    project.commit("Lock");
    project.git(&["push", "--quiet", "origin", "main"]);
    let variables = [
        ("npm_config_offline", "true"),
        ("npm_config_ignore_scripts", "true"),
        ("NODE_DISABLE_COMPILE_CACHE", "1"),
    ];
    let (_, asked) =
        bot(&project, asking().into_iter().chain([empty(200), pull(201)]).collect(), &variables, &[]);
    assert!(asked[3].1["body"].as_str().is_some_and(|it| it.contains("## SAFE")), "{asked:#?}");
}

//! `resect handle`.

use base64::Engine;

use super::*;

/// The body of a response with this status.
#[track_caller]
fn handled(project: &Project, event: impl ToString, status: u16) -> Value {
    let response = run(&mut project.resect(&["handle"]), event.to_string()).ended(0, "").json();
    assert_eq!(
        [&response["statusCode"], &response["headers"]["Content-Type"]],
        [&json!(status), &json!("application/json")],
        "{response:#}"
    );
    let body: Value = serde_json::from_str(response["body"].as_str().unwrap()).unwrap();
    assert_eq!([body["ok"] == true, body["error"].is_null()], [status == 200; 2], "{body:#}");
    body
}

#[test]
fn it_previews_commits_and_audits_from_each_form_of_event() {
    let project = shop(&[]).committed();
    let preview = json!({"action": "refactor", "repo_path": project.root(), "intent": "rename total to due", "dry_run": true, "max_attempts": 2});
    let encoded = base64::engine::general_purpose::STANDARD.encode(preview.to_string());
    for event in [
        format!("\u{feff}{preview:#}\r\n"),
        json!({"httpMethod": "POST", "body": preview.to_string()}).to_string(),
        json!({"body": encoded, "isBase64Encoded": true}).to_string(),
    ] {
        assert!(handled(&project, event, 200)["diff"].as_str().unwrap().contains("+def due("));
    }
    handled(&project, json!({"repo_path": ".", "intent": "rename untested.text to words"}), 422);
    assert_eq!(project.git(&["status", "--short"]), "");
    let body = handled(&project, json!({"repo_path": ".", "intent": "rename total to due"}), 200);
    assert_eq!(body["commit"], project.git(&["rev-parse", "HEAD"]));

    project.edit("shop/cart.py", "-= discount", "+= discount");
    let body = handled(&project, json!({"action": "audit", "repo_path": ".", "base_ref": "HEAD"}), 422);
    assert!(body["error"].as_str().unwrap().starts_with("UNSAFE: tests"), "{body:#}");
}

#[test]
fn a_bad_event_is_a_400_that_says_why() {
    let (project, model) = (Project::new([("a.py", "")]), Server::new([]));
    for (event, text) in [
        (json!({"repo_path": "/no/such", "intent": "x"}).to_string(), "cannot see the caller's disk"),
        (
            json!({"repo_path": ".", "intent": "x", "base_url": model.url}).to_string(),
            "unknown field `base_url`",
        ),
        (json!({"repo_path": ".", "action": "explode"}).to_string(), "`refactor` or `audit`"),
        (json!({"repo_path": ".", "dry_run": true}).to_string(), "an intent or a plan"),
        (json!({"repo_path": ".", "action": "audit"}).to_string(), "not in a git"),
        (json!({"body": "%", "isBase64Encoded": true}).to_string(), "not base64"),
        (json!({"body": null}).to_string(), "must be an object"),
        ("{".to_owned(), "not JSON"),
    ] {
        let body = handled(&project, event, 400);
        assert!(body["error"].as_str().unwrap().contains(text), "{body:#}");
    }
    assert!(model.requests().is_empty());
}

//! What goes over the wire to each API, and what becomes of its failures.

use super::*;

const KEY: &str = "sk-test-0123456789abcdef";

fn openai(text: &str, stop: &str) -> Reply {
    Reply::new(
        200,
        "",
        json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop}]}),
    )
}

fn anthropic(text: &str, stop: &str) -> Reply {
    let content = json!([{"type": "thinking", "thinking": "{no plan}", "signature": "x"}, {"type": "text", "text": text}]);
    Reply::new(200, "", json!({"type": "message", "content": content, "stop_reason": stop}))
}

/// Each API's name, a good reply, and one that was cut off.
fn dialects() -> [(&'static str, Reply, Reply); 3] {
    let cut = Reply::new(200, "", json!({"message": {"content": "{\"summ"}, "done_reason": "length"}));
    [
        ("ollama", Reply::ollama(good_plan()), cut),
        ("openai", openai(&good_plan(), "stop"), openai("{\"summ", "length")),
        ("anthropic", anthropic(&good_plan(), "end_turn"), anthropic("", "max_tokens")),
    ]
}

fn through(dialect: &str, url: &str, flags: &[&str]) -> Run {
    let run =
        ask(&sample(), url, &[&["--api-type", dialect, "--model", "m", "--api-key", KEY], flags].concat());
    assert!(!format!("{run:?}").contains(KEY), "{run:#?}");
    run
}

#[test]
fn ollama_gets_the_schema_and_a_context_that_fits() {
    let (project, model) = (sample(), Server::new([Reply::ollama(good_plan()), Reply::ollama(good_plan())]));
    let report = ask(&project, &model.url, &[]).json();
    assert!(report["diff"].as_str().unwrap().contains("+    def subtotal"), "{report:#}");
    assert_eq!(
        (&report["planning"]["model"], &report["written"]),
        (&json!("qwen2.5-coder:7b"), &json!(false))
    );
    ask(&project, &model.url, &["--context", &"Mind the totals. ".repeat(3000)]);

    let [short, long] = &model.requests()[..] else { panic!() };
    assert_eq!((short.line.as_str(), &short.body["stream"]), ("POST /api/chat", &json!(false)));
    let schema = short.body["format"].to_string();
    assert!(schema.contains(r#""properties":{"action":"#) && !schema.contains("pattern"), "{schema}");
    assert_eq!([&short.body["options"]["num_ctx"], &long.body["options"]["num_ctx"]], [4096, 24576]);
}

#[test]
fn openai_falls_back_to_json_mode() {
    let model =
        Server::new([Reply::new(400, "", "response_format is not supported"), openai(&good_plan(), "stop")]);
    assert_eq!(through("openai", &format!("{}/compat/v1/", model.url), &[]).status, Some(0));
    let requests = model.requests();
    let formats: Vec<_> = requests.iter().map(|it| &it.body["response_format"]["type"]).collect();
    assert_eq!(formats, ["json_schema", "json_object"]);
    assert_eq!(requests[0].line, "POST /compat/v1/chat/completions");
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn anthropic_gets_a_top_level_system_and_may_think_first() {
    for base in ["", "/v1"] {
        let model =
            Server::new([anthropic(&format!("Here it is:\n```json\n{}\n```", good_plan()), "end_turn")]);
        assert_eq!(through("anthropic", &format!("{}{base}", model.url), &[]).status, Some(0));
        let request = &model.requests()[0];
        assert_eq!(
            (request.line.as_str(), request.headers["x-api-key"].as_str()),
            ("POST /v1/messages", KEY)
        );
        assert_eq!(request.headers["anthropic-version"], "2023-06-01");
        assert!(request.body["system"].as_str().unwrap().contains("rename_symbol(target_file, old_name"));
        assert!(request.body["max_tokens"].is_u64() && request.body["messages"][0]["role"] == "user");
    }
}

#[test]
fn a_busy_server_is_tried_again_but_not_for_ever() {
    let busy = |status| Reply::new(status, "Retry-After: 0\r\n", "busy");
    for (dialect, good, _) in dialects() {
        let past = Reply::new(529, "Retry-After: Wed, 21 Oct 2015 07:28:00 GMT\r\n", "");
        let model = Server::new([busy(429), past, Reply::new(500, "Retry-After: 0.01\r\n", ""), good]);
        assert_eq!(through(dialect, &model.url, &[]).status, Some(0));
        for (replies, tries) in
            [(vec![busy(503); 9], 4), (vec![Reply::new(429, "Retry-After: 3600\r\n", "busy")], 1)]
        {
            let model = Server::new(replies);
            assert_refused(&through(dialect, &model.url, &[]), 1, "model_failed", "busy");
            assert_eq!(model.requests().len(), tries);
        }
    }
}

#[test]
fn failures_name_their_cause_and_never_the_key() {
    let elsewhere = Server::new([]);
    for (dialect, _, cut) in dialects() {
        let refused = |replies: &[Reply], flags| through(dialect, &Server::new(replies.to_vec()).url, flags);
        assert_refused(&refused(&[cut.clone(), cut], &[]), 1, "model_failed", "cut off");
        assert_refused(&refused(&[Reply(None)], &["--timeout", "1"]), 1, "model_failed", "within 1 s");
        assert_refused(
            &refused(&[Reply::new(401, "", format!("bad key {KEY}"))], &[]),
            2,
            "model_unavailable",
            "bad key [secret]",
        );
        let page = refused(&[Reply::new(200, "", format!("<html>{}!", "é".repeat(494)))], &[]);
        assert_refused(&page, 1, "model_failed", &format!("<html>{}…", "é".repeat(494)));
        let redirect = Reply::new(307, &format!("Location: {}\r\n", elsewhere.url), "");
        assert_refused(&refused(&[redirect], &[]), 2, "model_unavailable", "redirect");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_url_with_credentials_or_a_query_is_not_called() {
    let model = Server::new([]);
    for url in [model.url.replace("//", &format!("//ada:{KEY}@")), format!("{}/?key={KEY}", model.url)] {
        assert_refused(&through("openai", &url, &[]), 2, "invalid_call", "base URL must not");
    }
    assert!(model.requests().is_empty());
}

#[test]
fn an_unreachable_model_gives_the_steps_to_set_one_up() {
    // The port is ours for as long as the connection lives, and nothing listens on it.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let run = ask(&sample(), &format!("http://{}", held.local_addr().unwrap()), &[]);
    assert_refused(&run, 2, "model_unavailable", "ollama pull qwen2.5-coder:7b");
}

#[test]
fn a_project_may_name_the_model_but_not_the_endpoint_or_the_key() {
    let (project, model, other) = (sample(), Server::new([Reply::ollama(good_plan())]), Server::new([]));
    project.write(
        "resect.toml",
        format!("model = 'own'\nbase-url = '{}'\napi-key = 'k'\napi-type = 'openai'\n", other.url),
    );
    let mut command = project.resect(&["refactor", "tidy up", "--dry-run"]);
    assert_eq!(
        run(command.env("RESECT_BASE_URL", &model.url).env("OPENAI_API_KEY", KEY), "").status,
        Some(0)
    );
    let request = &model.requests()[0];
    assert!(
        request.body["model"] == "own"
            && !request.headers.contains_key("authorization")
            && other.requests().is_empty()
    );
}

#[test]
fn a_vendors_key_goes_to_the_gateway_that_its_variable_names_and_no_credential_into_the_prompt() {
    for (dialect, variables, header) in [
        ("openai", ["OPENAI_BASE_URL", "OPENAI_API_KEY"], "authorization"),
        ("anthropic", ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"], "x-api-key"),
    ] {
        let (project, gateway) = (sample(), Server::new(vec![Reply::new(401, "", "{}")]));
        let mut command = project.resect(&[
            "refactor",
            "tidy postgres://ada:made-up@db",
            "--dry-run",
            "--model=m",
            "--api-type",
            dialect,
        ]);
        // Should the variable be passed over, the request ends at our own server all the same.
        command
            .env_remove("RESECT_BASE_URL")
            .env("HTTPS_PROXY", &gateway.url)
            .env("https_proxy", &gateway.url);
        run(command.env(variables[0], &gateway.url).env(variables[1], KEY), "");
        let request = &gateway.requests()[0];
        assert!(
            request.headers[header].ends_with(KEY) && request.body.to_string().contains("ada:[secret]@db")
        );
    }
}

#[test]
fn no_key_goes_over_plain_http_to_another_machine() {
    let (project, proxy) = (sample(), Server::new(Vec::new()));
    let mut command =
        project.resect(&["refactor", "tidy up", "--dry-run", "--json", "--base-url=http://model.invalid"]);
    let run = run(
        command.env("RESECT_API_KEY", KEY).env("HTTP_PROXY", &proxy.url).env("http_proxy", &proxy.url),
        "",
    );
    assert_refused(&run, 2, "invalid_call", "plain http");
    assert!(proxy.requests().is_empty());
}

//! Has each Python and Node process of a test run load our probe, which finds the runners among them.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Runner, Suite, Task, javascript};
use crate::report::Refusal;
use crate::verify::child::{Job, find_program};
use crate::verify::packages::Package;
use crate::verify::tools::Bench;

const FILES: [(&str, &str); 10] = [
    ("resect_watch.py", include_str!("../probes/resect_watch.py")),
    ("node_watch.cjs", include_str!("../probes/node_watch.cjs")),
    ("sitecustomize.py", include_str!("../probes/sitecustomize.py")),
    ("resect_probe.py", include_str!("../probes/resect_probe.py")),
    ("resect_pytest.py", include_str!("../probes/resect_pytest.py")),
    // By this, any pytest that has the probe on its path loads the plug-in.
    ("resect_probe-1.dist-info/entry_points.txt", "[pytest11]\nresect_pytest = resect_pytest\n"),
    ("resect_probe-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: resect-probe\nVersion: 1\n"),
    ("node_probe.cjs", include_str!("../probes/node_probe.cjs")),
    ("node_reporter.cjs", include_str!("../probes/node_reporter.cjs")),
    ("mocha_reporter.cjs", include_str!("../probes/mocha_reporter.cjs")),
];

/// The probes report into the folder `results`.
pub(super) fn attach(
    bench: &Bench<'_>,
    suite: &Suite,
    job: Job,
    task: &Task<'_>,
    results: &Path,
) -> Result<Job, Refusal> {
    let (runner, shadow) = (&bench.runner, &bench.runner.shadow);
    let provide = |name: &str, content: &[u8]| shadow.provide(&format!("probe/{name}"), content);
    FILES.iter().try_for_each(|(name, text)| provide(name, text.as_bytes()).map(drop))?;
    let mut swaps = Vec::new();
    for (number, (path, content)) in task.counters.iter().flat_map(|it| &it.files).enumerate() {
        let plain = fs::read(shadow.tree.join(path.as_str()))
            .ok()
            .map(|it| provide(&format!("files/{number}.plain"), &it));
        let counted = provide(&format!("files/{number}.counted"), content)?;
        swaps.push(json!({"path": runner.root().join(path.as_str()), "counted": counted, "plain": plain.transpose()?}));
    }
    let only = task.only.iter().filter(|it| it.is_typescript()).map(|it| runner.root().join(it.as_str()));
    let description = json!({
        "results": results,
        "root": runner.root(),
        "original": runner.sandbox.is_err().then_some(&shadow.root),
        "swaps": swaps,
        "only": only.collect::<Vec<_>>(),
        "calls": task.calls,
        "watched_names": task.watched_names,
        "unittest": suite.runner != Runner::Pytest,
    });
    let folder = provide("task.json", description.to_string().as_bytes())?.with_file_name("");
    let job = bench.for_python(job, Some(&folder))?;
    if matches!(suite.runner, Runner::Script | Runner::Given) {
        for_node(bench, suite, job, &folder)
    } else {
        Ok(job)
    }
}

fn for_node(bench: &Bench<'_>, suite: &Suite, mut job: Job, folder: &Path) -> Result<Job, Refusal> {
    let quoted = |name: &str| Value::from(folder.join(name).display().to_string());
    let preload = format!("--require={}", quoted("node_probe.cjs"));
    let mut options = format!("{} {preload}", job.variable("NODE_OPTIONS").display());
    if javascript::uses_node_test(bench, &suite.files) {
        options +=
            &format!(" --test-reporter={} --test-reporter-destination=stdout", quoted("node_reporter.cjs"));
        // Node wants a destination for each reporter as soon as there are two.
        let scripts = Package::all(bench.programs).into_iter().map(|it| it.manifest["scripts"].to_string());
        let lines: String = scripts.chain([suite.name.clone()]).collect();
        if lines.contains("--test-reporter") && !lines.contains("--test-reporter-destination") {
            options += " --test-reporter-destination=stdout";
        }
    }
    // A script may set NODE_OPTIONS itself.
    #[cfg(unix)]
    if let Some(node) = find_program("node", &[]) {
        use std::os::unix::fs::PermissionsExt;
        let [node, preload] = [node.display().to_string(), preload]
            .map(|it| shlex::try_quote(&it).unwrap_or_default().into_owned());
        let script = format!("#!/bin/sh\nNODE_OPTIONS=\"$NODE_OPTIONS \"{preload} exec {node} \"$@\"\n");
        let shim = bench.runner.shadow.provide("probe/bin/node", script)?;
        job.program_folders.extend(
            fs::set_permissions(&shim, PermissionsExt::from_mode(0o755))
                .ok()
                .map(|()| shim.with_file_name("")),
        );
    }
    Ok(job.setting("NODE_OPTIONS", options))
}

//! Each form of diff that git and `diff` print is read.

use super::*;

#[test]
fn a_diff_in_any_form_gets_a_verdict_on_its_own_files() {
    let project = Project::new([
        ("shop/cart.py", CART),
        ("a/box.py", "X = 1\n"),
        ("box.py", "X = 2\n"),
        ("my file é.py", "X = 3\n"),
    ])
    .committed();
    project.git(&["tag", "start"]);
    let cart = ["shop/cart.py"];
    let cases: [(&str, &[&str]); 14] = [
        ("edit; git -c diff.mnemonicPrefix=true diff", &cart),
        (
            "echo 'Y = 1' > new.py; git add .; git diff --cached --src-prefix=old/ --dst-prefix=new/",
            &["new.py"],
        ),
        ("echo 'Y = 1' >> a/box.py; git diff --no-prefix", &["a/box.py"]),
        ("echo 'Y = 1' >> 'my file é.py'; git diff", &["my file é.py"]),
        ("edit; git diff --color", &cart),
        ("edit; git diff -U0", &cart),
        ("edit; printf %s \"$(git diff)\"", &cart),
        (
            "edit; git commit -qam one; git mv shop/cart.py shop/sums.py; echo 'Y = 1' >> shop/sums.py; git commit -qam two; git format-patch -2 --stdout",
            &["shop/sums.py"],
        ),
        ("cp shop/cart.py shop/cart.py.orig; edit; diff -u shop/cart.py.orig shop/cart.py", &cart),
        (
            "cp -r . ../old; edit; rm box.py; echo 'Y = 1' > new.py; cd ..; diff -ruN -x .git old project",
            &["box.py", "new.py", "shop/cart.py"],
        ),
        (
            "edit; git diff; echo 'Y = 1' | diff -u --label box.py --label box.py box.py -",
            &["shop/cart.py", "box.py"],
        ),
        ("printf '\\0\\1' > logo.png; git add .; git diff --cached --binary", &["logo.png"]),
        ("edit; chmod +x shop/cart.py; git diff", &cart),
        ("edit; ln -s box.py link; git add .; git diff --cached", &cart),
    ];
    for (script, files) in cases {
        let script = format!(
            "edit() {{ sed -i 's/sum(prices)/0 + &/' shop/cart.py; }}; ({script}); git reset -q --hard start; git clean -qfd"
        );
        let diff = run(project.command("sh").args(["-c", &script]), "").stdout;
        let verification = once(&project, &["verify-diff", "-", "--test-cmd", "true"], &diff, &[]);
        assert_eq!(verification["review"]["files"], json!(files), "{diff}");
        let is_special = script.contains("chmod") || script.contains("ln -s");
        assert_eq!(
            verification["unproved"].to_string().contains("the gates do not see"),
            is_special,
            "{verification:#}"
        );
    }
}

#[test]
fn a_project_in_a_subfolder_takes_a_diff_from_the_top() {
    let project = Project::new([("app/cart.py", CART), ("app/pyproject.toml", "")]);
    let diff = diff(&project, &[("app/cart.py", HARMLESS.1, HARMLESS.2)]);
    assert_eq!(
        once(&project, &["verify-diff", "-", "--test-cmd=true", "--path=app"], &diff, &[])["review"]["files"],
        json!(["cart.py"])
    );
}
